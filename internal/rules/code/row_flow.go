package code

import (
	"fmt"
	"slices"
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/syntax"
	"sparklift/internal/syntax/form"
)

// holding says what an expression is to the Row that is followed.
type holding int

const (
	oneRow holding = iota
	// manyRows is a list or an RDD.
	manyRows
	// frameOfRows is a DataFrame whose columns have the order of the Row's fields.
	frameOfRows
)

// rowFlow gathers what is done with the rows that one call of Row makes.
type rowFlow struct {
	*lint.Pass
	// schemas are the orders that the row's fields must have; nil stands for the order by name.
	schemas [][]string
	// byPosition is where the row is read by position.
	byPosition []*syntax.Node
	// labels is a list of names that was given as the schema.
	labels *syntax.Node
	// unseen is set if the row goes out of sight, where anything may be expected of it.
	unseen bool
	// meetsUnseen is set if the row may be laid, by position, beside rows that are made out of sight.
	meetsUnseen bool
	// partners holds the expressions whose rows it is laid beside, by position, and that no call of Row spells out.
	partners []*syntax.Node
	// outputs are where the row is stored by position.
	outputs []rowOutput
	// route holds the expressions, in any file, that the row passes through. Rows that share one must agree.
	route   []*syntax.Node
	visited map[*syntax.Node]bool
}

// rowPath is how a row came to an expression.
type rowPath struct {
	holding
	// pickled is set once the row has been serialised, after which Spark 2 no longer matched it to a schema by name.
	pickled bool
	// framed is set once the row has been in a DataFrame.
	framed bool
}

func (path rowPath) as(h holding) rowPath {
	path.holding = h
	return path
}

func flowOfRow(p *lint.Pass, call *syntax.Node) *rowFlow {
	flow := &rowFlow{Pass: p, visited: map[*syntax.Node]bool{}}
	flow.follow(call, rowPath{})
	return flow
}

func (r *rowFlow) follow(n *syntax.Node, path rowPath) {
	if n = n.Outer(); r.visited[n] {
		return
	}
	r.visited[n], r.route = true, append(r.route, n)
	switch parent := n.Parent; {
	case parent.Is(syntax.Var) && parent.Value == n && !parent.Has(syntax.Param):
		r.followVariable(parent, path)
	case parent.Is(syntax.Return):
		r.followFunction(parent.Enclosing(syntax.Func), path)
	case parent.Form == form.ExpressionStatement:
	case parent.Form == form.PrintStatement, isArgumentOf(n, "print str repr"):
		r.schemas = append(r.schemas, nil)
	case path.holding == oneRow:
		r.followRow(n, path)
	case path.holding == manyRows:
		r.followRows(n, path)
	default:
		r.followFrame(n, path)
	}
}

func (r *rowFlow) lose(path rowPath) {
	r.unseen = r.unseen || !path.framed
	r.meetsUnseen = true
}

func (r *rowFlow) followRow(n *syntax.Node, path rowPath) {
	parent := n.Parent
	isIndexed := parent.Is(syntax.Index) && parent.Target == n && len(parent.Args) > 0
	isUnpacked := parent.Is(syntax.Assign) && parent.Target.Is(syntax.List) || isArgumentOf(n, "tuple list")
	switch {
	case parent.Is(syntax.List):
		r.meet(parent, parent.Args)
		r.follow(parent, path.as(manyRows))
	case parent.Is(syntax.Block) && parent.Parent != nil && parent.Body[0] == n: // a comprehension
		r.follow(parent, path.as(manyRows))
	case parent.Is(syntax.Lambda) && isMapped(parent):
		r.follow(parent.Parent, path.as(manyRows))
	case isUnpacked, isIndexed && r.File.TypeOf(parent.Args[0]).Name != syntax.StringType, showsOrder(n.Selected()):
		if r.schemas = append(r.schemas, nil); !path.framed {
			r.byPosition = append(r.byPosition, n)
		}
	case isIndexed, parent.Is(syntax.Select): // it is read by name
	default:
		r.lose(path)
	}
}

func isMapped(function *syntax.Node) bool {
	call := function.Parent
	return call.Is(syntax.Call) && call.Target.Is(syntax.Select) && call.Target.Name == "map" && call.Target != function
}

