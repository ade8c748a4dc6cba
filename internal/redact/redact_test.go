package redact

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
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
		{"-c", "spark.cosmos.masterKey=hunter2", "-c", "spark.redis.auth=hunter2", "-c", "spark.es.net.http.auth.pass=hunter2"},
		{"-c", "spark.hadoop.fs.s3a.server-side-encryption.key=hunter2", "-c", "spark.snowflake.pem_private_key=hunter2"},
		{"-c", "spark.yarn.appMasterEnv.PGPASSWORD=hunter2", "-c", "spark.executorEnv.DD_APP_KEY=hunter2", "-c", "spark.db.pw=hunter2"},
		{"-c", "spark.hadoop.fs.azure.sas.box.store.blob.core.windows.net=sv=1&x=hunter2"},
		{"-c", `spark.driver.extraJavaOptions=-Ddb.password=a;b=hunter2&c=hunter2 -Dpw='a hunter2' "-Dsecret=a hunter2"`},
		{"--driver-java-options=-Dtoken=a,hunter2 -Dx=1", "-Dpassword=a hunter2"},
		{"job.py", "--password=a hunter2", "--options=password=a hunter2", "PASSWORD=a hunter2"},
		{"job.py", "-password", "-hunter2", "--apiKey", "hunter2", "--signing_key", "hunter2", "--no-auth", "--pass", "hunter2"},
		{"job.py", "-u", "etl", "-p", "hunter2", "--user", "etl:hunter2", "--set", "db.password", "hunter2"},
		{"job.py", "--args", "--user etl --password hunter2 --token 'a hunter2'", `["--password", "hunter2"]`},
		{"job.py", "--opts", `{'user': 'u', 'password': 'a\'s hunter2', u'token': u"it's hunter2"}`},
		{"job.py", `{"db": {"Password" : "a\" hunter2", "accountKey":"hunter2"}, "credentials": {"a": "x", "b": ["y", "hunter2"]}}`},
		{"job.py", `{"inner": "{\"password\": \"a hunter2\"}"}`, `[{"name": "DB_PASSWORD", "value": "hunter2"}]`},
		{"job.py", `dict(password = 'a hunter2')`, `[('password', 'hunter2')]`, `Map("password" -> "hunter2")`, `o["pwd"]="hunter2"`},
		{"job.py", "{password: hunter2}", "user: u\npassword: a hunter2\n", "user:u,password:hunter2", "<password>a hunter2</password>"},
		{"job.py", "--header", "Authorization: Bearer hunter2", "-H", "X-Api-Key:hunter2", "--header=Cookie: a=1; b=hunter2"},
		{"job.py", "Ocp-Apim-Subscription-Key: hunter2", "Authorization=Basic hunter2", "curl -H 'Private-Token: hunter2' x", "Bearer hunter2"},
		{"job.py", "Server=db;User Id=u;Password=a hunter2;", "Driver={x};PWD={a;b=hunter2};UID=u", "host=db password='a''s hunter2'"},
		{"job.py", "Endpoint=sb://bus/;SharedAccessKeyName=n;SharedAccessKey=a+/hunter2=", "AccountName=a;AccountKey=hunter2==;X=1"},
		{"job.py", "jdbc:mysql://db/x?password=a&hunter2&ssl=true", "jdbc:db2://db:1/x:password=hunter2;"},
		{"job.py", "redis://:hunter2@cache", "mongodb+srv://me@corp:hunter2@db/x", "u:hunter2@tcp(db)/x", "scott/hunter2@//db:1521/x"},
		{"job.py", "https://api/x?key=hunter2", "https://f/api?code=hunter2", "https://x/?next=a%3Fpassword%3Dhunter2"},
		{"job.py", "https://hooks.slack.com/services/T0/B0/hunter2", "eyJhbGciOiJIUzI1.hunter2.x"},
		{"job.py", "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----", "jdbc:teradata://db/USER=u,PASSWORD=hunter2"},
		{"job.py", "CREATE TABLE t USING jdbc OPTIONS (password 'a hunter2')", "ALTER USER u IDENTIFIED BY hunter2"},
		{"job.py", `{'key': 'hunter2'}`, `{"key": "db.password", "value": "hunter2"}`, "s3a://AKIA:12/hunter2@bucket/a.jar"},
		{"job.py", "--opts", "user=u,auth=Basic hunter2", "a=1&password=x hunter2", "url=x password=a;b=hunter2"},
	} {
		if shown := strings.Join(Args(args), " "); strings.Contains(shown, "hunter2") {
			t.Errorf("%q is shown as %s", args, shown)
		}
	}
}

