package syntax

func (l *lowering) java(r raw) *Node {
	switch r.kind() {
	case "field_access", "scoped_type_identifier", "scoped_identifier":
		return l.member(r, r.part(0), r.lastPart())
	case "method_reference":
		if r.part(1).present() {
			return l.member(r, r.part(0), r.lastPart())
		}
	case "generic_type":
		return l.generic(r, r.part(0), r.token("type_arguments"))
	case "integral_type", "floating_point_type", "boolean_type", "void_type":
		return l.named(Ident, r, r)
	case "method_invocation":
		return l.javaCall(r)
	case "object_creation_expression":
		n := l.node(New, r)
		n.Target, n.Args = l.lower(r.field("type")), l.each(r.field("arguments"))
		if body := r.token("class_body"); body.present() {
			n.Value = l.group(Class, body)
			n.Value.Args = []*Node{n.Target}
		}
		return n
	case "assignment_expression", "binary_expression":
		return l.binary(r, r.field("left"), r.field("right"))
	case "unary_expression":
		return l.unary(r)
	case "cast_expression":
		n := l.wrap(Cast, r, r.field("value"))
		n.Type = l.lower(r.field("type"))
		return n
	case "array_access":
		n := l.node(Index, r)
		n.Target, n.Args = l.lower(r.field("array")), []*Node{l.lower(r.field("index"))}
		return n
	case "string_literal":
		return l.node(String, r)
	case "decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal":
		return l.named(Number, r, r)
	case "true", "false", "null_literal":
		return l.named(Constant, r, r)
	case "block", "constructor_body", "for_statement", "catch_clause", "try_with_resources_statement", "switch_block":
		return l.group(Block, r)
	case "enhanced_for_statement":
		n := l.node(Block, r)
		n.Body = []*Node{
			l.variable(r.field("name"), r.field("name"), r.field("type"), raw{}, 0),
			l.lower(r.field("value")), l.lower(r.field("body")),
		}
		return n
	case "lambda_expression":
		return l.javaLambda(r)
	}
	return l.javaDeclaration(r)
}

func (l *lowering) javaDeclaration(r raw) *Node {
	switch r.kind() {
	case "package_declaration":
		return l.wildcard(Package, r, r.lastPart().dotted())
	case "import_declaration":
		n, path := l.node(Imports, r), r.part(0)
		imported := l.imported(path, path.dotted(), path.field("name"), raw{})
		if star := r.token("asterisk"); star.present() {
			imported.Name, imported.NameSpan, imported.End = "*", star.span(), star.span().End
		}
		n.Body = []*Node{imported}
		return n
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration":
		n := l.named(Class, r, r.field("name"))
		n.Args = l.each(r.field("superclass"))
		n.Args = append(n.Args, l.each(r.field("interfaces").part(0))...)
		n.Args = append(n.Args, l.each(r.token("extends_interfaces").part(0))...)
		n.Body = append(l.each(r.token("modifiers")), l.each(r.field("parameters"))...)
		n.Body = append(n.Body, l.each(r.field("body"))...)
		return n
	case "method_declaration", "constructor_declaration":
		n := l.named(Func, r, r.field("name"))
		if r.kind() == "constructor_declaration" {
			n.Name = "<init>"
		}
		n.Args, n.Type, n.Value = l.each(r.field("parameters")), l.lower(r.field("type")), l.lower(r.field("body"))
		n.Body = l.each(r.token("modifiers"))
		if throws := r.token("throws"); throws.present() {
			n.Body = append(n.Body, l.lower(throws))
		}
		return n
	case "formal_parameter":
		return l.variable(r, r.field("name"), r.field("type"), raw{}, Param|Mutable)
	case "catch_formal_parameter":
		return l.variable(r, r.field("name"), r.token("catch_type"), raw{}, Param)
	case "variable_declarator", "resource":
		if r.field("name").present() {
			return l.variable(r, r.field("name"), r.field("type"), r.field("value"), Mutable)
		}
	case "field_declaration", "local_variable_declaration", "constant_declaration":
		n, declaredType := l.node(Other, r), l.lower(r.field("type"))
		for part := range r.parts() {
			if part.role() == "declarator" {
				n.Body = append(n.Body, l.lower(part))
				if declaredType.Dotted() != "var" && !part.field("dimensions").present() {
					n.Body[len(n.Body)-1].Type = declaredType
				}
			}
		}
		return n
	}
	return nil
}

func (l *lowering) javaCall(r raw) *Node {
	n, name := l.node(Call, r), r.field("name")
	if object := r.field("object"); object.present() {
		n.Target = l.member(r, object, name)
		n.Target.End, n.Target.TypeArgs = name.span().End, l.each(r.field("type_arguments"))
	} else {
		n.Target = l.lower(name)
	}
	n.Args = l.each(r.field("arguments"))
	return n
}

func (l *lowering) javaLambda(r raw) *Node {
	n := l.wrap(Lambda, r, r.field("body"))
	switch parameters := r.field("parameters"); parameters.kind() {
	case "formal_parameters":
		n.Args = l.each(parameters)
	case "inferred_parameters":
		for name := range parameters.parts() {
			n.Args = append(n.Args, l.variable(name, name, raw{}, raw{}, Param))
		}
	default:
		n.Args = []*Node{l.variable(parameters, parameters, raw{}, raw{}, Param)}
	}
	return n
}
