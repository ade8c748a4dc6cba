package jarmap

import (
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"sparklift/internal/spark"
)

func TestMapArtifact(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"org.apache.spark:spark-sql_2.11:2.4.8", "3.5.5", "org.apache.spark:spark-sql_2.12:3.5.5"},
		{"org.apache.spark:spark-sql_2.12:3.5.1", "3.5", "fits"},
		{"org.apache.spark:spark-sql_2.12:3.5.1", "4.1.2", "org.apache.spark:spark-sql_2.13:4.1.2"},
		{"org.apache.spark:spark-streaming-kafka-0-8_2.11:2.4.8", "3.5", "none known"},
		{"org.apache.spark:spark-made-up_2.11:2.4.8", "3.5", "none known"},
		{"com.databricks:spark-avro_2.11:4.0.0", "3.5.5", "org.apache.spark:spark-avro_2.12:3.5.5"},
		{"com.databricks:spark-csv_2.10:1.5.0", "3.5", "built in"},
		{"io.delta:delta-core_2.11:0.6.1", "3.5", "io.delta:delta-spark_2.12:3.3.3"},
		{"io.delta:delta-spark_2.12:3.1.0", "3.5", "fits"},
		{"io.delta:delta-spark_2.12:3.1.0", "4.3", "none known"},
		{"io.delta:delta-core_2.11:0.6.1", "3.5.2", "io.delta:delta-spark_2.12:3.2.0"},
		{"io.delta:delta-spark_2.12:3.3.0", "3.5.1", "none known"},
		{"io.delta:delta-spark_4.1_2.13:4.1.0", "4.1.1", "fits"},
		{"io.delta:delta-spark_4.1_2.13:4.2.0", "4.1.2", "io.delta:delta-spark_4.1_2.13:4.4.0"},
		{"org.mongodb.spark:mongo-spark-connector_2.12:10.2.0", "3.5", "org.mongodb.spark:mongo-spark-connector_2.12:10.7.0"},
		{"org.apache.iceberg:iceberg-spark-runtime:0.12.1", "3.3", "org.apache.iceberg:iceberg-spark-runtime-3.3_2.12:1.6.1"},
		{"org.elasticsearch:elasticsearch-hadoop:6.2.3", "3.5", "org.elasticsearch:elasticsearch-spark-30_2.12:7.12.0"},
		{"org.scalamock:scalamock-scalatest-support_2.11:3.2.2", "3.5", "org.scalamock:scalamock_2.12:4.4.0"},
		{"graphframes:graphframes:0.7.0-spark2.4-s_2.11", "3.5", "io.graphframes:graphframes-spark3_2.12:0.11.0"},
		{"org.datasyslab:geospark-sql_2.3:1.3.1", "3.5", "org.apache.sedona:sedona-spark-shaded-3.5_2.12:1.9.0"},
		{"org.apache.hadoop:hadoop-aws:3.3.4", "4.1", "org.apache.hadoop:hadoop-aws:3.4.2"},
		{"org.apache.hadoop:hadoop-aws:3.4.2", "3.5", "fits"},
		{"com.amazon.deequ:deequ:2.0.9-spark-3.3", "3.5", "none known"},
		{"org.json4s:json4s-jackson_2.11:3.5.3", "3.5", "org.json4s:json4s-jackson_2.12:3.7.0-M11"},
		{"org.rogach:scallop_2.11:4.0.1", "3.5", "org.rogach:scallop_2.12:4.0.1"},
		{"org.scalatest:scalatest_2.11:2.2.6", "3.5", "org.scalatest:scalatest_2.12:3.0.8"},
		{"com.google.cloud.spark:spark-2.4-bigquery:0.30.0", "3.3", "com.google.cloud.spark:spark-3.3-bigquery:0.30.0"},
		{"com.google.cloud.spark:spark-bigquery_2.11:0.17.0", "4.1", "com.google.cloud.spark:spark-4.1-bigquery:0.45.0"},
		{"io.github.vincenzobaz:spark-scala3-udf_3:0.2.6", "4.1", "io.github.vincenzobaz:spark4-scala3-udf_3:0.3.0"},
		{"io.github.vincenzobaz:spark-scala3-encoders_3:0.2.6", "3.5", "fits"},
		{"com.example:private_2.11:1.0", "3.5", "unlisted"},
		{"com.sparkjava:spark-core:2.4", "3.5", "unlisted"},
	} {
		from, err := ParseCoordinate(c.from)
		if err != nil {
			t.Fatal(err)
		}
		m := MapArtifact(from, spark.MustParseVersion(c.to))
		got := string(m.Status)
		if m.Status == ArtifactReplaced {
			got = m.To.String()
			if again := MapArtifact(m.To, spark.MustParseVersion(c.to)); again.Status != ArtifactFits {
				t.Errorf("%s is mapped again: %+v", got, again)
			}
		}
		if got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.from, c.to, got, c.want)
		}
	}
}

