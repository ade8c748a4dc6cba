package launch

import (
	"fmt"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax/document"
)

var (
	emrLabel        = lazy.Regexp(`^(emr-)?(\d\.\d+\.\d+)(-[\w-]+)?$`)
	emrImage        = lazy.Regexp(`spark/(emr-(\d\.\d+\.\d+))`)
	databricksLabel = lazy.Regexp(`^(\d{1,2}\.\d)\.x-((?:[a-z0-9]+-)*)scala2\.1\d$`)
	databricksImage = lazy.Regexp(`^(?:.*databricksruntime/[\w-]+:)?((\d{1,2}\.\d)-LTS)$`)
	glueLabel       = lazy.Regexp(`^(?:V_?)?(\d)[._](\d)$`)
	dataprocName    = lazy.Regexp(`^(?:default|cluster|gcp)?(?:dataproc(?:cluster)?(?:image|version|imageversion)|imageversion)$`)
	dataprocLabel   = lazy.Regexp(`^(\d\.\d)(?:\.\d+(?:-RC\d+)?)?(?:-(deb|ubuntu|rocky|centos)[a-z]*\d+(-arm)?)?$`)
)

// label reads the release of a platform. One that is for no Spark job is a label too, and gives no version.
func (r versionReader) label(v value) (versions []Version, isLabel bool) {
	if first := v.text[0]; !containsAny(v.text, "emr- -LTS") && first != 'V' && (first < '0' || first > '9') {
		return nil, false
	}
	for _, read := range []func(value) (Version, bool){r.emrLabel, r.databricksLabel, r.glueLabel, r.dataprocLabel} {
		found, isLabel := read(v)
		switch {
		case !isLabel:
			continue
		case found.Release.Platform == "":
			r.servesOthers[v.Span] = true
			return nil, true
		case v.name == "" && found.Doubt == "":
			found.Doubt = "Nothing shows that the label is passed to " + found.Release.Platform.Title() + "."
		}
		return []Version{found}, true
	}
	return nil, false
}

func releaseAt(at edit.Span, platform spark.Platform, number string) Version {
	found := Version{Of: OfPlatform, Role: InRequest, At: at}
	if release, known := platform.Release(spark.LeadingVersion(number)); known {
		found.Release = release
	}
	return found
}

func (r versionReader) emrLabel(v value) (Version, bool) {
	if match := emrImage().FindStringSubmatchIndex(v.text); match != nil {
		return releaseAt(edit.Span{Start: v.Start + match[2], End: v.Start + match[3]}, spark.EMR, v.text[match[4]:match[5]]), true
	}
	if entries := v.node.Parent; entries != nil && entries.Key == "default" && entries.Parent != nil && r.Language == source.HCL {
		v.name = entries.Parent.Key + "_" + v.name // one release for each environment
	}
	match, name := emrLabel().FindStringSubmatch(v.text), document.Plain(v.name)
	namesRelease := containsAny(name, "release label version")
	if match == nil || match[1] == "" && (!namesRelease || !hasOneOf(wordsOf(v.name), "emr")) {
		return Version{}, false
	}
	if r.lacksSpark(v) {
		return Version{}, true
	}
	found, suffix := releaseAt(v.Span, spark.EMR, match[2]), match[3]
	if suffix != "" && strings.Trim(suffix, "-"+digits) == "" { // a date, on EKS
		suffix = "-latest"
	}
	if suffix == "" || suffix == "-latest" {
		found.Respell = func(to spark.PlatformRelease) string {
			return match[1] + strings.TrimPrefix(to.Label(), "emr-") + suffix
		}
	}
	switch {
	case r.mentions("ganglia mahout mxnet sqoop"):
		found.Doubt = "The file names an application that later releases of EMR do not have, such as Ganglia."
	case r.mentions("emractivity datapipeline"):
		found.Doubt = "AWS Data Pipeline does not take every release of EMR."
	case r.mentions("customami custom_ami custom-ami"):
		found.Doubt = "A custom AMI must be made anew for the release."
	case (v.node.Parent.Get("applications") != nil || r.mentions("create-cluster")) && !r.mentions("spark"):
		found.Doubt = "Nothing shows that Spark is among the cluster's applications."
	case !namesRelease && !strings.Contains(name, "emr"):
		found.Doubt = "Nothing shows that the label is passed to EMR."
	}
	return found, true
}

// lacksSpark reports whether a cluster's applications are all in view, and Spark is not among them.
func (r versionReader) lacksSpark(v value) bool {
	if line := textAt(r.lower, v.line); line != "" {
		_, listed, hasList := strings.Cut(line, "--applications")
		listed, _, _ = strings.Cut(listed, "--")
		return hasList && !containsAny(listed, "spark $ file: {{")
	}
	if strings.EqualFold(r.Source(v.node.Parent.Get("type")), "hive") {
		return true
	}
	applications := v.node.Parent.Get("applications")
	if applications == nil || applications.Kind != document.List || len(applications.Items) == 0 {
		return false
	}
	for n := range applications.All() {
		if n.Kind == document.Computed || containsAny(textAt(r.lower, n.At), "spark $ {") {
			return false
		}
	}
	return true
}

