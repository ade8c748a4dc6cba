package code

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/search"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

var changedSupertype = &lint.Rule{
	ID: "changed-supertype", Severity: lint.Error, Languages: source.JVM,
	Summary: "A class whose supertype now demands or forbids a method",
	Doc: "A class must define the abstract methods that one of Spark's types has gained, such as `withNewChildInternal` of a custom " +
		"expression since Spark 3.2, and cannot extend a type that is now sealed or final. " +
		"The fix defines `withNewChildInternal` and its kin in a case class whose children are its parameters. " +
		"The finding is a warning if the class also has a supertype from another library, which may define the method. " +
		"In Scala 2.13, and so on Spark 4, the `main` of `App` is final, " +
		"and a collection or `Numeric` of your own needs other methods.",
	Words: func(m spark.Migration, _ source.Language) []string {
		words := []string{"catalyst sql.catalyst extends", "execution sql.execution extends"} // perhaps through a trait of the project
		if m.Breaks(scala213) {
			words = append(words, "App override main", "Traversable foreach", "Growable", "Shrinkable", "Numeric fromInt",
				"Map iterator get def", "Set iterator contains def", "Builder result clear def")
		}
		return words
	},
	AlsoWants: extendsChangedType,
	Run: func(p *lint.Pass) {
		for _, class := range p.File.All(syntax.Class) {
			if len(class.Args) > 0 && !class.Has(syntax.Alias) {
				checkDemands(p, class)
			}
			if p.Breaks(scala213) && p.Language == source.Scala {
				checkAppMain(p, class)
				checkOwnCollection(p, class)
			}
		}
	},
}

func extendsChangedType(text []byte) bool {
	for _, keyword := range []string{"extends ", "implements ", " with "} {
		for at := range search.All(text, keyword) {
			if spark.DemandingTypes()[string(wordAt(text, at+len(keyword)))] {
				return search.Has(text, "apache.spark")
			}
		}
	}
	return false
}

func checkDemands(p *lint.Pass, class *syntax.Node) {
	supertypes := p.File.SupertypesOf(class)
	mayInherit := slices.ContainsFunc(supertypes, func(t syntax.Type) bool {
		return !t.IsSpark() && !strings.HasPrefix(t.Name, "scala.") && !strings.HasPrefix(t.Name, "java.")
	})
	var missing []string
	var first spark.Break
	for _, supertype := range supertypes {
		for _, broken := range spark.BreaksOf(supertype.Name, audienceIn(p), p.To) {
			method, isDemand := strings.CutPrefix(broken.Form, "implement=")
			switch {
			case broken.Form == "extends":
				p.Report(lint.Finding{
					Span: classMark(class).NameSpan, Remedy: "Use one of its subclasses.",
					Message: fmt.Sprintf("%s cannot be extended since Spark %s", broken.Name, broken.Since),
				})
			case isDemand && !isAbstract(p, class) && !slices.Contains(missing, method) && !defines(p, class, supertypes, method):
				if missing = append(missing, method); len(missing) == 1 || first.Since.AtLeast(broken.Since) {
					first = broken
				}
			}
		}
	}
	if len(missing) == 0 {
		return
	}
	fix := newChildrenFix(p, class, supertypes, missing)
	const most = 6
	if len(missing) > most {
		missing = append(missing[:most], "others")
	}
	f := lint.Finding{
		Span:    classMark(class).NameSpan,
		Message: fmt.Sprintf("%s has more abstract methods since Spark %s", first.Name[strings.LastIndexByte(first.Name, '.')+1:], first.Since),
		Remedy:  "Define " + strings.Join(missing, ", ") + ".",
		Fix:     fix,
	}
	if slices.Contains(missing, "withNewChildrenInternal") {
		f.Remedy += " A node without children can extend a Leaf trait instead."
	}
	p.Report(guessedIf(mayInherit, f))
}

// classMark returns the node that names a class, which for an anonymous one is its supertype.
func classMark(class *syntax.Node) *syntax.Node {
	if class.Name == "" {
		return class.Args[0]
	}
	return class
}

