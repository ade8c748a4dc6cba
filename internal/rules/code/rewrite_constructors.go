package code

import (
	"slices"

	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/source"
	"sparklift/internal/syntax"
)

// helperFix takes a helper, such as DataFrameNaFunctions, from the Dataset or session that its constructor was given.
func helperFix(p *lint.Pass, creation *syntax.Node) *lint.Fix {
	member := map[string]string{
		"DataFrameNaFunctions": "na", "DataFrameStatFunctions": "stat", "DataFrameWriter": "write", "DataFrameReader": "read",
	}[creation.Target.Name]
	if member == "" || !takesOnly(creation, creation.Target.Name) || isNamedArg(creation.Args[0]) {
		return nil
	}
	owner := creation.Args[0]
	return fixes.Portable(append(appendTo(owner, "."+getter(p, member)),
		edit.Delete(edit.Span{Start: creation.Start, End: owner.Start}), edit.Delete(edit.Span{Start: owner.End, End: creation.End}))...)
}

// sessionFix builds the session that Java made with new. The builder differs if there is a session already, which it then gives.
func sessionFix(p *lint.Pass, creation *syntax.Node) *lint.Fix {
	if !takesOnly(creation, "SparkSession") || p.Language != source.Java {
		return nil
	}
	fix := fixes.Portable(edit.Delete(edit.Span{Start: creation.Start, End: creation.Target.Start}),
		edit.Insert(creation.Target.End, ".builder().sparkContext"), edit.Insert(creation.End, ".getOrCreate()"))
	return fixes.Assuming(fix)
}

// linearSGDFix gets the same optimiser from the streaming regression, which still has it as a public member.
// The defaults of the two differ, so they are written out.
func linearSGDFix(p *lint.Pass, call *syntax.Node) *lint.Fix {
	if call == nil || call.Value != nil || call.Is(syntax.New) && len(call.Args) > 0 {
		return nil
	}
	data, weights := call.Arg(0, ""), call.Arg(4, "initialWeights")
	iterations, step, fraction := call.Arg(1, "numIterations"), call.Arg(2, "stepSize"), call.Arg(3, "miniBatchFraction")
	isTraining := call.Is(syntax.Call)
	if isTraining && (data == nil || iterations == nil || !p.File.IsPlain(iterations, step, fraction) ||
		slices.ContainsFunc(call.Args, holdsPlaceholder) || p.File.HasComment(edit.Span{Start: data.End, End: call.End})) {
		return nil
	}
	written := func(arg *syntax.Node, byDefault string) string {
		if arg == nil {
			return byDefault
		}
		return p.File.Source(arg)
	}
	streaming, edits := p.File.Spell("org.apache.spark.mllib.regression.StreamingLinearRegressionWithSGD", call)
	algorithm := "new " + streaming + "().setNumIterations(" + written(iterations, "100") + ").setStepSize(" + written(step, "1.0") + ")"
	if fraction != nil {
		algorithm += ".setMiniBatchFraction(" + p.File.Source(fraction) + ")"
	}
	algorithm += "." + getter(p, "algorithm")
	if !isTraining {
		return fixes.Portable(append(edits, edit.Replace(call.Span, algorithm))...)
	}
	closing := ")"
	if weights != nil {
		closing = ", " + p.File.Source(weights) + ")"
	}
	return fixes.Portable(append(edits, edit.Replace(edit.Span{Start: call.Start, End: data.Start}, algorithm+".run("),
		edit.Replace(edit.Span{Start: data.End, End: call.End}, closing))...)
}