// showsOrder knows row.__fields__ and row.asDict().values().
func showsOrder(member *syntax.Node) bool {
	if member != nil && member.Name == "asDict" {
		view := member.Applied().Selected()
		return view != nil && syntax.IsOneOf(view.Name, "keys values items")
	}
	return member != nil && member.Name == "__fields__"
}

func (r *rowFlow) followRows(n *syntax.Node, path rowPath) {
	parent, method := n.Parent, ""
	if member := n.Selected(); member != nil && member.CallOf() != nil {
		parent, method = member.CallOf(), member.Name
	}
	pickled := path
	pickled.pickled = true
	switch {
	case method == "toDF":
		r.frame(parent, parent.Arg(0, "schema"), path)
	case method == "filter" && parent.Arg(0, "f").Is(syntax.Lambda) && len(parent.Arg(0, "f").Args) == 1:
		r.followVariable(parent.Arg(0, "f").Args[0], path.as(oneRow))
		r.follow(parent, path)
	case syntax.IsOneOf(method, "cache persist repartition distinct collect take"):
		r.follow(parent, pickled)
	case method == "count", isArgumentOf(n, "len"):
	case method != "":
		r.lose(path)
	case parent.Is(syntax.Call) && parent.Target.Name == "createDataFrame" && parent.Arg(0, "data") == n:
		r.frame(parent, parent.Arg(1, "schema"), path)
	case parent.Is(syntax.Call) && parent.Target.Name == "parallelize":
		r.follow(parent, pickled)
	case parent.IsForm(form.ForStatement, form.ForInClause) && parent.Body[1] == n && parent.Body[0].Is(syntax.Var):
		r.followVariable(parent.Body[0], path.as(oneRow))
	case parent.Is(syntax.Index) && parent.Target == n && !parent.IsAssigned() && len(parent.Args) == 1 && parent.Args[0].Is(syntax.Number):
		r.follow(parent, path.as(oneRow))
	default:
		r.lose(path)
	}
}

const (
	// orderKeepingMethods give a DataFrame whose columns still follow the row's fields.
	orderKeepingMethods = rowMethods + " " + frameMethods + " join crossJoin fillna dropna replace select selectExpr"
	// orderEndingMethods give nothing that could meet other rows by position.
	orderEndingMethods = "show printSchema explain count groupBy groupby agg toPandas unpersist"
)

func (r *rowFlow) followFrame(n *syntax.Node, path rowPath) {
	member := n.Selected()
	switch {
	case n.Parent.Is(syntax.Index) && n.Parent.Target == n && r.File.TypeOf(n.Parent).Is("Column"):
	case n.Parent.Is(syntax.Call) && n.Parent.Target != n && isCombining(n.Parent.Target):
		r.combine(n.Parent, n.Parent.Target.Target, path)
	case member == nil:
		r.lose(path)
	case member.Name == "write":
		r.noteOutput(member)
		for link := member; link != nil; link = link.Applied().Selected() {
			isPassedOn := link.CallOf() == nil && link.Selected() == nil
			r.meetsUnseen = r.meetsUnseen || syntax.IsOneOf(link.Name, "insertInto saveAsTable") || isPassedOn
		}
	case member.CallOf() == nil:
		r.meetsUnseen = r.meetsUnseen || !r.File.TypeOf(member).Is("Column") || syntax.IsOneOf(member.Name, "rdd columns schema dtypes na")
	case member.Name == "select" && r.namesEachColumn(member.CallOf()), syntax.IsOneOf(member.Name, orderEndingMethods):
	case syntax.IsOneOf(member.Name, orderKeepingMethods):
		r.follow(member.CallOf(), path)
	case syntax.IsOneOf(member.Name, "collect take"):
		r.follow(member.CallOf(), path.as(manyRows))
	case member.Name == "first":
		r.follow(member.CallOf(), path.as(oneRow))
	case isCombining(member):
		r.combine(member.CallOf(), member.CallOf().Args[0], path)
	default: // such as a view, which any SQL may read
		r.lose(path)
	}
}

// isCombining knows the calls that lay two DataFrames beside each other by position.
func isCombining(method *syntax.Node) bool {
	return method.Is(syntax.Select) && len(method.Applied().Args) == 1 &&
		syntax.IsOneOf(method.Name, "union unionAll intersect intersectAll subtract exceptAll")
}

