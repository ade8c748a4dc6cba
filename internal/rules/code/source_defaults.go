package code

import (
	"cmp"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

var sourceDefaults = &lint.Rule{
	ID: "source-defaults", Severity: lint.Warning, Languages: source.Code, AboutResults: true,
	Summary: "A reader or writer whose defaults changed",
	Doc: "| Since | Change | Severity |\n| --- | --- | --- |\n" +
		"| 3.0 | CSV with `multiLine` no longer detects UTF-16 | note |\n" +
		"| 3.0 | CSV heeds `lineSep`, which it ignored | warning |\n" +
		"| 3.0 | CSV with `header` writes it for no rows too, where the file was empty | note |\n" +
		"| 3.0 | A malformed CSV or JSON row keeps the fields that parse, where all were null | " +
		"note; a warning if null rows are then dropped |\n" +
		"| 3.0 | Avro matches the fields of `avroSchema` by name, not by position, when it writes | note |\n" +
		"| 3.3 | Without a pattern, CSV and JSON read `2020-01` as a date; JSON reads `+INF` as a number | note |\n" +
		"| 3.1 | A `path` option beside a path argument throws | error |\n" +
		"| 3.3 | CSV writes null as nothing, where it wrote `\"\"`. A row of one null column is lost | note; a warning for one column |\n" +
		"| 3.4 | `inferSchema` makes dates of what were timestamps, and timestamps of `2020-01` and `12:30:00` | " +
		"warning; a note in code that neither saves nor names a date |\n" +
		"| 4.0 | CSV and JSON refuse an `encoding` such as `windows-1252`, `GBK` or the alias `utf8` | error |\n" +
		"| 4.0 | ORC is compressed with zstd, which Spark 2 cannot read | note |",
	Words: lint.Words(
		"csv lineSep", "csv encoding", "csv charset", "json encoding", "json charset",
		"csv inferSchema", "csv multiLine", "csv .schema(", "json .schema(", "csv schema=", "json schema=", ".write csv", ".write orc",
		".write avroSchema", `option("path"`, "option('path'", `options "path"`, "options(path",
	),
	Run: func(p *lint.Pass) {
		for _, s := range sourceCalls(p, "DataFrameReader", "load "+fileFormats) {
			checkReader(p, s)
		}
		for _, s := range sourceCalls(p, "DataFrameWriter", "save "+fileFormats) {
			checkWriter(p, s)
		}
	},
}

func checkReader(p *lint.Pass, s sourceCall) {
	checkTwoPaths(p, s)
	checkLineSeparator(p, s)
	checkEncoding(p, s)
	if s.format == "csv" && s.isOn(p, "inferschema") && s.options["schema"] == nil && p.Changes(spark.V(3, 4)) {
		reportCall(p, s.call, lint.Finding{
			Severity: severityOfInference(p), Span: s.options["inferschema"].Span,
			Message: "since Spark 3.4, inferSchema gives other types to CSV columns that look like dates or times",
			Remedy:  "Give the schema, if the file has such columns.",
		})
	}
	if s.hasSchemaForText() && p.Changes(spark.V(3, 3)) {
		checkLooserParsing(p, s)
	}
	if !p.Changes(spark.V(3, 0)) {
		return
	}
	if s.format == "csv" && s.isOn(p, "multiline") && s.options["encoding"] == nil && s.options["charset"] == nil {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Note, Message: "since Spark 3.0, CSV with multiLine is read as UTF-8 whatever its BOM says",
			Remedy: "Set the encoding option for other files.",
		})
	}
	isPermissive := s.options["mode"] == nil || isString(p, s.options["mode"], "permissive")
	if s.hasSchemaForText() && isPermissive {
		f := lint.Finding{
			Severity: lint.Note, Message: "since Spark 3.0, a malformed row keeps the fields that parse, where all were null",
			Remedy: "If rows can be malformed, set the mode option or test the column of corrupt records.",
		}
		if slices.ContainsFunc(callsAfter(p, s.call), func(call *syntax.Node) bool { return testsForNull(p, call) }) {
			f.Severity, f.Message = lint.Warning, f.Message+", and so passes the test for null that follows"
		}
		reportCall(p, s.call, f)
	}
}

func (s sourceCall) hasSchemaForText() bool {
	return (s.format == "csv" || s.format == "json") && s.options["schema"] != nil
}

// testsForNull finds dropna, na.drop, and the filters that ask for null in any field but that of corrupt records.
// A filter whose null rows are only counted or shown drops nothing.
func testsForNull(p *lint.Pass, call *syntax.Node) bool {
	switch method := call.Target; {
	case method.Name == "dropna", method.Name == "drop" && method.Target.Callee().Name == "na":
		return true
	case syntax.IsOneOf(method.Name, "filter where") && len(call.Args) == 1:
		condition := strings.ToLower(p.File.Source(call.Args[0]))
		onlyLooks := hasAny(condition, "isnull", "is null") && isChainedTo(call, "count show")
		return hasAny(condition, "isnotnull", "isnull", "is not null", "is null") && !hasAny(condition, "corrupt") && !onlyLooks
	}
	return false
}

