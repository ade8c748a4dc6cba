package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var versionCheck = &lint.Rule{
	ID: "version-check", Severity: lint.Warning, Languages: source.Code,
	Summary: "A test of Spark's version that takes the other branch on the new Spark",
	Doc: "`spark.version.startsWith(\"3\")` usually means Spark 3 or later, and is false on Spark 4. That is a warning. A test for Spark 2 " +
		"or for one release line is a note, since its other branch may be meant for the new Spark. There is no finding if the file also " +
		"tests for the new Spark.",
	Words: lint.Words("SPARK_VERSION", "__version__ pyspark", "spark.version", "sc.version", "ession.version", "ontext.version"),
	Run: func(p *lint.Pass) {
		var sought []*syntax.Node
		for _, ref := range p.File.Named("version", "SPARK_VERSION", "__version__") {
			if isSparksVersion(p, ref) {
				sought = append(sought, versionsSought(p, ref.Applied(), 0)...)
			}
		}
		if slices.ContainsFunc(sought, func(literal *syntax.Node) bool { return isStartOf(p.To, versionIn(p, literal)) }) {
			return
		}
		for _, literal := range sought {
			if version := versionIn(p, literal); isStartOf(p.From, version) {
				f := lint.Finding{
					Span: literal.Span, Severity: lint.Note, Message: "this test of the version has the other outcome on Spark " + p.To.Line().String(),
					Remedy: "If later Sparks are meant too, compare the numbers with >=.",
				}
				if version == "3" {
					f.Severity = lint.Warning
				}
				p.Report(f)
			}
		}
	},
}

func isSparksVersion(p *lint.Pass, ref *syntax.Node) bool {
	owner, _ := p.File.MemberOf(ref)
	switch imported := p.File.DeclarationOf(ref); {
	case ref.Name == "version":
		return owner.Is("SparkSession") || owner.Is("SparkContext") || owner.Is("JavaSparkContext")
	case imported.Is(syntax.Import):
		return strings.HasPrefix(imported.Path, "org.apache.spark.") || strings.HasPrefix(imported.Path, "pyspark.")
	}
	return owner.IsSpark() || syntax.IsOneOf(ref.Target.Dotted(), "pyspark org.apache.spark")
}

// versionsSought returns what a version, or its start, is tested to equal.
func versionsSought(p *lint.Pass, version *syntax.Node, depth int) (sought []*syntax.Node) {
	const maxDepth = 12
	version = version.Outer()
	switch user, method := version.Parent, version.Selected(); {
	case depth > maxDepth:
	case user.Is(syntax.Var):
		for _, use := range p.File.Uses(user) {
			sought = append(sought, versionsSought(p, use, depth+1)...)
		}
	case user.Is(syntax.Binary) && syntax.IsOneOf(user.Name, "== != in") && user.Target == version:
		return itemsOrItself(user.Value)
	case method != nil && syntax.IsOneOf(method.Name, "startsWith startswith equals"):
		return itemsOrItself(method.CallOf().Arg(0, ""))
	case method != nil && syntax.IsOneOf(method.Name, "split take head toInt toString"):
		return versionsSought(p, method.Applied(), depth+1)
	case method != nil && syntax.IsOneOf(method.Name, "substring charAt") && isFirstPlace(p, method.CallOf().Arg(0, "")):
		return versionsSought(p, method.Applied(), depth+1)
	case isInvocation(user) && isArgumentOf(version, "int float str"),
		(user.Is(syntax.Index) || user.Is(syntax.Call)) && user.Target == version && isFirstPlace(p, user.Arg(0, "")):
		return versionsSought(p, user, depth+1)
	}
	return sought
}

func isFirstPlace(p *lint.Pass, index *syntax.Node) bool {
	return index != nil && strings.IndexAny(p.File.Source(index), "0:") == 0
}

func itemsOrItself(n *syntax.Node) []*syntax.Node {
	if n = n.Bare(); n.Is(syntax.List) {
		return n.Args
	}
	return slices.DeleteFunc([]*syntax.Node{n}, isMissing)
}

func versionIn(p *lint.Pass, literal *syntax.Node) string {
	return strings.Trim(p.File.Source(literal), `"'.`)
}

func isStartOf(v spark.Version, start string) bool {
	return strings.HasPrefix(v.Line().String()+".", start+".") || strings.HasPrefix(start, v.Line().String()+".")
}
