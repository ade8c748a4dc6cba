package data

import (
	"encoding/json"
	"fmt"
	"strings"
)

// ParseSparkType reads a type in the JSON form that Spark gives for a schema and stores in Parquet files.
func ParseSparkType(text []byte) (Type, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return Type{}, fmt.Errorf("cannot read Spark's schema: %w", err)
	}
	return sparkType(tree), nil
}

func sparkType(tree any) Type {
	if name, isName := tree.(string); isName {
		return sparkScalar(name)
	}
	node, _ := tree.(map[string]any)
	switch node["type"] {
	case "array":
		return ListOf(sparkType(node["elementType"]))
	case "map":
		return MapOf(sparkType(node["keyType"]), sparkType(node["valueType"]))
	case "udt":
		return sparkType(node["sqlType"])
	case "struct":
		t := Type{Kind: Struct}
		fields, _ := node["fields"].([]any)
		for _, field := range fields {
			field, _ := field.(map[string]any)
			name, _ := field["name"].(string)
			t.Fields = append(t.Fields, Field{name, sparkType(field["type"])})
		}
		return t
	}
	return Scalar(fmt.Sprint(node["type"]))
}

func sparkScalar(name string) Type {
	var precision, scale int
	switch base, _, _ := strings.Cut(strings.Replace(name, " collate ", "(", 1), "("); base {
	case "decimal":
		if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale); err == nil && scale >= 0 {
			return DecimalOf(precision, scale)
		}
	case "string", "char", "varchar":
		name = "string"
	case "byte":
		name = "tinyint"
	case "short":
		name = "smallint"
	case "integer":
		name = "int"
	case "long":
		name = "bigint"
	case "null":
		name = "void"
	}
	return Scalar(name)
}
