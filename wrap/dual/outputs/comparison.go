// Package outputs sorts what two runs changed into outputs, and gives each its verdict.
package outputs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sparklift/internal/report"
	"sparklift/wrap/compare"
	"sparklift/wrap/dual/cause"
	"sparklift/wrap/dual/storage"
)

const deltaLog = "/_delta_log/"

// Runs are the two runs of a job.
type Runs struct {
	Old, New *Changes
	// Before holds production's files wherever a run removed some.
	Before storage.Listing
	// Varied is what a second run on the old Spark has shown, or nil.
	Varied Varied
}

// Result is the verdict on each output, by name.
type Result struct {
	Outputs []compare.Output
	// Writes holds those that made each output, by its name.
	Writes map[string]cause.Writes
	// HasData is false for an empty day, on which any two Sparks agree.
	HasData bool
	// WantsSecondOldRun means that something differs in what may be an id or a duration.
	WantsSecondOldRun bool
}

// Compare compares what two runs changed.
func Compare(ctx context.Context, files *storage.Client, runs Runs, options compare.Options) (Result, error) {
	return newComparison(files, runs, options).run(ctx, runs.Before)
}

func newComparison(files *storage.Client, runs Runs, options compare.Options) *comparison {
	c := &comparison{files: files, options: options, old: runs.Old, new: runs.New, writes: map[string]cause.Writes{}}
	c.noise = noiseOf(runs.Old, runs.New)
	c.noise.varied, c.noise.tolerance = runs.Varied, *cmp.Or(options.RelTolerance, new(compare.DefaultDoubleTolerance))
	return c
}

func (c *comparison) run(ctx context.Context, before storage.Listing) (Result, error) {
	c.plan(ctx, before)
	outputs, err := c.comparePairs(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Outputs: outputs, Writes: c.writes, HasData: c.hasData(outputs), WantsSecondOldRun: c.noise.wantsSecondRun}
	return result, context.Cause(ctx)
}

// comparePairs returns the verdicts on all the outputs, by name.
func (c *comparison) comparePairs(ctx context.Context) ([]compare.Output, error) {
	outputs := c.verdicts
	if len(c.pairs) > 0 {
		compared, err := compare.Run(ctx, c.pairs, c.options)
		if err != nil {
			return nil, err
		}
		for _, output := range compared.Outputs {
			output.Old, output.New = "", "" // staging will be gone
			outputs = append(outputs, output)
		}
	}
	slices.SortStableFunc(outputs, func(a, b compare.Output) int { return cmp.Compare(a.Name, b.Name) })
	return outputs, nil
}

// comparison gathers the verdicts that need no look at rows, and the pairs that do.
//
// It compares what the runs changed. Production's files that both kept are the same files, and cancel out.
type comparison struct {
	files    *storage.Client
	options  compare.Options
	old      *Changes
	new      *Changes
	noise    *noise
	verdicts []compare.Output
	pairs    []compare.Pair
	writes   map[string]cause.Writes
	// hasEqualBytes means that a file with content got its verdict without a count of its rows.
	hasEqualBytes bool
	// members is nil unless the files are those of an archive.
	members storage.Set
}

func (c *comparison) addVerdict(name string, verdict compare.Verdict, reason string, args ...any) {
	c.verdicts = append(c.verdicts, compare.Output{Name: storage.Display(name), Verdict: verdict, Reason: fmt.Sprintf(reason, args...)})
}

// plan looks at each output. before holds production's files wherever a run removed some.
func (c *comparison) plan(ctx context.Context, before storage.Listing) {
	l := LayoutOf(c.old, c.new)
	l.models = c.findModels(ctx)
	oldFiles, newFiles := l.group(c.old), l.group(c.new)
	removedBoth, removedOne := map[string]int{}, map[string]string{}
	for _, name := range storage.SortedKeys(before) {
		byOld, byNew := c.old.Removed.Covers(name), c.new.Removed.Covers(name)
		if output := l.outputOf(name); byOld && byNew && l.Counts(name) {
			removedBoth[output]++
		} else if byOld != byNew && l.Counts(name) {
			removedOne[output] = fmt.Sprintf("only the %s Spark removed %s", sideName(byOld), storage.Display(name))
		}
	}
	partners := c.pairNames(storage.NamesOf(oldFiles), storage.NamesOf(newFiles))
	for output, partner := range partners {
		newFiles[output] = newFiles[partner]
		delete(newFiles, partner)
	}
	written := storage.NamesOf(oldFiles, newFiles)
	for _, output := range storage.SortedKeys(written, storage.NamesOf(removedBoth), storage.NamesOf(removedOne), l.Tables) {
		old, candidate, newName := oldFiles[output], newFiles[output], cmp.Or(partners[output], output)
		switch {
		case l.Tables[output]:
			c.planTable(ctx, output)
		case removedOne[output] != "":
			c.addVerdict(output, compare.Different, "%s", removedOne[output])
		case len(old)+len(candidate) == 0:
			c.addVerdict(output, compare.Same, "both removed %s", report.Plural(removedBoth[output], "file"))
		case len(old) == 0 || len(candidate) == 0:
			c.planOneSided(output, old, candidate)
		case l.models[output]:
			c.planModel(ctx, output, newName, old, candidate)
		case old[0] == output && candidate[0] == newName:
			c.planFile(ctx, output, newName, c.old.Written[output], c.new.Written[newName])
		default:
			pair := compare.Pair{Old: c.old.sourceOrEmpty(output, old), New: c.new.sourceOrEmpty(newName, candidate)}
			c.addLineage(&pair, output, c.old.lineagesOf(output, old), c.new.lineagesOf(newName, candidate))
			c.planFolder(output, pair)
		}
	}
	c.planCatalog()
	c.planStatements()
	c.planRequests()
	c.planAllowed(ctx)
	if c.printsResults(ctx) {
		c.planPrinted()
	}
}

