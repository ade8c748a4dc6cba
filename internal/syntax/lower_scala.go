package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func (l *lowering) scala(r raw) *Node {
	switch r.kind() {
	case "field_expression", "stable_type_identifier", "stable_identifier", "projected_type":
		return l.member(r, r.part(0), r.lastPart())
	case "postfix_expression":
		n := l.member(r, r.part(0), r.lastPart())
		n.Flags = Infix
		return n
	case "generic_function", "generic_type":
		return l.generic(r, r.part(0), r.field("type_arguments"))
	case "call_expression":
		n := l.node(Call, r)
		n.Target, n.Args = l.lower(r.field("function")), l.scalaArguments(r.field("arguments"))
		return n
	case "instance_expression":
		return l.scalaNew(r)
	case "infix_expression":
		return l.scalaInfix(r)
	case "assignment_expression":
		return l.binary(r, r.field("left"), r.field("right"))
	case "prefix_expression":
		return l.unary(r)
	case "ascription_expression":
		n := l.wrap(Cast, r, r.part(0))
		n.Type = l.lower(r.lastPart())
		return n
	case "tuple_expression", "tuple_type":
		return l.list(r)
	case "wildcard", "operator_identifier":
		return l.named(Ident, r, r)
	case "string":
		return l.node(String, r)
	case "interpolated_string_expression":
		n := l.node(String, r)
		n.Body = l.each(r.lastPart())
		return n
	case "integer_literal", "floating_point_literal":
		return l.named(Number, r, r)
	case "boolean_literal", "null_literal":
		return l.named(Constant, r, r)
	case "block", "indented_block":
		return l.scalaBlock(r)
	case "for_expression":
		return l.group(Block, r)
	case "lambda_expression":
		return l.scalaLambda(r)
	case "case_block":
		n := l.group(Lambda, r)
		n.Flags = Cases
		return n
	case "case_clause":
		return l.scalaBinder(Block, r)
	case "enumerator":
		if r.part(0).kind() != "guard" {
			return l.scalaBinder(Other, r)
		}
	}
	return l.scalaDeclaration(r)
}

func (l *lowering) scalaDeclaration(r raw) *Node {
	switch r.kind() {
	case "package_clause":
		n := l.wildcard(Package, r, r.field("name").dotted())
		n.Body = l.each(r.field("body"))
		return n
	case "import_declaration":
		return l.scalaImports(r)
	case "class_definition", "trait_definition", "object_definition", "package_object":
		return l.scalaClass(r)
	case "type_definition":
		n := l.named(Class, r, r.field("name"))
		if aliased := l.lower(r.field("type")); aliased != nil {
			n.Flags, n.Args = Alias, []*Node{aliased}
		}
		return n
	case "function_definition", "function_declaration":
		n := l.named(Func, r, r.field("name"))
		for part := range r.parts() {
			if part.kind() == "parameters" {
				n.Args = append(n.Args, l.each(part)...)
			}
		}
		n.Type, n.Value = l.lower(r.field("return_type")), l.lower(r.field("body"))
		return n
	case "parameter", "class_parameter", "binding":
		return l.variable(r, r.field("name"), r.field("type"), r.field("default_value"), Param)
	case "val_declaration", "var_declaration":
		return l.variable(r, r.field("name"), r.field("type"), raw{}, Mutable)
	case "val_definition", "var_definition":
		pattern := r.field("pattern")
		if pattern.kind() != "identifier" {
			n := l.wrap(Other, r, r.field("value"))
			n.Body = []*Node{l.scalaPattern(pattern)}
			return n
		}
		n := l.variable(r, pattern, r.field("type"), r.field("value"), 0)
		if r.kind() == "var_definition" {
			n.Flags = Mutable
		}
		return n
	}
	return nil
}

func (l *lowering) scalaClass(r raw) *Node {
	n := l.named(Class, r, r.field("name"))
	if r.token("object").present() {
		n.Flags = Singleton
	}
	for part := range r.parts() {
		switch part.kind() {
		case "class_parameters", "template_body", "annotation":
			n.Body = append(n.Body, l.each(part)...)
		case "extends_clause":
			for parent := range part.parts() {
				if parent.kind() == "arguments" && len(n.Args) == 1 {
					// The superclass is both a supertype and what its constructor's call names.
					call := l.node(New, parent)
					call.Start, call.Target, call.Args, call.Value = n.Args[0].Start, n.Args[0], l.scalaArguments(parent), l.node(Other, parent)
					n.Body = append(n.Body, call)
				} else if parent.kind() == "arguments" {
					n.Body = append(n.Body, l.lower(parent))
				} else {
					n.Args = append(n.Args, l.scalaSupertypes(parent)...)
				}
			}
		case "ERROR":
			n.Body = append(n.Body, l.lower(part))
		}
	}
	if self := r.field("body").token("self_type"); self.part(1).present() {
		n.Args = append(n.Args, l.scalaSupertypes(self.part(1))...)
		n.Body = n.Body[:0:0]
		for part := range r.field("body").parts() {
			if part != self {
				n.Body = append(n.Body, l.lower(part))
			}
		}
	}
	return n
}

