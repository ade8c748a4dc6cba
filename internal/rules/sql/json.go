package sqlrules

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/syntax/sql"
)

// The mode keeps Spark from pruning the other fields, and with them the check.
const soundRecord = "IF(from_json(?1, ?2, map('mode', 'PERMISSIVE'))._corrupt_record IS NULL, ?0, NULL)"

var charType = lazy.Regexp(`(?i)\b(var)?char\s*\(\s*\d+\s*\)`)

var jsonRecord = rule{
	id: "from-json-record", severity: lint.Note, since: "3.0", code: "from_json",
	summary: "from_json gives a struct of NULLs, not NULL, for a bad record",
	doc: "A record that is malformed, or has one field of the wrong type, was NULL as a whole; now the fields that could be read are kept. " +
		"Six digits of a timestamp's fraction are no longer added as milliseconds. It is a warning where the result is tested for NULL.",
	run: func(p *pass) {
		for _, call := range p.Calls("from_json") {
			schema, literal := call.Arg(1).Text()
			lower := strings.ToLower(strings.TrimSpace(schema))
			isOnlyCheck := wrapped(call, soundRecord) && strings.Contains(lower, "_corrupt_record")
			if strings.Contains(lower, "timestamp") && !isOnlyCheck {
				p.report(finding{
					at: call, setting: "legacy.timeParserPolicy",
					message: "from_json parses timestamps strictly, and their fractions rightly,",
				})
			}
			input, known := call.Arg(0).Text()
			isCollection := strings.HasPrefix(lower, "array<") || strings.HasPrefix(lower, "map<")
			hasStringValue := strings.Contains(input, `:"`) || strings.Contains(input, `: "`) // which its field's type may refuse
			isSound := known && json.Valid([]byte(input)) && !hasStringValue
			if wrapped(call, soundRecord) || isCollection || isSound {
				continue
			}
			f := finding{
				at: call, severity: noteUnless(call.User().Is(sql.Is) || known && !json.Valid([]byte(input)), lint.Warning),
				message: "from_json gives a struct of NULLs, not NULL, for a bad record",
			}
			isPlainDDL := literal && !charType().MatchString(schema) && !strings.ContainsAny(schema, "{?")
			if isPlainDDL && len(call.Args) == 2 && !strings.Contains(lower, "_corrupt_record") {
				marked := schema + ", _corrupt_record STRING"
				if strings.HasPrefix(lower, "struct<") {
					marked = strings.TrimSuffix(strings.TrimSpace(schema), ">") + ", _corrupt_record: STRING>"
				}
				f.fix = p.rewrite(call, strings.Replace(soundRecord, "?2", sql.Quote(marked, '\''), 1), call.Arg(0)).
					assuming("no record is a JSON array, and only string fields hold empty strings")
			}
			p.report(f)
		}
	},
}

var charInSchema = rule{
	id: "char-in-schema", severity: lint.Error, since: "3.1", setting: "legacy.charVarcharAsString",
	code:    "from_json char,from_json varchar," + frameSchemaWords,
	summary: "CHAR and VARCHAR are refused in the schema of from_json, a reader or createDataFrame",
	doc:     "They meant `STRING`, which the fix writes for `from_json`.",
	run: func(p *pass) {
		if p.Code != nil {
			checkFrameSchemas(p)
		}
		for _, call := range p.Calls("from_json") {
			if schema, ok := call.Arg(1).Text(); ok && charType().MatchString(schema) {
				p.report(finding{
					at:      call,
					message: "CHAR or VARCHAR in a schema is refused",
					remedy:  "Write STRING.",
					fix:     p.setString(call.Arg(1), charType().ReplaceAllString(schema, "STRING")),
				})
			}
		}
	},
}

var jsonSchemaText = rule{
	id: "schema-of-json-text", severity: lint.Warning, since: "3.1", code: "schema_of_json",
	summary: "schema_of_json writes its result differently",
	doc: "`struct<a:bigint>` became `STRUCT<a: BIGINT>`. Passing it to `from_json` works as before. For a literal, the fix writes the " +
		"old text.",
	run: func(p *pass) {
		for _, call := range p.Calls("schema_of_json") {
			if call.User().Is(sql.Call, "from_json") {
				continue
			}
			f := finding{at: call, message: "schema_of_json writes STRUCT<a: BIGINT>, not struct<a:bigint>,"}
			var value any
			text, _ := call.Arg(0).Text()
			decoder := json.NewDecoder(strings.NewReader(text))
			if decoder.UseNumber(); len(call.Args) == 1 && decoder.Decode(&value) == nil {
				if schema := spark2Schema(value); !strings.Contains(schema, "?") {
					f.fix = p.rewrite(call, sql.Quote(schema, '\''))
				}
			}
			p.report(f)
		}
	},
}

// spark2Schema writes a question mark where types would have to be merged.
func spark2Schema(value any) string {
	switch value := value.(type) {
	case string:
		if value != "" {
			return "string"
		}
	case bool:
		return "boolean"
	case json.Number:
		if _, err := value.Int64(); err == nil {
			return "bigint"
		} else if strings.ContainsAny(string(value), ".eE") {
			return "double"
		}
	case []any:
		var elements []string
		for _, element := range value {
			elements = append(elements, spark2Schema(element))
		}
		if elements = slices.Compact(elements); len(elements) == 1 {
			return "array<" + elements[0] + ">"
		}
	case map[string]any:
		var fields []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, key+":"+spark2Schema(value[key]))
		}
		if len(fields) > 0 { // Spark leaves an empty struct out
			return "struct<" + strings.Join(fields, ",") + ">"
		}
	}
	return "?"
}
