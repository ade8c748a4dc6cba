package syntax

import (
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/source"
	"sparklift/internal/syntax/form"
)

// ResultsOf returns the expressions whose values a Func or Lambda gives.
func (f *File) ResultsOf(function *Node) (results []*Node) {
	if withBody(function).Has(Cases) {
		return function.Body
	}
	if f.Language == source.Scala || function.Is(Lambda) && !function.Value.Is(Block) {
		return []*Node{function.Value}
	}
	var collect func(*Node)
	collect = func(n *Node) {
		if n.Kind == Return {
			results = append(results, n.Value)
		} else if n.Kind != Func && n.Kind != Lambda && n.Kind != Class {
			for child := range n.Children() {
				collect(child)
			}
		}
	}
	if function.Value != nil {
		collect(function.Value)
	}
	return results
}

func (f *File) resultOf(function *Node) Type {
	if f.isProcedure(function) {
		return Type{Name: UnitType}
	}
	return f.commonType(f.ResultsOf(function))
}

// commonType returns the type of alternatives, unless two that are known differ.
// In Python one that is unknown may be anything, so the type is then a guess.
func (f *File) commonType(alternatives []*Node) (common Type) {
	guessed := false
	for _, n := range alternatives {
		switch t := f.TypeOf(n); {
		case !t.Known():
			guessed = guessed || f.Language == source.Python && n != nil && !n.Is(Constant)
		case common.Known() && (t.Name != common.Name || t.Class != common.Class):
			return Type{}
		default:
			common = t
		}
	}
	return common.guessedIf(guessed)
}

func (f *File) typeOfBlock(block *Node) Type {
	switch {
	case f.Language == source.Python && block.Parent != nil && len(block.Body) > 0:
		return Type{Name: collection, Args: []Type{f.TypeOf(block.Body[0])}} // a comprehension
	case f.Language != source.Scala:
		return Type{}
	case len(block.Body) == 0 || block.Form == form.CaseClause && len(block.Body) == 1:
		return Type{Name: UnitType}
	}
	last := block.Body[len(block.Body)-1]
	switch {
	case block.Form == form.ForExpression && strings.Contains(string(f.Text[block.Body[0].End:max(block.Body[0].End, last.Start)]), "yield"):
		return Type{Name: collection, Args: []Type{f.TypeOf(last)}}
	case block.Form == form.ForExpression, last.Kind == Var, last.Kind == Func:
		return Type{Name: UnitType}
	}
	return f.TypeOf(last)
}

func (f *File) typeOfOperation(n *Node) Type {
	left := f.TypeOf(n.Target)
	if n.Name == "+" && left.Name == StringType && f.Language != source.Python {
		return Type{Name: StringType}
	}
	right := f.TypeOf(n.Value)
	switch {
	case left.Is("Column") || right.Is("Column") && (n.Kind == Unary || f.Language == source.Python):
		return f.columnType().guessedIf(left.Guessed || right.Guessed)
	case n.Name == "+" && (left.Name == StringType || right.Name == StringType && f.Language != source.Python),
		n.Name == "%" && left.Name == StringType:
		return Type{Name: StringType}
	case n.Name == "->":
		return Type{Name: "scala.Tuple2", Args: []Type{left, right}}
	case n.Name == "++" || n.Name == ":+" || strings.HasPrefix(left.Name, "breeze.") && n.Name != "dot":
		return left
	case n.Kind == Unary && n.Name == "-":
		return right
	case !strings.HasPrefix(left.Name, "java.lang.") || n.Kind == Unary:
	case slices.Contains([]string{"==", "!=", "<", ">", "<=", ">=", "&&", "||"}, n.Name):
		return Type{Name: booleanType}
	case strings.Contains("+-*/%", n.Name) && (left.Name == right.Name || right.Name == "java.lang.Integer"):
		return left
	}
	return Type{}
}

func (f *File) typeOfIndex(n *Node) Type {
	target := f.TypeOf(n.Target)
	byName := len(n.Args) == 1 && f.TypeOf(n.Args[0]).Name == StringType
	switch {
	case target.Name == "typing.Optional" && len(n.Args) == 1:
		return f.TypeOf(n.Args[0])
	case target.Static:
		return target // Python's RDD[str]
	case target.Is("Dataset") && byName, target.Is("Column"):
		return f.columnType().guessedIf(target.Guessed)
	case target.Is("pyspark.pandas.frame.DataFrame") && byName:
		return Type{Name: "pyspark.pandas.series.Series", Guessed: target.Guessed}
	case target.Is("Dataset") || strings.HasPrefix(target.Name, "pyspark.pandas.") && len(n.Args) == 1 && !n.Args[0].Is(Number):
		return target
	}
	return elementOf(target)
}

func (f *File) typeOfList(n *Node) Type {
	if f.Language == source.Python {
		return Type{Name: collection, Args: []Type{f.commonType(n.Args)}}
	}
	t := Type{Name: "scala.Tuple" + strconv.Itoa(len(n.Args))}
	for _, item := range n.Args {
		t.Args = append(t.Args, f.TypeOf(item).instance())
	}
	return t
}

func (f *File) typeOfLiteral(n *Node) Type {
	switch {
	case n.Kind == String && f.Text[n.Start] == '$', n.Form == form.SymbolLiteral:
		return f.columnType()
	case n.Kind == String, n.Form == form.ConcatenatedString:
		return Type{Name: StringType}
	case n.Kind == Number:
		return numberType(n.Name)
	case n.Kind == Constant && (strings.EqualFold(n.Name, "true") || strings.EqualFold(n.Name, "false")):
		return Type{Name: booleanType}
	case n.Form == form.Unit, n.Form == form.WhileExpression, n.Form == form.IfExpression && len(n.Body) == 2:
		return Type{Name: UnitType}
	case n.Form == form.IfExpression, n.Form == form.TernaryExpression:
		return f.commonType(n.Body[min(1, len(n.Body)):])
	case n.Form == form.TryExpression && len(n.Body) > 0:
		return f.TypeOf(n.Body[0])
	case n.Form == form.MatchExpression && len(n.Body) == 2:
		return f.TypeOf(n.Body[1])
	case n.Form == form.ConditionalExpression && len(n.Body) == 3:
		return f.commonType([]*Node{n.Body[0], n.Body[2]})
	case n.Form == form.ArrayType && len(n.Body) > 0:
		return Type{Name: "scala.Array", Args: []Type{f.TypeOf(n.Body[0]).instance()}, Static: true}
	case n.Form == form.ArrayCreationExpression && len(n.Body) > 0:
		return Type{Name: "scala.Array", Args: []Type{f.TypeOf(n.Body[0]).instance()}}
	}
	return Type{}
}

func numberType(literal string) Type {
	switch literal = strings.ToLower(literal); {
	case strings.HasSuffix(literal, "l"):
		return Type{Name: "java.lang.Long"}
	case strings.HasPrefix(literal, "0x") || !strings.ContainsAny(literal, ".edf"):
		return Type{Name: "java.lang.Integer"}
	case strings.HasSuffix(literal, "f"):
		return Type{Name: "java.lang.Float"}
	}
	return Type{Name: "java.lang.Double"}
}

// isProcedure knows Scala's def f() { ... }, without the equals sign.
func (f *File) isProcedure(function *Node) bool {
	if f.Language != source.Scala || !function.Is(Func) || !function.Value.Is(Block) {
		return false
	}
	header := string(f.Text[function.Start:function.Value.Start])
	return !strings.HasSuffix(strings.TrimSpace(header), "=")
}
