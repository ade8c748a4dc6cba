package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax/form"
)

// member is a row of the index, with the type variables of its class bound.
type member struct {
	*spark.Symbol
	bound bindings
}

// implicitViews are the conversions through which Scala adds members to Spark's types.
var implicitViews = map[string][]string{
	"org.apache.spark.rdd.RDD": {
		"org.apache.spark.rdd.PairRDDFunctions", "org.apache.spark.rdd.OrderedRDDFunctions", "org.apache.spark.rdd.AsyncRDDActions",
	},
	"org.apache.spark.streaming.dstream.DStream": {"org.apache.spark.streaming.dstream.PairDStreamFunctions"},
}

// membersOf returns the nearest overloads of a Spark type's member that can take the call's arguments, if there is a call.
func membersOf(owner Type, name string, call *Node) (found []member) {
	if !owner.IsSpark() || !mayHave(owner, name) {
		return nil
	}
	var fallback []member
	for queue, i := []Type{owner}, 0; i < len(queue); i++ {
		t := queue[i]
		supertypes, variables := spark.Supertypes(t.Name)
		if t.Static {
			variables = nil // an object's methods have their own
		}
		bound := append(make(bindings, 0, 1+len(variables)), binding{"this", owner.instance()})
		for j, variable := range variables {
			bound = append(bound, binding{variable, t.unsettledArg(j)})
		}
		symbols := spark.LookupKind(t.memberName(name), spark.KindMember)
		for j := range symbols {
			symbol := &symbols[j]
			if call == nil || takes(symbol, len(call.Args)) {
				found = append(found, member{symbol, bound})
			} else {
				fallback = append(fallback, member{symbol, bound})
			}
		}
		isObject := owner.Static && !strings.HasPrefix(owner.Name, "pyspark.")
		if len(found) > 0 || isObject { // the index lists an object's inherited members with its own
			break
		}
		for _, supertype := range supertypes {
			if next := parseType(supertype, bound); !slices.ContainsFunc(queue, func(seen Type) bool { return seen.Name == next.Name }) {
				queue = append(queue, next)
			}
		}
		for _, view := range implicitViews[t.Name] {
			if mayHave(Type{Name: view}, name) {
				queue = append(queue, Type{Name: view, Args: t.Arg(0).Args})
			}
		}
	}
	if len(found) == 0 {
		return fallback
	}
	return found
}

// mayHave spares most names the walk that binds type variables.
func mayHave(owner Type, name string) bool {
	separator := "#"
	if owner.Static {
		separator = "."
	}
	return knownMembers.Get(func(string) bool { return lineageHas(owner, name) }, owner.Name, separator, name)
}

var knownMembers lazy.Memo[bool]

func lineageHas(owner Type, name string) bool {
	return slices.ContainsFunc(spark.Lineage(owner.Name), func(ancestor string) bool {
		has := func(holder string) bool {
			return spark.Knows(Type{Name: holder, Static: owner.Static}.memberName(name))
		}
		viewHas := func(view string) bool { return slices.ContainsFunc(spark.Lineage(view), has) }
		return has(ancestor) || slices.ContainsFunc(implicitViews[ancestor], viewHas)
	})
}

// takes allows for the encoders and class tags that Scala passes unseen.
func takes(symbol *spark.Symbol, args int) bool {
	params := symbol.Params
	for len(params) > args && (params[len(params)-1] == "?" && args > 0 || strings.Contains(params[len(params)-1], ".Encoder<")) {
		params = params[:len(params)-1]
	}
	return len(params) == args
}

