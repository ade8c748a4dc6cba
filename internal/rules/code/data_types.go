package code

import (
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var typePattern = &lint.Rule{
	ID: "type-pattern", Severity: lint.Warning, Languages: source.Scala,
	Summary: "A match on data types that the new Spark's types get past",
	Doc: "Since 3.4 Parquet files without a time zone give `TimestampNTZType`, on which a match that lists the types throws " +
		"`MatchError`. Since 4.0 `CharType` and `VarcharType` extend `StringType`, so `case _: StringType` takes them too.",
	Words: func(m spark.Migration, _ source.Language) (clauses []string) {
		if m.Changes(spark.V(3, 4)) {
			clauses = append(clauses, "case TimestampType")
		}
		if m.Changes(spark.V(4, 0)) {
			clauses = append(clauses, "case StringType CharType", "case StringType VarcharType")
		}
		return clauses
	},
	Run: func(p *lint.Pass) {
		for _, ref := range p.File.Named("TimestampType", "StringType") {
			if clause := clauseWithPattern(ref); clause != nil && search.Has(p.Text, "org.apache.spark.sql.types") {
				checkTypePattern(p, ref, clause)
			}
		}
	},
}

// clauseWithPattern returns the case whose pattern is a type's name, alone or among alternatives, or nil.
func clauseWithPattern(name *syntax.Node) *syntax.Node {
	pattern := name
	for pattern.Parent.IsForm(form.AlternativePattern, form.TypedPattern) || pattern.Parent.Is(syntax.Var) && pattern.Parent.Type == pattern {
		pattern = pattern.Parent
	}
	if clause := pattern.Parent; clause.IsForm(form.CaseClause) && slices.Index(clause.Body, pattern) == 0 {
		return clause
	}
	return nil
}

func checkTypePattern(p *lint.Pass, ref, clause *syntax.Node) {
	cases := slices.DeleteFunc(slices.Collect(clause.Parent.Children()), func(n *syntax.Node) bool {
		return !n.IsForm(form.CaseClause) || len(n.Body) == 0
	})
	names := func(types ...string) func(*syntax.Node) bool {
		return func(other *syntax.Node) bool { return hasAny(p.File.Source(other.Body[0]), types...) }
	}
	takesAll := func(other *syntax.Node) bool {
		pattern := p.File.Source(other.Body[0])
		return !hasAny(pattern, "Type") || hasAny(pattern, "NTZ", "AtomicType", "DataType")
	}
	switch later := cases[slices.Index(cases, clause)+1:]; {
	case ref.Name == "StringType":
		isClass := hasAny(string(p.Text[clause.Start:ref.Start]), ":")
		if isClass && p.Changes(spark.V(4, 0)) && slices.ContainsFunc(later, names("CharType", "VarcharType")) {
			p.Report(lint.Finding{
				Span: ref.Span, Message: "this case takes CharType and VarcharType too since Spark 4.0", Remedy: "Put their cases first.",
			})
		}
	case p.Changes(spark.V(3, 4)) && !isPartial(clause.Parent) && !slices.ContainsFunc(cases, takesAll):
		p.Report(lint.Finding{
			Span: ref.Span, Message: "this match throws for TimestampNTZType, which Parquet files give since Spark 3.4",
			Remedy: "Add a case for it.", Setting: "spark.sql.parquet.inferTimestampNTZ.enabled=false",
		})
	}
}

// isPartial reports whether cases make a function that need not take every value.
func isPartial(cases *syntax.Node) bool {
	call := cases.Parent
	return call.Is(syntax.Call) && syntax.IsOneOf(call.Target.Name, "collect collectFirst")
}

var typeIdentity = &lint.Rule{
	ID: "type-identity", Severity: lint.Warning, Languages: source.Python,
	Summary: "A test with is for StringType()",
	Doc:     "Since 4.0 a `StringType` has a collation, and each call makes a new one, so `is` gives false. Write `==` or `isinstance`.",
	Words:   whenChanged(spark.V(4, 0), "StringType() is"),
	Run: func(p *lint.Pass) {
		for _, ref := range p.File.Named("StringType") {
			test := ref.Applied().Parent
			if ref.CallOf() != nil && test.Is(syntax.Binary) && strings.HasPrefix(test.Name, "is") && p.Changes(spark.V(4, 0)) {
				p.Report(lint.Finding{Span: test.Span, Message: "each StringType() is another object since Spark 4.0", Remedy: "Use isinstance."})
			}
		}
	},
}

var schemaText = &lint.Rule{
	ID: "schema-text", Severity: lint.Note, Languages: source.Code,
	Summary: "A schema whose DDL or nullability changed",
	Doc: "`toDDL` adds `NOT NULL` (3.2) and leaves out backticks (3.3). The arrays of `collect_list` and `collect_set` (3.0) and of " +
		"`split` (3.3) have `containsNull` false, so a schema that is written out no longer equals theirs. That is reported in a file " +
		"that reads a schema and names `ArrayType`, and is a warning if it also asserts.\n\n" +
		"Each release also works out for more expressions that they cannot be null. So a test that a frame's schema equals a written " +
		"`StructType` is a note.",
	Words: lint.Words("toDDL", "split ArrayType schema", "collect_list ArrayType schema", "collect_set ArrayType schema",
		"StructType .schema withColumn", "StructType .schema .select"),
	Run: func(p *lint.Pass) {
		for ref := range p.File.Members("StructType", "toDDL") {
			if p.Changes(spark.V(3, 2)) || p.Changes(spark.V(3, 3)) {
				p.Report(lint.Finding{
					Span: ref.NameSpan, Message: "toDDL has NOT NULL since Spark 3.2, and no backticks since 3.3",
					Remedy: "Check what parses or runs the text.",
				})
			}
		}
		checkComparedSchemas(p)
		readsSchema := slices.ContainsFunc(p.File.Named("schema"), func(ref *syntax.Node) bool {
			return ref.Is(syntax.Select) && (!ref.Target.Callee().Is(syntax.Select) || !syntax.IsOneOf(ref.Target.Callee().Name, readerMethods))
		})
		if readsSchema && slices.ContainsFunc(p.File.Named("ArrayType"), mayContainNull) {
			checkArrayNullability(p)
		}
	},
}

const readerMethods = "read readStream option options format"

func mayContainNull(arrayType *syntax.Node) bool {
	call := arrayType.CallOf()
	containsNull := call.Arg(1, "containsNull")
	return call != nil && (containsNull == nil || !syntax.IsOneOf(containsNull.Name, "false False"))
}

func checkArrayNullability(p *lint.Pass) {
	for _, call := range callsOf(p, 1, "functions", "split", "collect_list", "collect_set") {
		since := spark.V(3, 0)
		if call.Target.Name == "split" {
			since = spark.V(3, 3)
		}
		f := lint.Finding{
			Severity: lint.Note, Message: "this array's type has containsNull false since Spark " + since.String(),
			Remedy: "Compare schemas without their nullability.",
		}
		if search.Has(p.Text, "assert", " should") {
			f.Severity = lint.Warning
		}
		if p.Changes(since) {
			reportCall(p, call, f)
		}
	}
}

// checkComparedSchemas is for a file that computes columns, and holds their schema against one that it writes out.
func checkComparedSchemas(p *lint.Pass) {
	if p.From.Line() == p.To.Line() || len(p.File.Named("StructType")) == 0 || !search.Has(p.Text, "withColumn", ".select") {
		return
	}
	for _, ref := range p.File.Named("schema") {
		test := ref.Applied().Parent
		if ref.Is(syntax.Select) && syntax.IsOneOf(test.Callee().Name, "== != === equals assertEqual assertEquals shouldBe shouldEqual") {
			p.Report(lint.Finding{
				Span: ref.NameSpan, Severity: lint.Note, Message: "a computed column may no longer be nullable on the new Spark",
				Remedy: "Compare schemas without their nullability.",
			})
		}
	}
}
