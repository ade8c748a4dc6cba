package build

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/edit"
	"sparklift/internal/lint"
	"sparklift/internal/rules"
	"sparklift/internal/spark"
)

// Target is where a bump goes.
type Target struct {
	Spark spark.Version
	// JarSuffix is added to the names of the project's own artifacts.
	JarSuffix string
	// Needs are libraries to declare.
	Needs []Need
	// KeepOld leaves a switch that builds for the Spark that the build had.
	KeepOld bool
	// CodeUsesSpark, if set, reports whether the project's Scala or Java does. It is asked if no build names Spark.
	CodeUsesSpark func() bool
}

// Change is one thing that a bump moved. To is empty for a library that was taken out, and From for one that was added.
type Change struct {
	What string `json:"what"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Outcome is a planned bump.
type Outcome struct {
	// Result holds what is left for a person, placed in the files as they will be.
	lint.Result
	Changes []Change
	// Met are the needs for which a library was declared.
	Met []Need
	// Old says how the builds that keep the old Spark make its jar.
	Old []OldBuild
	// After is the builds as they will be.
	After *Set
}

// scala213OnSpark3 is what Spark 3's _2.13 modules are built with.
const scala213OnSpark3 = "2.13.8"

// bump moves one build. Each step sees the values that the steps before it left.
type bump struct {
	*Build
	findings
	target Target
	// from is the build's Spark, and oldScala its binary version; newScala is the full version to move to.
	from               spark.Version
	oldScala, newScala string
	changes            []Change
	met                []Need
	// sections holds what is to be added to the POMs.
	sections map[section]string
	// old, propertyNames and failure are for a build that keeps the old Spark. A name is that of a property, its old and its new value.
	old           *OldBuild
	propertyNames map[[3]string]string
	failure       error
	// blocked is set when something that must move is written outside the project.
	blocked  bool
	blockers findings
}

// Bump plans to move each build's Spark, Scala, Java level and coupled libraries. If a
// build file cannot be read it plans nothing. The set must not be used afterwards.
func (s *Set) Bump(target Target, plan *edit.Plan) (Outcome, error) {
	if problems := s.problems(); len(problems) > 0 {
		return Outcome{Result: lint.Result{Problems: problems}, After: s}, nil
	}
	return s.bump(target, plan, maxCaseRounds)
}

// planAndReload adds the files' changes to a plan, and reads the builds as they will be. The set must not be used afterwards.
func (s *Set) planAndReload(plan *edit.Plan) (*Set, error) {
	changed, err := s.planEdits(plan)
	if err != nil {
		return nil, err
	}
	s.Builds, s.files = nil, nil // so that two models of a large project are never in memory at once
	options := s.options
	options.Read = func(path string) ([]byte, error) {
		if data, isChanged := changed[path]; isChanged {
			return data, nil
		}
		return s.options.Read(path)
	}
	return Load(s.seeds, options), nil
}

func (s *Set) bump(target Target, plan *edit.Plan, caseRounds int) (outcome Outcome, err error) {
	moving, choices := findings{}, s.choices()
	for _, b := range s.Builds {
		one := &bump{Build: b.sparkPart(), target: target, sections: map[section]string{}, propertyNames: map[[3]string]string{}}
		outcome.Changes = append(outcome.Changes, one.run(moving)...)
		if one.blocked {
			continue
		}
		if one.failure != nil {
			return Outcome{}, one.failure
		}
		if outcome.Met = append(outcome.Met, one.met...); one.old != nil {
			outcome.Old = append(outcome.Old, *one.old)
		}
	}
	if caseRounds > 0 && s.addMissingCases(choices) {
		if s, err = s.planAndReload(plan); err != nil {
			return Outcome{}, err
		}
		return s.bump(target, plan, caseRounds-1)
	}
	s.reportNoSpark(moving, target)
	if outcome.After, err = s.planAndReload(plan); err != nil {
		return outcome, err
	}
	outcome.Changes = unique(outcome.Changes)
	left := outcome.After.inspect(target.Spark, true)
	for file, all := range moving {
		if now, _ := outcome.After.open(file.Path); now != nil {
			for _, f := range all {
				f.Span = shift(f.Span, file.Edits())
				isErrorHere := func(other lint.Finding) bool { return other.Severity == lint.Error && other.Span.Overlaps(f.Span) }
				if !slices.ContainsFunc(left[now], isErrorHere) {
					left[now] = append(left[now], f)
				}
			}
		}
	}
	outcome.Result = outcome.After.result(left)
	return outcome, nil
}

// planText plans to change the text of a file that was read, in the encoding that it has.
func (s *Set) planText(plan *edit.Plan, path string, before, after []byte) error {
	encoding := s.files[path].encoding
	before, beforeErr := encoding.Encode(before)
	after, afterErr := encoding.Encode(after)
	return cmp.Or(beforeErr, afterErr, plan.Write(s.shown(path), before, after))
}

// planEdits adds the files' changes to a plan, and returns their new content.
func (s *Set) planEdits(plan *edit.Plan) (map[string][]byte, error) {
	changed := map[string][]byte{}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		file := s.files[path].file
		if file == nil || len(file.Edits()) == 0 {
			continue
		}
		before := []byte(file.Text)
		after, err := edit.Apply(before, file.Edits())
		if err == nil && strings.EqualFold(filepath.Ext(path), ".xml") {
			err = readBack(s.shown(path), before, after)
		}
		if err = cmp.Or(err, s.planText(plan, path, before, after)); err != nil {
			return nil, err
		}
		changed[s.onDisk(path)] = after
	}
	return changed, nil
}

// shift returns where a span is once the edits are made.
func shift(span edit.Span, edits []edit.Edit) edit.Span {
	moved := func(offset int) int {
		result := offset
		for _, e := range edits {
			if e.End <= offset {
				result += len(e.Text) - e.Len()
			} else if e.Start < offset {
				result -= offset - e.Start
			}
		}
		return result
	}
	return edit.Span{Start: moved(span.Start), End: moved(span.End)}
}

// reportNoSpark keeps a project whose Spark comes from elsewhere from passing as upgraded.
func (s *Set) reportNoSpark(found findings, target Target) {
	if slices.ContainsFunc(s.Builds, (*Build).usesSpark) {
		return
	}
	r := diagnostic{
		rule: rules.UnresolvedVersion, message: "The build names no version of Apache Spark, so it was not changed.",
		remedy: "If a parent, a plugin or the environment supplies Spark, move it there.",
	}
	var at traced.Place
	for _, b := range s.Builds {
		if len(b.files) == 0 {
			continue
		}
		mention, parent := b.mentionOfSpark(), b.outsideParent()
		needsSpark := b.Tool != Python && (target.CodeUsesSpark != nil && target.CodeUsesSpark() || strings.Contains(parent.String(), "spark"))
		switch {
		case needsSpark && parent != nil:
			r.severity = lint.Error
			r.message = "Spark comes from the parent " + parent.String() + ", which is outside the project, so the build was not changed."
			r.remedy = "Upgrade that parent and name its new version here, or set its properties for Spark and Scala in this POM."
			found.add(r, parent.text)
			return
		case needsSpark:
			r.severity = lint.Error
			found.add(r, mention, b.files[0].At(edit.Span{}))
			return
		}
		at = cmp.Or(at, mention)
	}
	found.add(r, at)
}

func (b *Build) mentionOfSpark() traced.Place {
	for _, file := range b.files {
		isWebFramework := strings.Contains(file.Text, sparkJava) && !strings.Contains(file.Text, sparkGroup)
		if at := strings.Index(file.Text, "spark"); at >= 0 && !file.Outside && !isWebFramework {
			return file.At(edit.Span{Start: at, End: at + len("spark")})
		}
	}
	return traced.Place{}
}

// outsideParent returns the name of a Maven build's parent, if that is not among its files.
func (b *Build) outsideParent() *element {
	if b.Tool != Maven {
		return nil
	}
	return projectOf(b.files[0]).get("parent").get("artifactId")
}

func (b *bump) run(found findings) []Change {
	declarations := b.sparks()
	if b.from, _ = sparkRange(declarations); b.from.IsZero() {
		return nil
	}
	if b.from.Compare(b.target.Spark) > 0 {
		found.add(diagnostic{
			rule:    rules.NewerBuild,
			message: fmt.Sprintf("The build is on Spark %s, which is newer than the target, %s, so it was not changed.", b.from, b.target.Spark),
			remedy:  fmt.Sprintf("Name %s or a later Spark with --to.", b.from.Line()),
		}, declarations[0].value.Written(), declarations[0].use)
		return nil
	}
	b.findings = findings{}
	b.holdOwnVersions()
	for _, v := range b.spared.values {
		v.Hold()
	}
	if b.Tool == Python {
		b.moveRequirements()
	} else {
		b.moveJVM()
	}
	if b.blocked {
		for _, file := range b.files {
			file.Discard()
		}
		b.findings, b.changes = b.blockers, nil
	}
	for file, all := range b.findings {
		found[file] = append(found[file], all...)
	}
	return b.changes
}

func (b *bump) moveJVM() {
	b.oldScala = b.scalaInUse()
	release, _ := spark.ReleaseOf(b.target.Spark)
	if b.newScala = release.Scala; b.scalaFor(b.target.Spark) != release.ScalaBinary() {
		b.newScala = scala213OnSpark3
	}
	oldNames := b.artifactNames()
	b.holdTwinVariables()
	b.holdTwinModules()
	b.moveCrossScala()
	b.moveScala(false) // first, in case Scala chooses Spark
	if !b.moveSpark() {
		b.blocked = true
		return
	}
	b.moveScala(true)
	b.addScalaVersion()
	b.moveSuffixes()
	b.detachFollowers()
	b.moveLibraries()
	b.moveVariables()
	b.moveJava()
	b.renameArtifacts(oldNames)
	versions := b.versionEdits()
	b.moveTools()
	b.renameConfigurations()
	b.removeRefusedOptions()
	b.reportFatalWarnings()
	b.met = b.addLibraries()
	b.openJavaForTests()
	b.keepOld(versions)
	b.writeSections()
	slices.SortStableFunc(b.changes, func(x, y Change) int {
		first := []string{"Java", "Scala", "Spark"}
		return cmp.Compare(slices.Index(first, y.What), slices.Index(first, x.What))
	})
}

// move changes one value and notes it. A value that is in part outside the project blocks the build.
func (b *bump) move(what string, v traced.Value, want string, use traced.Place) bool {
	from := v.String()
	if !traced.Move(traced.Demand{Value: v, Want: want}) {
		if outside := v.Outside(); outside != nil && !use.File.Outside && what != "Java" {
			b.block(what, use, outside)
		}
		return false
	}
	if from != want && what != "" {
		b.changes = append(b.changes, Change{what, from, want})
	}
	return true
}

// block keeps the build as it is, since a version that it uses is written outside the project.
func (b *bump) block(what string, use traced.Place, outside *traced.File) {
	b.blocked = true
	if what == "Spark" || b.blockers != nil { // the inspection says it of Spark
		return
	}
	message := "Scala's version is written outside the project, in " + relativeTo(use.File, outside) + ", so the build was not changed."
	b.blockers = findings{}
	b.blockers.add(diagnostic{rule: rules.UnresolvedVersion, severity: lint.Error, message: message, remedy: outsideRemedy}, use)
}

// isVendorBuild reports whether text adds a vendor's own mark to the version that it starts with.
func isVendorBuild(text string, version spark.Version) bool {
	mark, isRelease := strings.CutPrefix(text, version.String())
	isApaches := slices.ContainsFunc([]string{"-snapshot", "-preview", "-rc"}, func(start string) bool {
		return strings.HasPrefix(strings.ToLower(mark), start)
	})
	return isRelease && len(mark) > len(".+") && !isApaches && !strings.Contains(mark, "SNAPSHOT")
}

// moveSpark reports whether the build now has the target's Spark anywhere.
func (b *bump) moveSpark() (moved bool) {
	to := b.target.Spark.Resolved()
	for _, d := range b.sparks() {
		text := d.value.String()
		switch order := d.version.Compare(to); {
		case d.version.IsZero() || d.ended:
		case order > 0 || order == 0 && (text != d.version.String() || d.version.Patch >= to.Patch):
			d.value.Hold()
			moved = true
		case b.move("Spark", d.value, to.String(), d.use):
			moved = true
			if isVendorBuild(text, d.version) {
				b.add(diagnostic{
					rule: rules.CheckLibrary, message: fmt.Sprintf("Spark was a vendor's build, %s, and is now Apache's.", text),
					remedy: "Name the vendor's new build if the cluster has one.",
				}, d.value.Written(), d.use)
			}
		}
	}
	return moved
}

func (b *bump) moveRequirements() {
	to := b.target.Spark
	b.blocked = true
	for _, r := range b.requirements {
		action, version := spark.PythonPackage(r.name, to)
		what := r.name
		if r.name == pyspark {
			action, version, what = "move", to.Resolved().String(), "Spark"
		}
		if r.isInExtraForAnother(to) {
			continue
		}
		for _, v := range r.values() {
			text := v.String()
			spec := parseSpecifier(text)
			canMove := action == "move" && !r.hashed && v.Unknown() == "" && len(spec) > 0
			mustMove := r.name == pyspark || spec.endsBefore(version)
			if !canMove || !mustMove {
				continue
			}
			want := raiseSpecifier(text, version, to.Exact || r.name != pyspark)
			if traced.Move(traced.Demand{Value: v, Want: want}) {
				b.blocked = b.blocked && r.name != pyspark
				if want != text {
					b.changes = append(b.changes, Change{what, spec.String(), parseSpecifier(want).String()})
				}
			}
		}
	}
}

// appendLines plans to add lines to the end of a file.
func appendLines(file *traced.File, added ...string) {
	newline := edit.Newline([]byte(file.Text))
	text := strings.Join(added, newline) + newline
	if file.Text != "" && !strings.HasSuffix(file.Text, "\n") {
		text = newline + text
	}
	file.At(edit.Span{Start: len(file.Text), End: len(file.Text)}).Append(text)
}
