package syntax

func (l *lowering) python(r raw) *Node {
	switch r.kind() {
	case "attribute":
		return l.member(r, r.field("object"), r.field("attribute"))
	case "call":
		n := l.node(Call, r)
		n.Target = l.lower(r.field("function"))
		if arguments := r.field("arguments"); arguments.kind() == "generator_expression" {
			n.Args = []*Node{l.lower(arguments)}
		} else {
			n.Args = l.each(arguments)
		}
		return n
	case "keyword_argument":
		n := l.named(NamedArg, r, r.field("name"))
		n.Value = l.lower(r.field("value"))
		return n
	case "subscript":
		n := l.node(Index, r)
		parts := l.each(r)
		n.Target, n.Args = parts[0], parts[1:]
		return n
	case "binary_operator", "boolean_operator", "augmented_assignment":
		return l.binary(r, r.field("left"), r.field("right"))
	case "comparison_operator":
		if !r.part(2).present() {
			return l.binary(r, r.part(0), r.part(1))
		}
	case "unary_operator", "not_operator", "list_splat", "dictionary_splat":
		return l.unary(r)
	case "tuple", "list", "expression_list":
		return l.list(r)
	case "string":
		n := l.node(String, r)
		for part := range r.parts() {
			if part.kind() == "interpolation" {
				n.Body = append(n.Body, l.lower(part))
			}
		}
		return n
	case "integer", "float":
		return l.named(Number, r, r)
	case "true", "false", "none":
		return l.named(Constant, r, r)
	case "type":
		return l.lower(r.part(0))
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		return l.group(Block, r)
	}
	return l.pythonDeclaration(r)
}

func (l *lowering) pythonDeclaration(r raw) *Node {
	switch r.kind() {
	case "import_statement", "import_from_statement":
		return l.pythonImports(r)
	case "class_definition":
		n := l.named(Class, r, r.field("name"))
		n.Args, n.Body = l.each(r.field("superclasses")), l.each(r.field("body"))
		return n
	case "function_definition", "lambda":
		n := l.named(Func, r, r.field("name"))
		if r.kind() == "lambda" {
			n.Kind = Lambda
		}
		for parameter := range r.field("parameters").parts() {
			n.Args = append(n.Args, l.pythonParameter(parameter))
		}
		n.Type, n.Value = l.lower(r.field("return_type")), l.lower(r.field("body"))
		return n
	case "assignment":
		left := r.field("left")
		if left.kind() == "identifier" {
			return l.variable(r, left, r.field("type"), r.field("right"), Mutable)
		}
		n := l.wrap(Assign, r, r.field("right"))
		n.Target = l.pythonTarget(left)
		return n
	case "named_expression":
		return l.variable(r, r.field("name"), raw{}, r.field("value"), Mutable)
	case "as_pattern":
		if name := r.field("alias").part(0); name.kind() == "identifier" {
			return l.variable(r, name, raw{}, r.part(0), Mutable)
		}
	case "as_pattern_target":
		return l.pythonTarget(r.part(0))
	case "for_statement", "for_in_clause":
		n := l.node(Other, r)
		for part := range r.parts() {
			if part.role() == "left" {
				n.Body = append(n.Body, l.pythonTarget(part))
			} else {
				n.Body = append(n.Body, l.lower(part))
			}
		}
		return n
	}
	return nil
}

func (l *lowering) pythonParameter(r raw) *Node {
	if r.kind() == "tuple_pattern" { // Python 2 unpacks parameters
		return l.pythonTarget(r)
	}
	name := r
	for name.part(0).present() {
		name = name.part(0)
	}
	return l.variable(r, name, r.field("type"), r.field("value"), Param|Mutable)
}

// pythonTarget lowers what is assigned to: names in it are variables whose values are unknown.
func (l *lowering) pythonTarget(r raw) *Node {
	switch r.kind() {
	case "identifier":
		return l.variable(r, r, raw{}, raw{}, Mutable)
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "tuple", "list":
		n := l.node(List, r)
		for part := range r.parts() {
			n.Args = append(n.Args, l.pythonTarget(part))
		}
		return n
	}
	return l.lower(r)
}

func (l *lowering) pythonImports(r raw) *Node {
	n, module := l.node(Imports, r), r.field("module_name")
	n.Path, n.NameSpan = module.dotted(), module.span()
	for part := range r.parts() {
		if part.kind() == "wildcard_import" {
			n.Body = append(n.Body, l.wildcard(Import, part, n.Path))
		}
		if part.role() != "name" {
			continue
		}
		name := part
		if part.kind() == "aliased_import" {
			name = part.field("name")
		}
		imported := l.imported(part, qualify(n.Path, name.dotted()), name.lastPart(), part.field("alias"))
		if !module.present() && !imported.Has(Aliased) {
			imported.Name, imported.Flags = name.part(0).text(), Module
		}
		n.Body = append(n.Body, imported)
	}
	return n
}
