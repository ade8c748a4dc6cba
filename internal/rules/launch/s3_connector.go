package launch

import (
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var s3Connector = &lint.Rule{
	ID: "s3-connector", Severity: lint.Warning, Languages: settingLanguages,
	Summary: "A client or a source of credentials for S3 that the new Spark's Hadoop lacks",
	Doc: "From 3.2 Spark comes with Hadoop 3, whose only client for S3 is that of `s3a://`. A file's first `s3n://` is reported. That is " +
		"a note unless the file also sets that client's keys, since EMR and Databricks serve the scheme themselves.\n\n" +
		"From 4.0 that client uses the second AWS SDK. It translates five of the first SDK's credential providers, and does not find the " +
		"others, such as `DefaultAWSCredentialsProviderChain`, unless the job ships the first SDK too.",
	Words:      lint.Words("s3n", "NativeS3FileSystem", "hadoop.fs.s3.S3FileSystem", "amazonaws credentials provider"),
	WantsSetup: func(text []byte) bool { return search.Has(text, "s3n", removedS3Clients[1], firstSDK) },
	Run: func(p *lint.Pass) {
		if !source.NamesSpark(p.Whole()) {
			return
		}
		if p.Changes(spark.V(3, 2)) {
			checkS3Clients(p)
		}
		if p.Changes(spark.V(4, 0)) && search.Has(p.Text, "credentials.provider") && !search.Has(p.Text, "credentials.provider.mapping") {
			checkCredentialProviders(p)
		}
	},
}

var removedS3Clients = [...]string{"org.apache.hadoop.fs.s3native.NativeS3FileSystem", "org.apache.hadoop.fs.s3.S3FileSystem"}

func checkS3Clients(p *lint.Pass) {
	const remedy = "Use s3a://, with the keys fs.s3a.access.key and fs.s3a.secret.key."
	for _, class := range removedS3Clients {
		for at := range inLiveText(p, class) {
			p.Report(lint.Finding{Span: at, Message: "this client for S3 is not in the Hadoop of Spark 3.2 and later", Remedy: remedy})
		}
	}
	if p.Platform.Platform != "" || search.Has(p.Text, "fs.s3n.impl") {
		return
	}
	f := lint.Finding{Severity: lint.Note, Message: "the Hadoop of Spark 3.2 and later has no client for s3n://", Remedy: remedy}
	if search.Has(p.Text, "fs.s3n.") {
		f.Severity = lint.Warning
	}
	for f.Span = range inLiveText(p, "s3n://") {
		p.Report(f)
		return
	}
}

const (
	firstSDK            = "com.amazonaws.auth."
	translatedProviders = "AnonymousAWSCredentials EC2ContainerCredentialsProviderWrapper EnvironmentVariableCredentialsProvider " +
		"InstanceProfileCredentialsProvider profile.ProfileCredentialsProvider"
)

var className = lazy.Regexp(`^[\w.]*`)

func checkCredentialProviders(p *lint.Pass) {
	for at := range inLiveText(p, firstSDK) {
		name := string(className().Find(p.Text[at.End:]))
		if !strings.Contains(name, "Credentials") || syntax.IsOneOf(name, translatedProviders) {
			continue
		}
		remedy := "Name its successor in software.amazon.awssdk.auth.credentials."
		if name == "DefaultAWSCredentialsProviderChain" {
			remedy = "Name software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider."
		}
		p.Report(lint.Finding{
			Span:    edit.Span{Start: at.Start, End: at.End + len(name)},
			Message: "this provider is in the first AWS SDK, which S3's client does not bring since Spark 4.0", Remedy: remedy,
		})
	}
}
