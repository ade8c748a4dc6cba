package code

import (
	"strings"

	"sparklift/internal/lint"
	"sparklift/internal/source"
	"sparklift/internal/spark"
	"sparklift/internal/syntax"
)

// seededEstimators draw from Spark's own generator, or sample rows.
const seededEstimators = "KMeans BisectingKMeans GaussianMixture ALS CrossValidator TrainValidationSplit"

var mlResults = &lint.Rule{
	ID: "ml-results", Severity: lint.Warning, Languages: source.Code,
	Summary: "A feature or a model that comes out differently on Spark 3",
	Doc: "| Stage | Since Spark 3.0 |\n| --- | --- |\n" +
		"| `HashingTF` of `spark.ml` | Puts terms at other positions, so stored vectors and weights no longer match. " +
		"One that Spark 2 saved keeps the old hash when it is loaded |\n" +
		"| `StringIndexer`, `RFormula` | Number equally frequent labels in alphabetical order, where the order was arbitrary. " +
		"It is a note in a file that assembles features or a pipeline, since the model is fitted on the new numbers |\n" +
		"| `KMeans`, `ALS`, `CrossValidator` and their kin | Start or split otherwise with the same seed. " +
		"It is a note unless the code gives one |",
	Words: whenChanged(spark.V(3, 0), strings.Fields("HashingTF StringIndexer RFormula "+seededEstimators)...),
	Run: func(p *lint.Pass) {
		if !p.Changes(spark.V(3, 0)) {
			return
		}
		for _, ref := range p.File.References(strings.Fields("HashingTF StringIndexer RFormula " + seededEstimators)...) {
			if made := ref.Parent; isInvocation(made) && made.Target == ref {
				checkStage(p, made)
			}
		}
	},
}

func checkStage(p *lint.Pass, made *syntax.Node) {
	class := p.File.TypeOf(made.Target)
	if !class.IsSpark() || !strings.Contains(class.Name, "spark.ml.") {
		return
	}
	f := lint.Finding{Span: made.Target.Span}
	switch name := class.Name[strings.LastIndexByte(class.Name, '.')+1:]; name {
	case "HashingTF":
		f.Message = "a new HashingTF puts terms at other positions since Spark 3.0"
		f.Remedy = "Train again, or load a HashingTF that Spark 2 saved."
	case "StringIndexer", "RFormula":
		order := map[string]string{"StringIndexer": "stringOrderType", "RFormula": "stringIndexerOrderType"}[name]
		if text, _, _ := p.File.PlainString(parameterOf(p, made, order)); strings.HasPrefix(text, "alphabet") {
			return
		}
		f.Message = name + " numbers equally frequent labels in another order since Spark 3.0"
		f.Remedy = "Where stored data holds the numbers, keep the fitted model, and do not fit again."
		if hasAny(string(p.Whole()), "VectorAssembler", "Pipeline(") {
			f.Severity = lint.Note
		}
	default:
		f.Message, f.Remedy = name+" gives another model for the same seed since Spark 3.0", "Keep the model where it must not change."
		if parameterOf(p, made, "seed") == nil {
			f.Severity = lint.Note
		}
	}
	p.Report(f)
}

// parameterOf returns what a stage is given as a keyword, or through the setters that are chained to it, or nil.
func parameterOf(p *lint.Pass, made *syntax.Node, name string) *syntax.Node {
	for _, call := range callsAfter(p, made) {
		if strings.EqualFold(call.Target.Name, "set"+name) {
			return call.Arg(0, "value")
		}
	}
	return made.Arg(-1, name)
}