func (l *lowering) scalaSupertypes(r raw) []*Node {
	if r.kind() == "compound_type" {
		return l.each(r)
	}
	return []*Node{l.lower(r)}
}

func (l *lowering) scalaNew(r raw) *Node {
	n := l.node(New, r)
	n.Args = l.scalaArguments(r.field("arguments"))
	supertypes := l.scalaSupertypes(r.part(0))
	if body := r.token("template_body"); body.present() {
		n.Value = l.group(Class, body)
		if body == r.part(0) {
			return n
		}
		n.Value.Args = supertypes
	}
	if len(supertypes) > 0 {
		n.Target = supertypes[0]
	}
	return n
}

func (l *lowering) scalaArguments(r raw) []*Node {
	switch r.kind() {
	case "":
		return nil
	case "arguments":
		args := l.each(r)
		for _, arg := range args {
			if arg.Is(Assign) && arg.Target.Is(Ident) {
				arg.Kind, arg.Name, arg.NameSpan, arg.Target = NamedArg, arg.Target.Name, arg.Target.NameSpan, nil
			}
		}
		return args
	}
	return []*Node{l.lower(r)}
}

// scalaBlock reads { x => a; b } as one lambda, where the grammar ends it after a.
func (l *lowering) scalaBlock(r raw) *Node {
	block := l.group(Block, r)
	if len(block.Body) == 0 || block.Body[0].Grammar != "lambda_expression" {
		return block
	}
	lambda := block.Body[0]
	if len(block.Body) > 1 && lambda.Value != nil {
		block.Body[0] = lambda.Value
		block.Start, block.End = lambda.Value.Start, block.Body[len(block.Body)-1].End
		block.Grammar, lambda.Value = "indented_block", block
	}
	lambda.Span, lambda.Grammar = r.span(), r.kind()
	return lambda
}

func (l *lowering) scalaLambda(r raw) *Node {
	n := l.wrap(Lambda, r, r.lastPart())
	if parameters := r.part(0); parameters.kind() == "bindings" {
		n.Args = l.each(parameters)
	} else {
		n.Args = []*Node{l.variable(parameters, parameters, raw{}, raw{}, Param)}
	}
	return n
}

// scalaBinder lowers a clause that starts with a pattern.
func (l *lowering) scalaBinder(kind Kind, r raw) *Node {
	n := l.node(kind, r)
	for part := range r.parts() {
		if len(n.Body) == 0 {
			n.Body = append(n.Body, l.scalaPattern(part))
		} else {
			n.Body = append(n.Body, l.lower(part))
		}
	}
	return n
}

func (l *lowering) scalaPattern(r raw) *Node {
	patterns := func(from int) (nodes []*Node) {
		for part := range r.parts() {
			if from--; from < 0 {
				nodes = append(nodes, l.scalaPattern(part))
			}
		}
		return nodes
	}
	switch r.kind() {
	case "identifier":
		if first, _ := utf8.DecodeRuneInString(r.text()); unicode.IsLower(first) {
			return l.variable(r, r, raw{}, raw{}, 0)
		}
	case "typed_pattern":
		return l.variable(r, r.field("pattern"), r.field("type"), raw{}, 0)
	case "case_class_pattern":
		n := l.node(Call, r)
		n.Target, n.Args = l.lower(r.field("type")), patterns(1)
		return n
	case "tuple_pattern", "capture_pattern", "alternative_pattern", "infix_pattern", "identifiers":
		n := l.node(List, r)
		n.Args = patterns(0)
		return n
	}
	return l.lower(r)
}

func (l *lowering) scalaImports(r raw) *Node {
	n := l.node(Imports, r)
	var path string
	var first, last raw
	finish := func() {
		if last.present() {
			imported := l.imported(last, path, last, raw{})
			imported.Start = first.span().Start
			n.Body = append(n.Body, imported)
		}
		path, first, last = "", raw{}, raw{}
	}
	for token := range r.tokens() {
		switch token.kind() {
		case "identifier", "operator_identifier":
			if !first.present() {
				first = token
			}
			path, last = strings.TrimPrefix(qualify(path, strings.Trim(token.text(), "`")), "_root_."), token
		case "namespace_wildcard":
			imported := l.wildcard(Import, token, path)
			imported.Start = max(first.span().Start, n.Start)
			n.Body, last = append(n.Body, imported), raw{}
		case "namespace_selectors":
			for selector := range token.parts() {
				n.Body = append(n.Body, l.scalaSelector(selector, path))
			}
			last = raw{}
		case ",":
			finish()
		}
	}
	finish()
	return n
}

func (l *lowering) scalaSelector(r raw, prefix string) *Node {
	name := r
	switch r.kind() {
	case "namespace_wildcard":
		return l.wildcard(Import, r, prefix)
	case "arrow_renamed_identifier", "as_renamed_identifier":
		name = r.field("name")
	}
	return l.imported(r, qualify(prefix, name.text()), name, r.field("alias"))
}
