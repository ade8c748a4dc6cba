package spark

import "testing"

func TestRetiredSettingFollowsTheTarget(t *testing.T) {
	const key = "spark.sql.legacy.parquet.datetimeRebaseModeInWrite"
	for to, want := range map[Version]Fate{V(3, 1): "", V(3, 5): Deprecated, V(4, 1): Rejected} {
		if got, _ := (Migration{From: V(2, 4), To: to}).RetiredSetting(key); got.Fate != want {
			t.Errorf("on %s: %q, want %q", to, got.Fate, want)
		}
	}
}

func TestTranslate(t *testing.T) {
	for _, c := range []struct {
		key, value, want string
		ok               bool
	}{
		{"spark.sql.parquet.int64AsTimestampMillis", "True", "TIMESTAMP_MILLIS", true},
		{"spark.sql.parquet.int64AsTimestampMillis", "$x", "", false},
		{"spark.sql.adaptive.minNumPostShufflePartitions", "8", "8", true},
		{"spark.sql.adaptive.minNumPostShufflePartitions", "0", "", false},
		{"spark.akka.frameSize", "256", "256", true},
		{"spark.executor.plugins", "", "", false},
	} {
		setting, _ := DefaultMigration().RetiredSetting(c.key)
		if got, _, ok := setting.Translate(c.value); ok != c.ok || ok && got != c.want {
			t.Errorf("%s=%s: %q, %v", c.key, c.value, got, ok)
		}
	}
}