// resultOfMembers returns what overloads give, if they agree.
func (f *File) resultOfMembers(members []member, ref *Node) (result Type) {
	for _, m := range members {
		if len(ref.TypeArgs) > 0 && len(members) > 1 && !hasFreeVariable(m.Type, m.bound) {
			continue // as[String] is not as(alias)
		}
		if ref.Name == "as" && len(m.Params) == 1 && m.Params[0] == "?" && f.TypeOf(ref.CallOf().Arg(0, "")).Is("Encoder") {
			continue // nor is as(encoder)
		}
		t := parseType(m.Type, f.bindArguments(m, ref)).settled()
		switch {
		case !t.Known():
		case !result.Known():
			result = t
		case t.Name == result.Name:
			result = sharedArgs(result, t)
		case slices.Contains(spark.Lineage(t.Name), result.Name):
			result = t
		case !slices.Contains(spark.Lineage(result.Name), t.Name) && ref.CallOf() != nil && !isCollection(t):
			return Type{}
		}
	}
	return result
}

// sharedArgs keeps the type arguments on which two overloads do not disagree.
func sharedArgs(a, b Type) Type {
	a.Args = slices.Clone(a.Args)
	for i := range a.Args {
		if waiting := a.Args[i].resultOf; waiting != nil && waiting == b.unsettledArg(i).resultOf {
			continue
		}
		a.Args[i] = a.Arg(i)
		if other := b.Arg(i); !a.Args[i].Known() {
			a.Args[i] = other
		} else if other.Known() && other.Name != a.Args[i].Name {
			a.Args[i] = Type{}
		}
	}
	return a
}

// bindArguments binds a method's own type variables, from its type arguments and its arguments.
func (f *File) bindArguments(m member, ref *Node) bindings {
	name, rest, _ := strings.Cut(m.Type, "<")
	if strings.Contains(name, ".") && (rest == "" || !hasFreeVariable(rest, m.bound)) {
		return m.bound
	}
	bound := slices.Clip(m.bound)
	if len(ref.TypeArgs) == 1 && len(spark.SplitTypes(strings.TrimSuffix(rest, ">"))) <= 1 {
		written := f.TypeOf(ref.TypeArgs[0]).instance()
		written.Written = ref.TypeArgs[0]
		bound.unify(cmp.Or(strings.TrimSuffix(rest, ">"), name), written)
	}
	call := ref.CallOf()
	for i := len(m.Params) - 1; i >= 0 && call != nil; i-- { // encoders come last, and are surer than lambdas
		if i >= len(call.Args) || m.Params[i] == "?" {
			continue
		}
		if _, result, isFunction := functionShape(m.Params[i]); isFunction {
			bound.unify(result, Type{resultOf: call.Args[i]})
		} else {
			bound.unify(m.Params[i], f.TypeOf(call.Args[i]).instance())
		}
	}
	return bound
}

func hasFreeVariable(types string, bound bindings) bool {
	for word := range strings.FieldsFuncSeq(types, func(r rune) bool { return strings.ContainsRune("<>,", r) }) {
		if _, isBound := bound.lookUp(word); !isBound && word != "?" && !strings.Contains(word, ".") {
			return true
		}
	}
	return false
}

// resultOfFunction returns what an argument that is a function gives.
func (f *File) resultOfFunction(arg *Node) Type {
	if arg.Is(Ident) && arg.Name == "identity" {
		return f.parameterOfFunction(arg, 0)
	}
	return f.TypeOf(arg).instance()
}

// functionShape takes apart a parameter that is a Scala function or one of Spark's Java interfaces for them.
func functionShape(param string) (params []string, result string, isFunction bool) {
	name, rest, _ := strings.Cut(param, "<")
	args := spark.SplitTypes(strings.TrimSuffix(rest, ">"))
	if strings.HasPrefix(name, "scala.Function") && len(args) > 0 {
		return args[:len(args)-1], args[len(args)-1], true
	}
	calls := spark.LookupKind(name+"#call", spark.KindMember)
	if len(calls) == 0 {
		return nil, "", false
	}
	_, variables := spark.Supertypes(name)
	substitute := func(text string) string {
		var out strings.Builder
		for text != "" {
			end := strings.IndexAny(text+">", "<>,")
			word := text[:end]
			if i := slices.Index(variables, word); i >= 0 && i < len(args) {
				word = args[i]
			}
			out.WriteString(word + text[end:min(end+1, len(text))])
			text = text[min(end+1, len(text)):]
		}
		return out.String()
	}
	for _, p := range calls[0].Params {
		params = append(params, substitute(p))
	}
	return params, substitute(calls[0].Type), true
}