func TestArtifactRowsAreWellFormed(t *testing.T) {
	const line, release = `[34]\.\d`, `\d[\w.-]*`
	columns := []*regexp.Regexp{
		regexp.MustCompile(`^[\w.,{}*?-]+:[\w.,:{}*?-]+$`),
		regexp.MustCompile(`^(\*|[34]|` + line + `(-` + line + `)?|` + line + `\.\d+-` + line + `\.\d+)$`),
		regexp.MustCompile(`^(none|built in|(\*|[a-z][\w.-]+):(\*_?|[a-z][\w.-]+))$`),
		regexp.MustCompile(`^(|spark|=?` + release + `)$`),
		regexp.MustCompile(`^(|` + release + `)$`),
		regexp.MustCompile(`^(registry|docs|history)$`),
		regexp.MustCompile(`^!?[A-Z].*\.$`),
	}
	for fields := range spark.Rows(artifactTable) {
		if len(fields) != len(columns) && len(fields) != len(columns)-1 {
			t.Fatalf("%d fields in %q", len(fields), fields)
		}
		for i, field := range fields {
			if !columns[i].MatchString(field) {
				t.Errorf("%s: %q does not fit column %d", fields[0], field, i+1)
			}
		}
	}
	for _, row := range artifactRows() {
		hasSuccessor := strings.Contains(row.becomes, ":")
		if !doublestar.ValidatePattern(row.pattern) || hasSuccessor != (row.version != "") || CompareVersions(row.keepFrom, row.version) > 0 {
			t.Errorf("bad row: %+v", row)
		}
		for end := range strings.SplitSeq(row.target, "-") {
			if _, known := spark.ReleaseOf(spark.LeadingVersion(end)); !known && strings.Contains(end, ".") {
				t.Errorf("%s: there is no Spark %s", row.pattern, end)
			}
		}
	}
}

// A misspelt successor would be a library that the table does not know, or would move again.
func TestEverySuccessorFits(t *testing.T) {
	for _, row := range artifactRows() {
		group, artifact, _ := strings.Cut(row.becomes, ":")
		if artifact == "" || artifact[0] == '*' {
			continue
		}
		if group == "*" {
			group = groupName().FindString(row.pattern)
		}
		for _, line := range strings.Fields("3.0 3.1 3.2 3.3 3.4 3.5 4.0 4.1") {
			to := spark.MustParseVersion(line)
			if !row.covers(to) {
				continue
			}
			successor := row.apply(Coordinate{group, "old", "0"}, to).To
			if status := MapArtifact(successor, to).Status; status != ArtifactFits {
				t.Errorf("on Spark %s, %s is %s", to, successor, status)
			}
		}
	}
}

func TestCompareVersions(t *testing.T) {
	ascending := strings.Fields("0.9 0.10.2.2 2.4.0-cdh6.3.2 2.4.8 3.6.12 3.7.0-M5 3.7.0-M11 3.7.0 3.7.1")
	for i, later := range ascending[1:] {
		if CompareVersions(ascending[i], later) >= 0 || CompareVersions(later, ascending[i]) <= 0 {
			t.Errorf("%s should come before %s", ascending[i], later)
		}
	}
}