// checkLooserParsing is for a schema that is in view and has such fields.
func checkLooserParsing(p *lint.Pass, s sourceCall) {
	written := p.File.ConstantOf(s.options["schema"])
	schema := strings.ToLower(written.File().Source(written))
	hasDates := hasAny(schema, " date", "datetype") && s.options["dateformat"] == nil
	hasTimes := hasAny(schema, " timestamp", "timestamptype") && s.options["timestampformat"] == nil
	hasFloats := s.format == "json" && hasAny(schema, " double", " float", "doubletype", "floattype")
	if hasDates || hasTimes || hasFloats {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Note, Span: s.options["schema"].Span,
			Message: "since Spark 3.3, text such as 2020-01 or +INF is read as a value, where it was null",
			Remedy:  "Give dateFormat and timestampFormat if the file may hold such text.",
		})
	}
}

// hasOneColumn reports whether what is written comes straight from a select of one column.
func hasOneColumn(p *lint.Pass, write *syntax.Node) bool {
	link := write
	for link.Callee().Is(syntax.Select) && !syntax.IsOneOf(link.Callee().Name, "select selectExpr withColumn join toDF agg") {
		link = p.File.ValueOf(link.Callee().Target)
	}
	if !link.Is(syntax.Call) || !syntax.IsOneOf(link.Target.Name, "select selectExpr") || len(link.Args) != 1 {
		return false
	}
	only := p.File.ValueOf(link.Args[0])
	return (only.Is(syntax.String) || p.File.TypeOf(only).Is("Column")) && !hasAny(p.File.Source(only), "*", "concat_ws", "to_json")
}

// keepsOrUsesDates matches what saves a frame with its types, and what has to do with dates.
var keepsOrUsesDates = lazy.Regexp(`\.write(?:Stream)?(?:\(\)|[^\w(])|\.writeTo|saveAs|insertInto|` +
	`(?:^|[^a-zA-Z-])(?i:date(?:s|add|diff|time)?|time(?:stamp)?|dt)(?:[^a-z]|$)|Date|Time|\d{4}-\d\d`)

func severityOfInference(p *lint.Pass) lint.Severity {
	if keepsOrUsesDates().Match(p.Text) {
		return lint.Warning
	}
	return lint.Note
}

func checkEncoding(p *lint.Pass, s sourceCall) {
	const known = "us-ascii iso-8859-1 utf-8 utf-16 utf-16be utf-16le utf-32"
	option := cmp.Or(s.options["encoding"], s.options["charset"])
	name, _, isWritten := p.File.PlainString(option)
	if isWritten && syntax.IsOneOf(s.format, "csv json") && !syntax.IsOneOf(strings.ToLower(name), known) && p.Breaks(spark.V(4, 0)) {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Error, Span: option.Span, Message: "since Spark 4.0, CSV and JSON refuse this encoding",
			Remedy: "They know only US-ASCII, ISO-8859-1, UTF-8, UTF-16 and UTF-32, by those names.", Setting: "spark.sql.legacy.javaCharsets=true",
		})
	}
}

func checkLineSeparator(p *lint.Pass, s sourceCall) {
	separator := p.File.ValueOf(s.options["linesep"])
	if s.format == "csv" && separator != nil && strings.Trim(p.File.Source(separator), `"'`) != `\n` && p.Changes(spark.V(3, 0)) {
		reportCall(p, s.call, lint.Finding{
			Span: s.options["linesep"].Span, Message: "since Spark 3.0, CSV heeds lineSep, which it ignored",
			Remedy: "Remove it to keep the old lines.",
		})
	}
}

func checkWriter(p *lint.Pass, s sourceCall) {
	checkTwoPaths(p, s)
	checkLineSeparator(p, s)
	checkEncoding(p, s)
	if s.format == "csv" && s.isOn(p, "header") && p.Changes(spark.V(3, 0)) {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Note, Span: s.options["header"].Span, Message: "since Spark 3.0, CSV writes its header for no rows too",
			Remedy: "Check what tells by the file's size whether there are rows.",
		})
	}
	if s.format == "csv" && s.options["nullvalue"] == nil && p.Changes(spark.V(3, 3)) {
		f := lint.Finding{
			Severity: lint.Note, Message: `since Spark 3.3, CSV writes null as nothing, where it wrote ""`,
			Remedy: "Check the programs that read the file.", Setting: "spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv=true",
		}
		if hasOneColumn(p, s.call) {
			f.Severity, f.Message = lint.Warning, `since Spark 3.3, CSV leaves out a row whose one column is null, where it wrote ""`
			f.Remedy = "Set the option nullValue."
		}
		reportCall(p, s.call, f)
	}
	if schema := s.options["avroschema"]; schema != nil && p.Changes(spark.V(3, 0)) {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Note, Span: schema.Span, Message: "since Spark 3.0, columns go to the fields of avroSchema by name, not by position",
			Remedy: "Give the columns the fields' names.",
		})
	}
	if s.format == "orc" && s.options["compression"] == nil && s.options["orc.compress"] == nil && p.Changes(spark.V(4, 0)) {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Note, Message: "since Spark 4.0, ORC is compressed with zstd, which older readers lack",
			Remedy: "Set the compression option to snappy while they remain.", Setting: "spark.sql.orc.compression.codec=snappy",
		})
	}
}

func checkTwoPaths(p *lint.Pass, s sourceCall) {
	option := s.options["path"]
	isArgument := slices.ContainsFunc(s.call.Args, func(arg *syntax.Node) bool { return option != nil && arg.Contains(option.Span) })
	if option != nil && !isArgument && s.call.Arg(0, "path") != nil && p.Breaks(spark.V(3, 1)) {
		reportCall(p, s.call, lint.Finding{
			Severity: lint.Error, Message: "a path option beside a path argument throws since Spark 3.1",
			Remedy: "Keep one of them.", Setting: "spark.sql.legacy.pathOptionBehavior.enabled=true",
		})
	}
}
