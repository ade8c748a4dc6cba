package code

import (
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// packageFix returns the file's one fix that gives a package, and all below it, another name.
func packageFix(p *lint.Pass, from, to string, worksFrom spark.Version) *lint.Fix {
	return lint.Shared(p, "package "+from, func() *lint.Fix {
		var edits []edit.Edit
		for _, statement := range p.File.All(syntax.Imports) {
			if at := strings.Index(p.File.Source(statement), " "+from+"."); at >= 0 {
				start := statement.Start + at + 1
				edits = append(edits, edit.Replace(edit.Span{Start: start, End: start + len(from)}, to))
			}
		}
		for _, ref := range p.File.Named(from[strings.LastIndexByte(from, '.')+1:]) {
			if ref.Dotted() == from {
				edits = append(edits, edit.Replace(ref.Span, to))
			}
		}
		if edits == nil {
			return nil
		}
		return fixes.From(p, worksFrom, edits...)
	})
}

const (
	javaConversions = "scala.collection.JavaConversions"
	// conversionMethods are those that JavaConverters has too, since Scala 2.12.
	conversionMethods = "asJavaIterator asJavaEnumeration asJavaIterable asJavaCollection bufferAsJavaList mutableSeqAsJavaList " +
		"seqAsJavaList mutableSetAsJavaSet setAsJavaSet mutableMapAsJavaMap asJavaDictionary mapAsJavaMap mapAsJavaConcurrentMap " +
		"asScalaIterator enumerationAsScalaIterator iterableAsScalaIterable collectionAsScalaIterable asScalaBuffer asScalaSet " +
		"mapAsScalaMap mapAsScalaConcurrentMap dictionaryAsScalaMap propertiesAsScalaMap"
)

// javaConversionsFix takes the calls to JavaConverters, and the implicit conversions from where Scala 2.12 put them.
func javaConversionsFix(p *lint.Pass) *lint.Fix {
	var edits, imports []edit.Edit
	converters := func(at *syntax.Node) (name string) {
		name, added := p.File.Spell("scala.collection.JavaConverters", at)
		imports = append(imports, added...)
		return name
	}
	for _, ref := range p.File.Named("JavaConversions") {
		if member := ref.Selected(); member == nil || !syntax.IsOneOf(member.Name, conversionMethods) {
			return nil
		}
		name := converters(ref)
		edits = append(edits, edit.Replace(ref.Span, name))
	}
	for _, ref := range p.File.Named(strings.Fields(conversionMethods)...) {
		if declaration := p.File.DeclarationOf(ref); ref.Is(syntax.Ident) && (declaration == nil || declaration.Is(syntax.Import)) {
			name := converters(ref)
			edits = append(edits, edit.Insert(ref.Start, name+"."))
		}
	}
	for _, statement := range p.File.All(syntax.Imports) {
		replaced, isKnown := conversionsImport(p, statement)
		if !isKnown {
			return nil
		}
		// The new import may be meant for the end of this one's line, and then takes its place.
		if len(imports) > 0 && len(replaced) == 1 && replaced[0].Start < imports[0].Start && imports[0].Start < replaced[0].End {
			replaced, imports = []edit.Edit{edit.Replace(statement.Span, strings.TrimSpace(imports[0].Text))}, nil
		}
		edits = append(edits, replaced...)
	}
	return fixes.From(p, spark.V(3, 0), append(edits, imports...)...)
}

// conversionsImport rewrites a statement that imports JavaConversions or its members, and passes over any other.
func conversionsImport(p *lint.Pass, statement *syntax.Node) (edits []edit.Edit, isKnown bool) {
	var members []string
	for _, imported := range statement.Body {
		switch path := "scala." + strings.TrimPrefix(imported.Path, "scala."); {
		case !strings.HasPrefix(path, javaConversions):
		case imported.Has(syntax.Aliased):
			return nil, false
		case path == javaConversions && imported.Name != "*":
			edits = append(edits, p.File.RemoveImport(imported))
		default:
			members = append(members, imported.Name)
		}
	}
	toScala := func(name string) bool { return strings.Contains(name, "sScala") }
	toJava := func(name string) bool { return strings.Contains(name, "sJava") }
	switch direction := ""; {
	case len(members) == 0:
		return edits, true
	case len(members) != len(statement.Body):
		return nil, false
	case p.Language == source.Java:
		return []edit.Edit{p.File.RemoveImport(statement.Body[0])}, true
	default:
		if !slices.Contains(members, "*") && !slices.ContainsFunc(members, toJava) {
			direction = "ToScala"
		} else if !slices.Contains(members, "*") && !slices.ContainsFunc(members, toScala) {
			direction = "ToJava"
		}
		return []edit.Edit{edit.Replace(statement.Span, "import scala.collection.convert.ImplicitConversions"+direction+"._")}, true
	}
}

// connectorImportFix takes out the wildcard import that gave readers and writers a method for Databricks' Avro, CSV or XML.
func connectorImportFix(p *lint.Pass, imported *syntax.Node) *lint.Fix {
	format := imported.Path[strings.LastIndexByte(imported.Path, '.')+1:]
	const ownNames = "SchemaConverters XmlInputFormat XmlReader XmlOptions CsvParser csvFile tsvFile saveAsCsvFile xmlFile saveAsXmlFile " +
		"from_xml_string schema_of_xml schema_of_xml_df schema_of_xml_array DefaultSource"
	if imported.Name != "*" || p.Language != source.Scala || imported.Path != "com.databricks.spark."+format {
		return nil
	}
	isUndeclared := func(ref *syntax.Node) bool { return p.File.DeclarationOf(ref) == nil }
	if slices.ContainsFunc(p.File.Named(strings.Fields(ownNames)...), isUndeclared) {
		return nil
	}
	edits, worksFrom := []edit.Edit{p.File.RemoveImport(imported)}, spark.V(2, 4)
	if format == "xml" {
		worksFrom = spark.V(4, 0)
	}
	for _, ref := range p.File.Named("avro") {
		owner := p.File.TypeOf(ref.Target)
		switch {
		case format != "avro" || ref.CallOf() == nil:
		case ref.Has(syntax.Infix):
			return nil
		case owner.Is("DataFrameReader") || hasCall(ref.Target, "read") && !hasCall(ref.Target, "write"):
			edits = append(edits, edit.Replace(ref.NameSpan, `format("avro").load`))
		case owner.Is("DataFrameWriter") || hasCall(ref.Target, "write"):
			edits = append(edits, edit.Replace(ref.NameSpan, `format("avro").save`))
		default:
			return nil
		}
	}
	return fixes.From(p, worksFrom, edits...)
}