var savedModel = &lint.Rule{
	ID: "saved-model", Severity: lint.Note, Languages: source.Code,
	Summary: "A model that Spark 2 saved, and that Spark 3 may not load",
	Doc: "A fitted pipeline with Spark 2's `OneHotEncoder` is refused, since that class became an estimator. " +
		"Spark 3.0.0 and 3.0.1 cannot load Spark 2's trees and forests, which is a warning. Other models load.",
	Words: whenChanged(spark.V(3, 0), "load PipelineModel", "load CrossValidatorModel", "load TrainValidationSplitModel",
		"load RandomForestClassificationModel", "load RandomForestRegressionModel", "load GBTClassificationModel", "load GBTRegressionModel",
		"load DecisionTreeClassificationModel", "load DecisionTreeRegressionModel"),
	Run: func(p *lint.Pass) {
		for _, ref := range p.File.Named("load") {
			if !p.Changes(spark.V(3, 0)) || !strings.HasSuffix(ref.Target.Dotted(), "Model") {
				continue
			}
			class := p.File.TypeOf(ref.Target)
			holdsStages := class.Is("PipelineModel") || class.Is("CrossValidatorModel") || class.Is("TrainValidationSplitModel")
			holdsTrees := strings.Contains(class.Name, "spark.ml.") && hasAny(class.Name, "Forest", "GBT", "DecisionTree")
			switch {
			case (holdsTrees || holdsStages) && !p.Breaks(spark.MustParseVersion("3.0.2")):
				p.Report(lint.Finding{
					Span: markOf(p, ref), Severity: lint.Warning, Message: "Spark 3.0.0 and 3.0.1 cannot load trees that Spark 2 saved",
					Remedy: "Move to 3.0.2 or later.",
				})
			case holdsStages:
				p.Report(lint.Finding{
					Span: markOf(p, ref), Message: "a pipeline that Spark 2 saved with a OneHotEncoder is refused since Spark 3.0",
					Remedy: "Fit it again, on Spark 2.4 with OneHotEncoderEstimator or on the new Spark.",
				})
			}
		}
	},
}

var seededSample = &lint.Rule{
	ID: "seeded-sample", Severity: lint.Warning, Languages: source.Code,
	Summary: "sample, sampleBy and randomSplit pick other rows for the same seed",
	Doc: "Spark 3.0 changed how a seed starts its generator. Samples with replacement, and Python's RDDs, are as before. " +
		"A hash of a key picks the same rows on every Spark. " +
		"It is a note for a sample that is only shown, and for `randomSplit` in a file that trains a model.",
	Words: whenChanged(spark.V(3, 0), ".sample(", "sampleBy", "randomSplit"),
	Run: func(p *lint.Pass) {
		for _, ref := range p.File.Named("sample", "sampleBy", "randomSplit") {
			call := ref.CallOf()
			if call == nil || !p.Changes(spark.V(3, 0)) || !isSeeded(call) {
				continue
			}
			// Only Spark has the longer names.
			owner, _ := p.File.MemberOf(ref)
			isFrame := owner.Is("Dataset") || owner.Is("DataFrameStatFunctions") || !owner.Known() && ref.Name != "sample"
			if isFrame || p.Language != source.Python && (owner.Is("RDD") || owner.Is("JavaRDD")) {
				reportCall(p, call, lint.Finding{
					Severity: severityOfSample(p, call), Message: "the same seed picks other rows since Spark 3.0",
					Remedy: "For a stable choice of rows, use a hash of their key.",
				})
			}
		}
	},
}

// severityOfSample gives a note where any random rows serve as well as the old ones.
func severityOfSample(p *lint.Pass, call *syntax.Node) lint.Severity {
	splitsForTraining := call.Target.Name == "randomSplit" && hasAny(string(p.Whole()), ".fit(", ".train(")
	if splitsForTraining || isChainedTo(call, "show") {
		return lint.Note
	}
	return lint.Warning
}

// isSeeded reports whether a call has a seed, and samples without replacement.
func isSeeded(call *syntax.Node) bool {
	seed := 1
	replaces := call.Arg(0, "withReplacement")
	switch {
	case call.Target.Name == "sampleBy":
		seed = 2
	case call.Target.Name == "sample" && (replaces.Is(syntax.Constant) || len(call.Args) == 3):
		if seed = 2; replaces != nil && strings.EqualFold(replaces.Name, "true") {
			return false
		}
	}
	given := call.Arg(seed, "seed")
	return given != nil && given.Name != "None"
}
