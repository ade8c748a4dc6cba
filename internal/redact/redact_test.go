package redact

import (
	"slices"
	"strings"
	"testing"
)

func TestSecretsAreHidden(t *testing.T) {
	for _, args := range [][]string{
		{"--conf", "spark.hadoop.fs.s3a.secret.key=hunter2"},
		{"--conf=spark.hadoop.fs.s3a.access.key=a hunter2"},
		{"-c", "spark.hadoop.fs.azure.account.key.store.blob.core.windows.net=hunter2"},
		{"-c", "spark.executorEnv.DB_PASS=hunter2"},
		{"-c", `spark.kafka.sasl.jaas.config=Module required username="u" password="hunter2";`},
		{"-c", "spark.driver.extraJavaOptions=-Da=1 -Djavax.net.ssl.keyStorePassword=hunter2"},
		{"--driver-java-options", `-Dapi.key="a hunter2"`},
		{"s3a://AKIA:hunter2/with+slash@bucket/a.jar"},
		{"s3a://AKIA:1hunter2/x@bucket/a.jar,https://u:p@hunter2@host/b.jar"},
		{"--repositories", "https://hunter2@repo.example.invalid/maven"},
		{"https://host/a.jar?X-Amz-Credential=hunter2&X-Amz-Signature=hunter2"},
		{"https://host/a.jar?sv=1&sig=hunter2"},
		{"jdbc:sqlserver://db;user=u;PWD=hunter2;x=1"},
		{"jdbc:oracle:thin:scott/hunter2@db:1521:x"},
		{"--remote", "sc://host/;token=hunter2"},
		{"job.py", "--db-password", "hunter2"},
		{"job.py", `{"password": "hunter2"}`},
	} {
		if shown := strings.Join(Args(args), " "); strings.Contains(shown, "hunter2") {
			t.Errorf("%q is shown as %s", args, shown)
		}
	}
}

func TestTheRestIsShown(t *testing.T) {
	args := []string{
		"--conf", "spark.sql.shuffle.partitions=7", "--conf", "spark.shuffle.sort.bypassMergeThreshold=9", "--keytab", "etl.keytab",
		"-c", "spark.security.credentials.hive.enabled=false", "--jars", "abfss://container@store.dfs.core.windows.net/a.jar,hdfs://nn:8020/u/a@b/c.jar",
		"--packages", "org.apache.spark:spark-token-provider-kafka-0-10_2.12:3.5.5", "tokenize.py", "me@example.invalid",
	}
	if shown := Args(args); !slices.Equal(shown, args) {
		t.Errorf("shown as %q", shown)
	}
}
