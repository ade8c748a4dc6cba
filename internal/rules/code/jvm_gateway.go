package code

import (
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var jvmGateway = &lint.Rule{
	ID: "jvm-gateway", Severity: lint.Warning, Languages: source.Python,
	Summary: "Python that calls, through Py4J, something that the new Spark's JVM lacks",
	Doc: "Names after `_jvm`, and the members of `_jdf`, `_jc`, `_jsc` and `_jsparkSession`, are looked up as Java's would be. A missing " +
		"class fails with `'JavaPackage' object is not callable`, and a missing method with `Py4JError`. Py4J fills in no default " +
		"arguments, so a method that has gained one fails too. Code that tests Spark's version around the call is left alone.",
	Words: lint.Words("_jvm", ".jvm.", "_jdf", "_jc", "_jsc", "_jsparkSession"),
	Run: func(p *lint.Pass) {
		for _, handle := range p.File.Named("_jvm", "jvm", "_jdf", "_jc", "_jsc", "_jsparkSession") {
			if handle.Is(syntax.Select) {
				followInJVM(p, handle, handleOf(handle.Name), 0)
			}
		}
	},
}

// jvmValue is a package or a class of the JVM, or an instance of a class.
type jvmValue struct {
	name       string
	isInstance bool
}

func handleOf(attribute string) jvmValue {
	class := map[string]string{
		"_jdf": "sql.Dataset", "_jc": "sql.Column", "_jsparkSession": "sql.SparkSession", "_jsc": "api.java.JavaSparkContext",
	}[attribute]
	if class == "" {
		return jvmValue{}
	}
	return jvmValue{"org.apache.spark." + class, true}
}

func (v jvmValue) member(name string) string {
	if v.isInstance {
		return v.name + "#" + name
	}
	return strings.TrimPrefix(v.name+"."+name, ".")
}

// followInJVM checks what is done with a value, also through variables, for as long as the index knows its type.
func followInJVM(p *lint.Pass, n *syntax.Node, value jvmValue, depth int) {
	const maxDepth = 30
	if variable := n.Outer().Parent; depth < maxDepth && variable.Is(syntax.Var) {
		for _, use := range p.File.Uses(variable) {
			followInJVM(p, use, value, depth+1)
		}
	}
	ref := n.Outer().Selected()
	if ref == nil || depth >= maxDepth {
		return
	}
	name, call := value.member(ref.Name), ref.CallOf()
	switch {
	case reportJVMBreak(p, ref, value):
	case call == nil:
		followInJVM(p, ref, jvmValue{name: name}, depth+1)
	case len(spark.LookupKind(name, spark.KindClass)) > 0:
		followInJVM(p, call, jvmValue{name, true}, depth+1)
	default:
		for _, member := range spark.LookupKind(name, spark.KindMember) {
			if class, _, _ := strings.Cut(member.Type, "<"); member.In(p.From) && strings.Contains(class, ".") {
				followInJVM(p, call, jvmValue{class, true}, depth+1)
				return
			}
		}
	}
}

func reportJVMBreak(p *lint.Pass, ref *syntax.Node, owner jvmValue) (isBroken bool) {
	for _, broken := range spark.BreaksOf(owner.member(ref.Name), spark.ForJava, p.To) {
		message := broken.Name + " is not in the JVM since Spark " + broken.Since.String()
		if count, isAboutCount := strings.CutPrefix(broken.Form, "args="); isAboutCount && ref.CallOf() != nil && hasArguments(ref, count) {
			message = broken.Name + " takes another number of arguments since Spark " + broken.Since.String()
		} else if broken.Form != "" {
			continue
		}
		if !staysOnClassicTwin(owner, broken) && !isGuarded(p, ref) {
			p.Report(lint.Finding{Span: ref.NameSpan, Message: message, Remedy: "Use PySpark's own API, or what replaces it in the JVM."})
			return true
		}
	}
	return false
}

// staysOnClassicTwin knows that Spark 4.0 moved members to subclasses. Py4J sees those, since it goes by an object's own class.
func staysOnClassicTwin(owner jvmValue, broken spark.Break) bool {
	hasTwin := strings.HasPrefix(owner.name, sqlPackage) && !spark.IsEngine(owner.name) && !strings.HasSuffix(owner.name, "Column")
	return owner.isInstance && hasTwin && broken.Since.Line() == spark.V(4, 0)
}