func (r versionReader) databricksLabel(v value) (Version, bool) {
	if tag := databricksImage().FindStringSubmatch(v.text); tag != nil && r.mentions("databricks") {
		found := releaseAt(edit.Span{Start: v.End - len(tag[1]), End: v.End}, spark.Databricks, tag[2])
		return found, found.Release.Platform != ""
	}
	match := databricksLabel().FindStringSubmatch(v.text)
	if match == nil {
		return Version{}, false
	}
	found := releaseAt(v.Span, spark.Databricks, match[1])
	variant, exists := map[string]string{
		"": "", "esr-": "", "ml-": "cpu-ml-", "cpu-ml-": "cpu-ml-", "gpu-ml-": "gpu-ml-", "photon-": "photon-",
	}[match[2]]
	if exists {
		found.Respell = func(to spark.PlatformRelease) string {
			return fmt.Sprintf("%s.x-%sscala%s", to.Number.Line(), variant, to.Scala)
		}
	}
	return found, true
}

const glueOtherJobs, glueSparkJobs = "pythonshell python_shell glueray", "glueetl gluestreaming"

func (r versionReader) glueLabel(v value) (Version, bool) {
	match := glueLabel().FindStringSubmatchIndex(v.text)
	if match == nil || !strings.HasSuffix(r.qualifiedName(v), "glueversion") {
		return Version{}, false
	}
	if r.isGlueJobWithoutSpark(v) {
		return Version{}, true
	}
	prefix, separator := v.text[:match[2]], v.text[match[3]:match[4]]
	found := releaseAt(v.Span, spark.Glue, v.text[match[2]:match[3]]+"."+v.text[match[4]:match[5]])
	found.Respell = func(to spark.PlatformRelease) string {
		return fmt.Sprint(prefix, to.Number.Major, separator, to.Number.Minor)
	}
	switch {
	case prefix != "":
		found.Doubt = "The installed CDK may not have the new constant."
	case document.Plain(v.name) == "version" && !r.mentions("aws arn: s3: worker glueetl"):
		found.Doubt = "Nothing shows that the version is passed to Glue."
	case containsAny(r.context(v)+r.resourceType(v), "mltransform devendpoint"):
		found.Doubt = "Machine learning transforms and development endpoints do not take every version of Glue."
	case r.mentions(glueOtherJobs) && !containsAny(r.surroundings(v), glueSparkJobs):
		found.Doubt = "The file also has jobs that are not Spark's."
	case found.Release.Number.Major < 2 && containsAny(document.Plain(r.surroundings(v)), "maxcapacity allocatedcapacity"):
		found.Doubt = "From Glue 2.0 on, a job needs a worker type and a number of workers in place of its capacity."
	}
	return found, true
}

// resourceType returns, in plain form, the type of the CloudFormation resource that has a value among its properties.
func (r versionReader) resourceType(v value) string {
	if v.node.Parent == nil {
		return ""
	}
	return document.Plain(r.Source(v.node.Parent.Parent.Get("type")))
}

// qualifiedName returns a value's name in plain form. A bare "version" gets the name of what it is in before it.
func (r versionReader) qualifiedName(v value) string {
	name := document.Plain(v.name)
	if name == "version" && v.line.Len() == 0 && v.node.Parent != nil {
		return document.Plain(v.node.Parent.Key) + name
	}
	return name
}

func (r versionReader) dataprocLabel(v value) (Version, bool) {
	match, name := dataprocLabel().FindStringSubmatch(v.text), r.qualifiedName(v)
	if match == nil || !containsAny(name, "version image") {
		return Version{}, false
	}
	context := r.context(v)
	isBatch := name == "runtimeconfigversion" || v.name == "--version" && strings.Contains(context, "dataprocbatches")
	isSure := containsAny(context, "dataproc softwareconfig clustergenerator") || match[2] != ""
	mayBeDataprocs := r.mentions("dataproc") && !containsAny(context, "azurerm")
	switch {
	case isBatch && r.mentions("dataproc"):
		found := releaseAt(v.Span, spark.DataprocServerless, match[1])
		found.Respell = func(to spark.PlatformRelease) string { return to.Number.Line().String() }
		return found, true
	case !dataprocName().MatchString(name) || !isSure && !mayBeDataprocs || strings.Contains(context, "composer"):
		return Version{}, false
	}
	found := releaseAt(v.Span, spark.Dataproc, match[1])
	if match[3] == "" {
		found.Respell = func(to spark.PlatformRelease) string {
			return to.Number.Line().String() + dataprocSystem(match[2], to.Number)
		}
	}
	if !isSure {
		found.Doubt = "Nothing shows that the version is passed to Dataproc."
	} else if found.Release.Number.Major < 2 && r.mentions("anaconda") {
		found.Doubt = "The file names the component Anaconda, which images from 2.0 on do not have."
	}
	return found, true
}

// dataprocSystem returns the suffix of an image on the same family of Linux.
func dataprocSystem(family string, image spark.Version) string {
	suffixes := map[string][4]string{
		"deb":    {"-debian10", "-debian11", "-debian12", "-debian13"},
		"ubuntu": {"-ubuntu18", "-ubuntu20", "-ubuntu22", "-ubuntu24"},
		"rocky":  {"-rocky8", "-rocky8", "-rocky9", "-rocky9"},
	}[strings.Replace(family, "centos", "rocky", 1)]
	if image.Major > 2 {
		return suffixes[3]
	}
	return suffixes[min(image.Minor, 2)]
}
