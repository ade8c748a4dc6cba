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

var objectText = &lint.Rule{
	ID: "object-text", Severity: lint.Warning, Languages: source.Code, AboutResults: true,
	Summary: "Code that uses the text of a Column or a data type",
	Doc: "A `Column` prints as `>(x, 1)` since Spark 4.0, where it was `(x > 1)`. " +
		"In Python, a data type prints as `StringType()` since 3.3, " +
		"where it was `StringType`, so comparing that text silently stops matching. A type that is formatted into a string is a note. " +
		"Text that is only printed is not reported.\n\n" +
		"The type of `lit(None)` is called `void` since 3.2, not `null`. The array in a `Row` prints as `ArraySeq(...)` since 4.0, " +
		"not as `WrappedArray(...)`.\n\n" +
		"`show` prints a struct or a map in braces since 3.1, and `NULL` for `null` since 3.5. It is a note where code captures that table.\n\n" +
		"Since 3.2, a column that is built from Catalyst's `LambdaFunction` no longer has its variables' names in its own name.",
	Words: func(m spark.Migration, language source.Language) (words []string) {
		if language == source.Python && m.Changes(spark.V(3, 3)) {
			words = append(words, "str dataType", "repr dataType", "str pyspark.sql.types", "repr pyspark.sql.types", "str .schema pyspark")
			words = append(words, "dataType pyspark")
		}
		if language != source.Python && m.Changes(spark.V(3, 2)) {
			words = append(words, "LambdaFunction catalyst")
		}
		if m.Changes(spark.V(4, 0)) {
			words = append(words, "str pyspark", "repr pyspark", "toString sql", "WrappedArray spark")
		}
		if m.Changes(spark.V(3, 1)) || m.Changes(spark.V(3, 5)) {
			words = append(words, "showString", "withOut show", "redirect_stdout show", "capsys show")
		}
		if m.Changes(spark.V(3, 2)) {
			words = append(words, "null dtypes", "null simpleString", "null typeName")
		}
		return words
	},
	Run: func(p *lint.Pass) {
		if p.Language == source.Python && p.Changes(spark.V(3, 3)) && search.Has(p.Text, "pyspark") {
			checkFormattedTypes(p)
		}
		checkSoughtNames(p)
		checkCapturedTables(p)
		if p.Changes(spark.V(3, 2)) && search.Has(p.Text, "catalyst.expressions") {
			checkLambdaNames(p)
		}
		for _, ref := range p.File.Named("str", "repr", "toString") {
			subject, text := ref.Target, ref.Applied()
			if ref.Is(syntax.Ident) {
				subject = ref.CallOf().Arg(0, "")
			}
			if subject == nil || isPrinted(text) {
				continue
			}
			switch {
			case p.File.TypeOf(subject).Is("Column") && p.Changes(spark.V(4, 0)):
				p.Report(lint.Finding{
					Span: text.Span, Message: "the text of a Column changed in Spark 4.0",
					Remedy: "Keep the name or expression beside the column.",
				})
			case p.Language == source.Python && p.Changes(spark.V(3, 3)) && (subject.Name == "dataType" || p.File.TypeOf(subject).Is("DataType")):
				p.Report(lint.Finding{
					Span: text.Span, Message: "the text of a data type changed in Spark 3.3",
					Remedy: "Use isinstance, or simpleString().",
				})
			}
		}
	},
}

// checkLambdaNames reports the first lambda that a file builds by hand.
func checkLambdaNames(p *lint.Pass) {
	for _, ref := range p.File.Named("LambdaFunction") {
		call := ref.CallOf()
		if call != nil && call.Form != form.CaseClassPattern && p.File.TypeOf(ref).Class == nil {
			p.Report(lint.Finding{
				Span: ref.NameSpan, Message: "since Spark 3.2, a generated column name says namedlambdavariable() for each variable of a lambda",
				Remedy: "Give such a column an alias wherever its name is read or saved.",
			})
			return
		}
	}
}

func isPrinted(text *syntax.Node) bool {
	return text.Parent.Is(syntax.Call) && syntax.IsOneOf(text.Parent.Target.Name, "print println info debug")
}

func checkFormattedTypes(p *lint.Pass) {
	for _, ref := range p.File.Named("dataType") {
		if text := formattedInto(ref); ref.Is(syntax.Select) && text != nil && !isPrinted(text) {
			p.Report(lint.Finding{
				Span: ref.Span, Severity: lint.Note, Message: "the text of a data type changed in Spark 3.3",
				Remedy: "If something reads this string, use simpleString().",
			})
		}
	}
}

// formattedInto returns the f-string, the call of format or the % that takes a value, or nil.
func formattedInto(value *syntax.Node) *syntax.Node {
	user := value.Parent
	if user.Is(syntax.List) || user.Is(syntax.NamedArg) || user.IsForm(form.Interpolation) {
		user = user.Parent
	}
	isFormat := user.Is(syntax.Call) && user.Target.Name == "format"
	if isPercent := user.Is(syntax.Binary) && user.Name == "%"; isFormat || isPercent || user.Is(syntax.String) {
		return user
	}
	return nil
}

// checkSoughtNames finds the strings that stand for a name which Spark no longer prints.
func checkSoughtNames(p *lint.Pass) {
	for _, literal := range p.File.All(syntax.String) {
		switch text := strings.Trim(p.File.Source(literal), `"'`); {
		case text == "null" && p.Changes(spark.V(3, 2)) && isComparedWithTypeName(p, literal) && !search.Has(p.Text, "void"):
			p.Report(lint.Finding{Span: literal.Span, Message: "this type is called void since Spark 3.2", Remedy: "Test for NullType."})
		case strings.Contains(text, "WrappedArray") && !strings.Contains(text, ".mutable.") && p.Changes(spark.V(4, 0)):
			if !isPrinted(literal) && search.Has(p.Text, "spark") && !search.Has(p.Text, "ArraySeq") {
				p.Report(lint.Finding{Span: literal.Span, Message: "a Row's array prints as ArraySeq since Spark 4.0", Remedy: "Use its mkString."})
			}
		}
	}
}

func isComparedWithTypeName(p *lint.Pass, literal *syntax.Node) bool {
	test := literal.Parent
	if test.Is(syntax.List) {
		test = test.Parent
	}
	if !test.Is(syntax.Binary) || !syntax.IsOneOf(test.Name, "== != in") {
		return false
	}
	for n := range test.Descendants() {
		loop := p.File.DeclarationOf(n)
		for loop.Is(syntax.Var) || loop.IsForm(form.PatternList, form.TuplePattern) {
			loop = loop.Parent
		}
		loopsOverTypes := isLoop(loop) && loop.Body[1].Name == "dtypes"
		if loopsOverTypes || syntax.IsOneOf(n.Name, "simpleString typeName dtypes") {
			return true
		}
	}
	return false
}

func checkCapturedTables(p *lint.Pass) {
	if !p.Changes(spark.V(3, 1)) && !p.Changes(spark.V(3, 5)) {
		return
	}
	tables := p.File.Named("showString")
	if len(p.File.Named("withOut", "redirect_stdout", "capsys")) > 0 {
		tables = slices.AppendSeq(slices.Clip(tables), p.File.Members("Dataset", "show"))
	}
	for _, ref := range tables {
		if ref.Is(syntax.Select) && !isPrinted(ref.Applied()) {
			p.Report(lint.Finding{
				Span: ref.NameSpan, Severity: lint.Note, Message: "this table has braces around structs since Spark 3.1, and NULL since 3.5",
				Remedy: "If something reads the text, use the rows instead.",
			})
		}
	}
}
