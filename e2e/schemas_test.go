package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"sparklift/internal/config"
	"sparklift/internal/fleet"
	"sparklift/internal/testenv"
)

type schema = map[string]any

// ownSchemas is for the types that decode themselves.
var ownSchemas = map[reflect.Type]func() schema{
	reflect.TypeFor[config.Version]():  func() schema { return schema{"type": []string{"string", "number"}} },
	reflect.TypeFor[config.Duration](): func() schema { return schema{"type": "string", "pattern": `^([0-9.]+(ns|us|µs|ms|s|m|h))+$`} },
	reflect.TypeFor[config.Count]():    func() schema { return schema{"type": "integer", "minimum": 1} },
	reflect.TypeFor[config.Factor]():   func() schema { return schema{"type": "number", "minimum": 1} },
	reflect.TypeFor[config.Mode](): func() schema {
		return schema{"enum": []config.Mode{config.ModeOld, config.ModeShadow, config.ModeAuto, config.ModeNew}}
	},
	reflect.TypeFor[config.DeployMode](): func() schema { return schema{"enum": []string{"client", "cluster"}} },
	reflect.TypeFor[config.Settings](): func() schema {
		return schema{"type": "object", "additionalProperties": schema{"type": []string{"string", "number", "boolean", "object"}}}
	},
}

// schemaOf describes each key in the words of the manual's page.
func schemaOf(t reflect.Type, page, table string) schema {
	if own := ownSchemas[t]; own != nil {
		return own()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), page, table)
	case reflect.Slice:
		return schema{"type": "array", "items": schemaOf(t.Elem(), page, table)}
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOf(t.Elem(), page, table)}
	case reflect.Struct:
		properties := map[string]schema{}
		for _, field := range reflect.VisibleFields(t) {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				properties[key] = schemaOf(field.Type, page, key)
				if meaning := meaningOf(page, table, key); meaning != "" && properties[key]["properties"] == nil {
					properties[key]["description"] = meaning
				}
			}
		}
		return schema{"type": "object", "properties": properties, "additionalProperties": false}
	}
	names := map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number"}
	return schema{"type": names[t.Kind()]}
}

// meaningOf finds a key's row in the page's tables. A row that names the key's own table comes first.
func meaningOf(page, table, key string) (meaning string) {
	if table == "jobs" {
		table = "submit"
	}
	link, column := regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`), -1
	for line := range strings.Lines(page) {
		cells := strings.Split(line, "|")
		if before, _, isHeading := strings.Cut(line, "| Meaning |"); isHeading {
			column = strings.Count(before, "|") + 1
		}
		if column < 0 || len(cells) <= column {
			continue
		}
		if strings.Contains(cells[1], table+"] "+key+"`") || strings.Contains(cells[1], table+"]] "+key+"`") {
			return link.ReplaceAllString(strings.TrimSpace(cells[column]), "$1")
		}
		if meaning == "" && strings.Contains(cells[1], "`"+key+"`") {
			meaning = link.ReplaceAllString(strings.TrimSpace(cells[column]), "$1")
		}
	}
	return meaning
}

// The schemas in docs are written with UPDATE=1.
func TestSchemasFollowTheCode(t *testing.T) {
	docs := filepath.Join(testenv.Root(), "docs")
	for name, c := range map[string]struct {
		file       reflect.Type
		page       string
		good, slip string
	}{
		"sparklift": {
			reflect.TypeFor[config.Config](), "configuration.md",
			"to = 4.1\n[spark.new]\nconf.spark.a = 1\n[jobs.'a*']\nmode = 'auto'\ntimeout = '1h30m'\n", "promote_afer = 2\n",
		},
		"fleet": {reflect.TypeFor[fleet.File](), "fleet.md", "to = '3.5'\n[hosts.a]\nkind = 'gitlab'\n[[repos]]\nurl = 'a'\n", "timeout = 5\n"},
	} {
		page, _ := os.ReadFile(filepath.Join(docs, c.page))
		generated := schemaOf(c.file, string(page), "")
		generated["$schema"], generated["title"] = "http://json-schema.org/draft-07/schema#", name+".toml"
		want, _ := json.MarshalIndent(generated, "", "  ")
		testenv.RequireCurrent(t, "docs/"+name+".schema.json", want)
		for text, isValid := range map[string]bool{c.good: true, c.good + c.slip: false} {
			if err := validateTOML(t, name, text); (err == nil) != isValid {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
}

func validateTOML(t *testing.T, schema, text string) error {
	compiled, err := jsonschema.NewCompiler().Compile(filepath.Join(testenv.Root(), "docs", schema+".schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	var decoded any
	if _, err := toml.Decode(text, &decoded); err != nil {
		return err
	}
	asJSON, _ := json.Marshal(decoded)
	_ = json.Unmarshal(asJSON, &decoded)
	return compiled.Validate(decoded)
}