func (r *rowFlow) combine(call, other *syntax.Node, path rowPath) {
	r.partners = append(r.partners, other)
	r.follow(call, path)
}

func (r *rowFlow) namesEachColumn(selection *syntax.Node) bool {
	return !slices.ContainsFunc(selection.Args, func(arg *syntax.Node) bool {
		name, _, ok := r.File.PlainString(arg)
		return !ok || strings.Contains(name, "*")
	})
}

// meet notes the values that stand in one list with the row, or come out of one function with it.
func (r *rowFlow) meet(holder *syntax.Node, values []*syntax.Node) {
	partners := lint.Shared(r.Pass, fmt.Sprint("partners in ", holder.Place()), func() []*syntax.Node {
		return slices.DeleteFunc(slices.Clone(values), r.isInSight)
	})
	r.partners = append(r.partners, partners...)
}

// isInSight reports whether a value has no order that could change, or is a row that its file spells out.
func (r *rowFlow) isInSight(written *syntax.Node) bool {
	value := r.File.ConstantOf(written)
	keepsOrder := value == nil || value.Is(syntax.Constant) || value.IsForm(form.Tuple, form.Dictionary)
	return keepsOrder || r.isMadeByRow(value) && value.File() == written.File()
}

// isMadeByRow knows Row(...), whose own flow is followed, and the instances of a class such as Row("name", "age"), which never moved.
func (r *rowFlow) isMadeByRow(n *syntax.Node) bool {
	if !n.Is(syntax.Call) {
		return false
	}
	return isRowClass(r.Pass, r.File.ConstantOf(n.Target).Callee())
}

func isRowClass(p *lint.Pass, ref *syntax.Node) bool {
	t := p.File.TypeOf(ref)
	return t.Static && t.Is("Row")
}

// followVariable also follows the other assignments to its name, unless they are all in a straight line.
func (r *rowFlow) followVariable(variable *syntax.Node, path rowPath) {
	home := variable.File()
	isBranched := slices.ContainsFunc(home.DeclarationsBeside(variable), func(other *syntax.Node) bool {
		return other.Parent.Parent != variable.Parent.Parent
	})
	uses := r.usesOf(variable)
	if isBranched {
		r.meetsUnseen = true
		for _, use := range home.Named(variable.Name) {
			if found := home.DeclarationOf(use); found != nil && found.Scope() == variable.Scope() {
				uses = append(uses, use)
			}
		}
	}
	if isForOthers := variable.IsExported() && !strings.HasPrefix(variable.Name, "_"); isForOthers && len(uses) == 0 {
		r.lose(path)
	}
	for _, use := range uses {
		r.follow(use, path)
	}
}

// usesOf returns the uses of a declaration in the whole project, and is wary if there may be more.
func (r *rowFlow) usesOf(declaration *syntax.Node) []*syntax.Node {
	uses, complete := r.File.UsesInProject(declaration)
	r.meetsUnseen = r.meetsUnseen || !complete
	return uses
}

func (r *rowFlow) followFunction(function *syntax.Node, path rowPath) {
	if function == nil {
		return
	}
	if results := r.File.ResultsOf(function); len(results) > 1 {
		r.meet(function, results)
	}
	uses := r.usesOf(function)
	if len(uses) == 0 || function.Parent.Form == form.DecoratedDefinition {
		r.lose(path)
	}
	for _, use := range uses {
		switch {
		case use.CallOf() != nil:
			r.follow(use.CallOf(), path)
		case isMapped(use) && path.holding == oneRow:
			r.follow(use.Parent, path.as(manyRows))
		default:
			r.lose(path)
		}
	}
}

// frame records the order that a DataFrame's schema gives the fields. Mere names were applied to the sorted fields, by position.
func (r *rowFlow) frame(call, schema *syntax.Node, path rowPath) {
	schema = r.File.ConstantOf(schema)
	if schema == nil || schema.Is(syntax.List) {
		r.labels, r.schemas = schema, append(r.schemas, nil)
		r.follow(call, rowPath{holding: frameOfRows, framed: true})
		return
	}
	names, hasPlainTypes := fieldsOf(r.Pass, schema)
	if names == nil {
		r.lose(path)
		return
	}
	if r.schemas = append(r.schemas, names); path.pickled || !hasPlainTypes {
		r.schemas = append(r.schemas, nil) // Spark 2 took the sorted fields by position here
	}
}