func sideName(isOld bool) string {
	if isOld {
		return "old"
	}
	return "new"
}

// planOneSided allows for a result without rows, for which one Spark leaves empty part files and another none.
func (c *comparison) planOneSided(output string, old, candidate []string) {
	hasNoRows := len(c.old.source(output, old).Files)+len(c.new.source(output, candidate).Files) == 0
	if hasNoRows && storage.IsPart(slices.Concat(old, candidate)[0]) {
		_, oldWrote := c.old.Journal.Formats[output]
		if _, newWrote := c.new.Journal.Formats[output]; oldWrote && newWrote {
			c.addVerdict(output, compare.Same, "both wrote no rows")
			return
		}
	}
	c.addVerdict(output, compare.Different, "only the %s Spark wrote it", sideName(len(old) > 0))
}

// source lists the part files of an output that are not empty.
func (o *Changes) source(output string, names []string) compare.Source {
	source := o.sourceAsWritten(output, names...)
	for _, name := range names {
		if file := o.Written[name]; file.Size > 0 {
			source.Files = append(source.Files, dataFile(file.Name, storage.PartitionOf(name, output)))
		}
	}
	return source
}

func dataFile(name, partition string) compare.File {
	return compare.File{Path: storage.Display(name), Base: storage.Display(storage.Parent(name)), Partition: partition}
}

// sourceOrEmpty lists an empty file where a header is due, since for no rows Spark 2.4 writes that, and later ones the header.
func (o *Changes) sourceOrEmpty(output string, names []string) compare.Source {
	source := o.source(output, names)
	if len(source.Files) == 0 && strings.EqualFold(source.Options["header"], "true") {
		source.Files = []compare.File{{Path: storage.Display(o.Written[names[0]].Name)}}
	}
	return source
}

func (c *comparison) planFolder(output string, pair compare.Pair) {
	pair.Name = storage.Display(output)
	switch old, candidate := pair.Old, pair.New; {
	case len(old.Files)+len(candidate.Files) == 0:
		c.addVerdict(output, compare.Same, "both wrote no rows")
	case len(old.Files) == 0 || len(candidate.Files) == 0:
		c.addVerdict(output, compare.Different, "only the %s Spark wrote rows", sideName(len(old.Files) > 0))
	default:
		c.pairs = append(c.pairs, withCommonFormat(pair))
	}
}

// planCatalog compares what the runs did to each database and table. Their rows are compared as files.
func (c *comparison) planCatalog() {
	old, candidate := c.old.Journal.Catalog, underOldNames(c, c.old.Journal.Catalog, c.new.Journal.Catalog)
	for _, object := range storage.SortedKeys(old, candidate) {
		verdict, reason := compare.Same, "both changed its definition alike"
		properties := underOldNames(c, old[object], candidate[object])
		for _, property := range storage.SortedKeys(old[object], properties) {
			was, is := old[object][property], properties[property]
			if own := c.noise.judge(was, is, value); own != compare.Same && verdict != compare.Different {
				verdict = own
				reason = fmt.Sprintf("%s: %s on the old Spark, %s on the new%s", property, orUnchanged(was), orUnchanged(is), doubtNote(own))
			}
		}
		c.addVerdict("catalog entry "+object, verdict, "%s", reason)
	}
}

func orUnchanged(value string) string { return cmp.Or(value, "unchanged") }

// HasData reports whether any data stands behind the outputs. Two Sparks agree on an empty day whatever they would compute.
func (c *comparison) hasData(outputs []compare.Output) bool {
	if slices.ContainsFunc(outputs, func(o compare.Output) bool { return o.Rows != nil && o.Rows.Old+o.Rows.New > 0 }) {
		return true
	}
	// Beside a result without rows, a file is a marker, a header or a count of nothing.
	j := c.new.Journal
	wroteNoRows := j.RowsWritten == 0 && (len(j.Formats) > 0 || slices.ContainsFunc(storage.SortedKeys(c.new.Written), storage.IsPart))
	return c.hasEqualBytes && !wroteNoRows
}