// parameterOfFunction returns the type of the nth parameter of a function that is passed as an argument.
func (f *File) parameterOfFunction(function *Node, n int) Type {
	arg := function.Outer()
	if arg.Parent.Is(Cast) || arg.Parent.Is(Block) && len(arg.Parent.Body) == 1 {
		arg = arg.Parent
	}
	call := arg.Parent
	if call.IsForm(form.MatchExpression) && call.Body[0] != arg {
		return f.TypeOf(call.Body[0])
	}
	if !call.Is(Call) || call.Target == arg {
		return Type{}
	}
	if written := f.soleParameterOf(call, arg); written != nil && n == 0 {
		return f.TypeOf(written).instance()
	}
	isFirstNamed := n == 0 && function.Is(Lambda) && !function.Has(Cases)
	if fold := call.Target; isFirstNamed && fold.Is(Call) && fold.Target.Name == "foldLeft" && len(fold.Args) == 1 {
		return f.typeOfFolded(fold)
	}
	owner, name := f.MemberOf(call.Target)
	position := slices.Index(call.Args, arg)
	for _, m := range membersOf(owner, name, call) {
		if position < len(m.Params) {
			if params, _, _ := functionShape(m.Params[position]); n < len(params) {
				return parseType(params[n], m.bound).settled().guessedIf(owner.Guessed)
			}
		}
	}
	switch {
	case f.Language == source.Python && n == 0 && name == "foreachRDD":
		return Type{Name: "pyspark.rdd.RDD", Guessed: true}
	case f.Language == source.Python && n == 0 && (name == "foreachBatch" || name == "transform" && owner.Is("Dataset")):
		return f.sparkType("Dataset").guessedIf(!owner.Known() || owner.Guessed)
	case name == "mapValues" && owner.Name == "scala.Map":
		return owner.Arg(1).guessedIf(owner.Guessed)
	case IsOneOf(name, elementFunctions) && (n == 0 || strings.HasPrefix(name, "reduce")):
		return elementOf(owner)
	}
	return Type{}
}

// soleParameterOf returns the A of a project's parameter of the type A => B, which a call gives an argument to. It may be nil.
func (f *File) soleParameterOf(call, arg *Node) *Node {
	position, callee := slices.Index(call.Args, arg), call.Target
	for ; callee.Is(Call); callee = callee.Target {
		position += len(callee.Args)
	}
	function := f.DefinitionOf(callee)
	if !function.Is(Func) || position < 0 || position >= len(function.Args) || len(function.file.DeclarationsBeside(function)) > 1 {
		return nil
	}
	if written := function.Args[position].Type; written.IsForm(form.FunctionType) && len(written.Body) == 2 {
		return written.Body[0]
	}
	return nil
}

// typeOfFolded returns what a fold carries along, from the call that takes its start.
func (f *File) typeOfFolded(fold *Node) Type {
	if written := fold.Target.TypeArgs; len(written) == 1 {
		return f.TypeOf(written[0]).instance()
	}
	return f.TypeOf(fold.Args[0]).instance()
}

// typeOfPlaceholder finds the argument that Scala's _ turns into a function.
func (f *File) typeOfPlaceholder(placeholder *Node) Type {
	for n := placeholder.Parent; n != nil && n.Parent != nil; n = n.Parent {
		if n.Parent.Is(Call) && n.Parent.Target != n {
			return f.parameterOfFunction(n, 0)
		}
	}
	return Type{}
}

func tupleIndex(name string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(name, "_"))
	return n - 1, err == nil && n > 0
}