func TestTheRestIsShown(t *testing.T) {
	args := []string{
		"--conf", "spark.sql.shuffle.partitions=7", "--conf", "spark.shuffle.sort.bypassMergeThreshold=9", "--keytab", "etl.keytab",
		"-c", "spark.security.credentials.hive.enabled=false",
		"--jars", "abfss://container@store.dfs.core.windows.net/a.jar,hdfs://nn:8020/u/a@b/c.jar",
		"--packages", "org.apache.spark:spark-token-provider-kafka-0-10_2.12:3.5.5", "tokenize.py", "me@example.invalid",
		"--packages", "com.google.auth:google-auth-library-credentials:1.2.0", "--class", "example.RefreshToken", "job.jar",
		"--partition-key", "day", "--tokenizer", "bert", "-p", "2020-01-01", "--use-token", "--date", "today",
		`{"key": "colour", "value": "red", "auth": false}`,
		"-c", "spark.hadoop.fs.azure.account.auth.type=OAuth", "-c", "spark.authenticate=true", "/out/customer_key=7/part-0",
	}
	if shown := Args(args); !slices.Equal(shown, args) {
		t.Errorf("shown as %q", shown)
	}
}

func TestTextKeepsWhatSurroundsASecret(t *testing.T) {
	for text, want := range map[string]string{
		"-Dpassword=a;b -Da=1":                        "-Dpassword=***** -Da=1",
		"jdbc:x://db?user=u&password=p&ssl=true":      "jdbc:x://db?user=u&password=*****&ssl=true",
		`{"password": "p", "user": "u"}`:              `{"password": "*****", "user": "u"}`,
		"cannot read the credentials: no such file":   "",
		"jobs/token.py:12: unexpected token ')' here": "",
		"unknown key spark.old.hom":                   "",
	} {
		if got := Text(text); got != cmp.Or(want, text) || Text(got) != got {
			t.Errorf("%s is shown as %s, and then as %s", text, got, Text(got))
		}
	}
}

func TestALogLosesTheSecretsThatItsProgramWasGiven(t *testing.T) {
	var known Known
	known.AddArgs([]string{"job.py", "--password", "hunter2", "--key", "id"})
	known.AddSetting("API_TOKEN", "swordfish")
	known.AddSetting("PWD", "/jobs")
	path := filepath.Join(t.TempDir(), "new.log")
	if err := os.WriteFile(path, []byte("/jobs: id hunter2\nsent swordfish\nurl?sig=other"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := known.CleanLog(path); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "/jobs: id *****\nsent *****\nurl?sig=*****" {
		t.Errorf("the log holds %q", got)
	}
}

func TestAPrivateKeyIsHiddenLineByLine(t *testing.T) {
	body, hide := strings.Repeat("MIIEvQ+/", 8), ByLine(Text)
	for _, c := range [][2]string{
		{"-----BEGIN RSA PRIVATE KEY-----", ""},
		{body, Mask},
		{"INFO job: " + body + "\n", "INFO job: " + Mask + "\n"},
		{"AbC1", Mask},
		{"INFO job: AbC1==", "INFO job: " + Mask},
		{"another thread's line", ""},
		{"-----END RSA PRIVATE KEY-----", ""},
		{body, ""},
	} {
		if got := hide(c[0]); got != cmp.Or(c[1], c[0]) {
			t.Errorf("%q is shown as %q", c[0], got)
		}
	}
}

func TestNoNeighbourUncoversASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split(`password|key|-D|--|=|:|,|;|"|'|\|{|}|[|<|>| |@|://|x|é`, "|")
	for range 20_000 {
		var neighbour string
		for range random.IntN(12) {
			neighbour += pieces[random.IntN(len(pieces))]
		}
		if shown := Args([]string{neighbour, neighbour + " a?password=hunter2" + neighbour}); strings.Contains(shown[1], "hunter2") {
			t.Fatalf("beside %q, shown as %q", neighbour, shown)
		}
	}
}
