package launch

import (
	"strings"

	"sparklift/internal/dfs"
	"sparklift/internal/launch"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// changedMeaning is a setting that keeps its name, and does something else from one release on.
type changedMeaning struct {
	key, since      string
	severity        lint.Severity
	applies         func(launch.Setting) bool
	message, remedy string
}

const (
	lostAccess = "ignoreCorruptFiles no longer skips a file that is denied or has lost a block"
	lostRemedy = "Make sure that the job may read all its input."
)

var changedMeanings = [...]changedMeaning{
	{
		"spark.shuffle.service.enabled", "3.0", lint.Note, isOnWithout("spark.shuffle.useOldFetchProtocol"),
		"Spark 2's shuffle service does not know how the new Spark fetches blocks",
		"Upgrade the service, or set spark.shuffle.useOldFetchProtocol to true.",
	},
	{
		"spark.sql.session.timeZone", "3.0", lint.Warning, isUnknownZone,
		"a time zone that does not exist is refused, and no longer means GMT", "Use a name such as UTC or America/New_York.",
	},
	{
		"spark.scheduler.allocation.file", "3.2", lint.Warning, hasNoScheme,
		"an allocation file without a scheme is read from Hadoop's default file system", "Put file:// before the absolute path of a local file.",
	},
	{
		"spark.sql.legacy.allowNonEmptyLocationInCTAS", "3.4", lint.Warning, isOn,
		"under this setting, CREATE TABLE AS SELECT keeps the rows that its folder holds", "Empty the folder first, and remove the setting.",
	},
	{"spark.files.ignoreCorruptFiles", "3.5.4", lint.Note, isOn, lostAccess, lostRemedy},
	{"spark.sql.files.ignoreCorruptFiles", "3.5.4", lint.Note, isOn, lostAccess, lostRemedy},
	{
		"spark.files.ignoreCorruptFiles", "4.0", lint.Warning, isOnWithout("spark.sql.files.ignoreCorruptFiles"),
		"this setting no longer covers Hive tables", "Set spark.sql.files.ignoreCorruptFiles too.",
	},
	{
		"spark.files.ignoreMissingFiles", "4.0", lint.Warning, isOnWithout("spark.sql.files.ignoreMissingFiles"),
		"this setting no longer covers Hive tables", "Set spark.sql.files.ignoreMissingFiles too.",
	},
	{
		"spark.ui.filters", "4.0", lint.Warning, namesOthersFilter,
		"a filter must implement jakarta.servlet.Filter, and one of javax.servlet stops the job as it starts",
		"Port the filter to jakarta.servlet, or take a release of it for Spark 4.",
	},
}

func namesOthersFilter(s launch.Setting) bool {
	for class := range s.Items() {
		if class != "" && !strings.HasPrefix(class, "org.apache.spark.") {
			return true
		}
	}
	return false
}

// isUnknownZone leaves out offsets.
func isUnknownZone(s launch.Setting) bool {
	return !s.Computed && s.Value != "" && !strings.ContainsAny(s.Value, "0123456789'\"") && !spark.IsTimeZone(s.Value)
}

func isOn(s launch.Setting) bool { return strings.EqualFold(s.Value, "true") }

func isOnWithout(key string) func(launch.Setting) bool {
	return func(s launch.Setting) bool {
		_, isAnswered := s.Beside(key)
		return isOn(s) && !isAnswered
	}
}

func hasNoScheme(s launch.Setting) bool { return !s.Computed && dfs.ParsePath(s.Value).Scheme == "" }

func keysThatChange(m spark.Migration) (keys []string) {
	for _, c := range changedMeanings {
		if m.Changes(spark.MustParseVersion(c.since)) {
			keys = append(keys, c.key)
		}
	}
	return keys
}

func changedMeaningsTable() string {
	table := "| Setting | Since | Change |\n| --- | --- | --- |"
	for _, c := range changedMeanings {
		table += "\n| `" + c.key + "` | " + c.since + " | " + c.message + " |"
	}
	return table
}

var changedSetting = &lint.Rule{
	ID: "changed-setting", Severity: lint.Warning, Languages: settingLanguages,
	Summary: "A setting that keeps its name, and does something else",
	Doc:     changedMeaningsTable(),
	Words:   func(m spark.Migration, _ source.Language) []string { return keysThatChange(m) }, Setters: settersOf(keysThatChange),
	Run: func(p *lint.Pass) {
		for _, s := range p.Settings() {
			for _, c := range changedMeanings {
				if s.Key == c.key && p.Changes(spark.MustParseVersion(c.since)) && c.applies(s) {
					p.Report(lint.Finding{Span: s.ValueAt, Severity: c.severity, Message: "since Spark " + c.since + ", " + c.message, Remedy: c.remedy})
				}
			}
		}
	},
}