func isAbstract(p *lint.Pass, class *syntax.Node) bool {
	if class.Name == "" || class.Form == form.TypeDefinition {
		return class.Name != ""
	}
	header := strings.Fields(string(p.Text[class.Start:max(class.Start, class.NameSpan.Start)]))
	return slices.ContainsFunc(header, func(word string) bool { return syntax.IsOneOf(word, "abstract trait interface") })
}

func defines(p *lint.Pass, class *syntax.Node, supertypes []syntax.Type, method string) bool {
	return p.File.HasMember(class, method) ||
		slices.ContainsFunc(supertypes, func(t syntax.Type) bool { return spark.Defines(t.Name, method) })
}

func checkAppMain(p *lint.Pass, class *syntax.Node) {
	for _, method := range class.Body {
		if !method.Is(syntax.Func) || method.Name != "main" || !isMarkedOverride(p, method) {
			continue
		}
		if slices.ContainsFunc(p.File.SupertypesOf(class), func(t syntax.Type) bool { return t.Name == "scala.App" }) {
			p.Report(lint.Finding{
				Span: method.NameSpan, Message: "App's main cannot be overridden in Scala 2.13",
				Remedy: "Drop App and override. The object's other statements then run when it is first used.",
				Fix:    dropApp(p, class, method),
			})
		}
	}
}

// checkOwnCollection knows the methods that Scala 2.13 demands of the library's most extended traits.
func checkOwnCollection(p *lint.Pass, class *syntax.Node) {
	for _, written := range class.Args {
		name := strings.TrimPrefix(cmp.Or(p.File.TypeOf(written).Name, written.Dotted()), "scala.")
		demanded := map[string]string{
			"Traversable": "iterator", "Numeric": "parseString", "Map": "removed updated", "Set": "incl excl",
			"collection.mutable.Map": "addOne subtractOne", "collection.mutable.Set": "addOne subtractOne", "collection.mutable.Builder": "addOne",
			"collection.generic.Growable": "addOne", "collection.generic.Shrinkable": "subtractOne",
		}[strings.TrimPrefix(name, "collection.immutable.")]
		missing := slices.DeleteFunc(strings.Fields(demanded), func(method string) bool { return p.File.HasMember(class, method) })
		if len(missing) > 0 && !isAbstract(p, class) && p.File.TypeOf(written).Class == nil {
			mayBeAnother := p.File.MayImportAnything(written) || hasImport(p, func(path string) bool { return path == "java.util" })
			p.Report(guessedIf(len(class.Args) > 1 || mayBeAnother, lint.Finding{
				Span: classMark(class).NameSpan, Message: name + " has other abstract methods in Scala 2.13",
				Remedy: "Define " + strings.Join(missing, ", ") + ".",
			}))
		}
	}
}

// dropApp is safe for an object that has nothing with an effect that App kept from running.
func dropApp(p *lint.Pass, object, main *syntax.Node) *lint.Fix {
	hasState := slices.ContainsFunc(object.Body, func(member *syntax.Node) bool {
		if member.Is(syntax.Var) && member.Value != nil {
			isLogger := syntax.IsOneOf(member.Value.Callee().Name, "getLogger getLog")
			return !isLogger && !p.File.IsDeferred(member) // even a constant was null or 0
		}
		return !member.Is(syntax.Func) && !member.Is(syntax.Imports) && !member.Is(syntax.Class)
	})
	usesApp := slices.ContainsFunc(p.File.Named("super", "args", "executionStart"), func(ref *syntax.Node) bool {
		return ref.Is(syntax.Ident) && object.Contains(ref.Span) && p.File.DeclarationOf(ref) == nil
	})
	if usesApp || len(object.Args) != 1 || object.Args[0].Name != "App" || !strings.HasPrefix(p.File.Source(main), "override ") {
		return nil
	}
	fix := fixes.Portable(edit.Delete(edit.Span{Start: object.NameSpan.End, End: object.Args[0].End}),
		edit.Delete(edit.Span{Start: main.Start, End: main.Start + len("override ")}))
	fix.Safe = !hasState
	return fix
}

func isMarkedOverride(p *lint.Pass, method *syntax.Node) bool {
	header := strings.Fields(string(p.Text[method.Start:method.NameSpan.Start]))
	return slices.Contains(header, "override") || slices.Contains(header, "@Override")
}
