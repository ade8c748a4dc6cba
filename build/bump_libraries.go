package build

import (
	"fmt"
	"slices"
	"strings"

	"sparklift/build/internal/traced"
	"sparklift/internal/lint"
	"sparklift/internal/rules"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

// libraryMove is a library as it was, and what the artifact table makes of it.
type libraryMove struct {
	library
	was jarmap.Coordinate
	jarmap.ArtifactMapping
}

// libraryMoves looks up each library in the artifact table, but for those of modules on a later Spark than the target.
func (b *bump) libraryMoves() []libraryMove {
	moves := make([]libraryMove, 0, len(b.dependencies))
	mappings, ahead := map[jarmap.Coordinate]jarmap.ArtifactMapping{}, map[*traced.File]bool{}
	for _, d := range b.sparks() {
		ahead[d.use.File] = ahead[d.use.File] || d.version.Compare(b.target.Spark) > 0
	}
	undecided := b.throws() // then no case of a later match is known to be the one
	for l := range b.libraries() {
		if _, isShared := b.spared.libraries[l.at]; isShared || ahead[l.at.File] || undecided && l.version.Conditional {
			continue
		}
		was := l.coordinate(traced.Value.Original, b.oldScala)
		if _, known := mappings[was]; !known {
			mappings[was] = l.mapping(was, b.target.Spark.Resolved())
		}
		moves = append(moves, libraryMove{l, was, mappings[was]})
	}
	raiseScalaTest(moves, b.target.Spark)
	return moves
}

func (b *bump) moveLibraries() {
	moves, movingFamilies := b.libraryMoves(), map[string]bool{}
	for _, m := range moves {
		movingFamilies[family(m.was.Group)] = movingFamilies[family(m.was.Group)] || m.Status == jarmap.ArtifactReplaced
	}
	// A version that a library only happens to share must not move with the other's.
	for _, m := range moves {
		if m.Status != jarmap.ArtifactReplaced && !movingFamilies[family(m.was.Group)] {
			m.version.Hold()
		}
	}
	for _, m := range moves {
		switch {
		case m.isSpark() || m.at.File.Outside:
		case m.Status == jarmap.ArtifactBuiltIn && m.whole.Len() > 0:
			m.at.File.At(m.whole).Remove()
			b.changes = append(b.changes, Change{What: displayName(m.library), From: m.was.Version})
		case (m.Status == jarmap.ArtifactReplaced || m.Status == jarmap.ArtifactFits) && traced.Join(m.name, m.version).Unknown() == "":
			b.moveLibrary(m)
		}
	}
	for _, m := range moves {
		now := m.coordinate(traced.Value.String, max(b.oldScala, scalaBinary(b.newScala)))
		if m.Status == jarmap.ArtifactUnlisted || m.version.Unknown() != "" && !m.isSpark() {
			b.reportFollower(m, now, movingFamilies)
		}
		if !olderScala(now.ScalaBinary(), scalaBinary(b.newScala)) {
			b.moveExclusions(m.dependency)
		}
	}
	b.reportFirstAWSSDK(moves)
}

// reportFirstAWSSDK is for a build whose S3 connector goes over to the SDK's second version.
func (b *bump) reportFirstAWSSDK(moves []libraryMove) {
	changesSDK := slices.ContainsFunc(moves, func(m libraryMove) bool {
		isOld := func(c jarmap.Coordinate) bool { return jarmap.CompareVersions(c.Version, "3.4") < 0 }
		return m.was.Artifact == "hadoop-aws" && m.Status == jarmap.ArtifactReplaced && isOld(m.was) && !isOld(m.To)
	})
	for _, m := range moves {
		if changesSDK && m.was.Group == "com.amazonaws" && slices.Contains([]string{"", "-bundle", "-core", "-s3", "-sts"},
			strings.TrimPrefix(m.was.Artifact, "aws-java-sdk")) {
			b.add(diagnostic{
				rule: rules.CheckLibrary, message: "hadoop-aws now uses version 2 of the AWS SDK, and this is version 1.",
				remedy: "Port code that shares credentials or clients with S3A to software.amazon.awssdk, and put its bundle on the cluster.",
			}, m.at)
		}
	}
}

// detachFollowers gives a literal to a library that only borrows its version from Spark's or Scala's variable.
func (b *bump) detachFollowers() {
	for l := range b.libraries() {
		was := l.coordinate(traced.Value.Original, b.oldScala)
		lender := b.lenderOf(l, was)
		if lender == "" || l.mapping(was, b.target.Spark.Resolved()).Status == jarmap.ArtifactReplaced { // the table knows its release
			continue
		}
		if !traced.Move(traced.Demand{Value: l.version, Want: was.Version}) {
			continue
		}
		b.add(diagnostic{
			rule:    rules.CheckLibrary,
			message: fmt.Sprintf("%s took its version from %s's, and stays at %s.", displayName(l), lender, was.Version),
			remedy:  "If it has a release for each " + lender + ", name the new one.",
		}, l.at)
	}
}

// lenderOf returns Spark or Scala if a library's version has moved with that one's, as ${scala.binary}.0 does, and its name shows no tie.
func (b *bump) lenderOf(l library, was jarmap.Coordinate) string {
	now := l.version.String()
	startsWithScala := strings.HasPrefix(was.Version, b.oldScala+".") && strings.HasPrefix(now, scalaBinary(b.newScala)+".")
	switch {
	case now == was.Version:
	case startsWithScala && !strings.Contains(was.Group, "scala"):
		return "Scala"
	case now == b.target.Spark.Resolved().String() && !strings.Contains(was.String(), "spark"):
		return "Spark"
	}
	return ""
}

// family returns the part of a group that libraries with one version share, such as com.fasterxml.jackson.
func family(group string) string {
	parts := strings.Split(group, ".")
	return strings.Join(parts[:min(3, len(parts))], ".")
}

func (b *bump) moveLibrary(m libraryMove) {
	to, name := m.To, m.To.Artifact
	if m.FollowsSpark { // the build's own patch, which may be later than the target's
		if _, newest := sparkRange(b.sparks()); newest.Compare(b.target.Spark) == 0 && newest.Exact {
			to.Version = newest.String()
		}
	}
	keepsCross := m.cross.File != nil && to.Artifact != to.Name()
	if keepsCross {
		name = to.Name()
	}
	demands := []traced.Demand{{Value: m.group, Want: to.Group}, {Value: m.name, Want: name}, {Value: m.version, Want: to.Version}}
	if !traced.Move(demands...) {
		return // the inspection reports it
	}
	if m.cross.File != nil && !keepsCross {
		m.cross.Replace("%")
	}
	what := m.was.Group + ":" + m.was.Name()
	isRenamed := to.Group != m.was.Group || to.Name() != m.was.Name() && !fullScalaSuffix().MatchString(name)
	if isRenamed {
		b.changes = append(b.changes, Change{what, m.was.Version, to.String()})
	} else if to.Version != m.was.Version {
		b.changes = append(b.changes, Change{what, m.was.Version, to.Version})
	}
	if m.Note != "" && b.from.Compare(b.target.Spark) < 0 {
		message := fmt.Sprintf("%s:%s is now at %s.", to.Group, to.Name(), to.Version)
		b.add(diagnostic{rule: rules.CheckLibrary, message: message, remedy: m.Note}, m.at)
	}
}

// VerifyRemedy is that of a finding which a build that succeeds has settled.
const VerifyRemedy = "Run `sparklift upgrade --verify`, which names it if it does not exist; then take a later release."

// reportFollower says so when a library that the table does not know now names another release.
func (b *bump) reportFollower(m libraryMove, now jarmap.Coordinate, movingFamilies map[string]bool) {
	r := diagnostic{rule: rules.CheckLibrary, remedy: VerifyRemedy}
	isTiedToSpark := strings.Contains(now.String(), "spark") && !strings.HasPrefix(now.Group, sparkJava)
	switch {
	case now.Artifact != m.was.Artifact || now.Version != m.was.Version && !movingFamilies[family(now.Group)]:
		r.message = fmt.Sprintf("%s follows the build's versions, and is now %s.", displayName(m.library), strings.TrimSuffix(now.String(), ":?"))
		switch isSameRelease := now.Version == m.was.Version; {
		case isSameRelease && skipsAScala(m.was.ScalaBinary(), now.ScalaBinary()):
			r.severity = lint.Error
			r.message += " Few releases are published for both Scala " + m.was.ScalaBinary() + " and " + now.ScalaBinary() + "."
		case isSameRelease && !isTiedToSpark && now.ScalaBinary() == "2.12":
			r.severity = lint.Note // nearly every release since 2017 has that Scala too
		}
	case now.ScalaBinary() != "" && olderScala(now.ScalaBinary(), scalaBinary(b.newScala)) || b.from.Major == b.target.Spark.Major:
		return
	case isTiedToSpark:
		r.message = fmt.Sprintf("%s was not changed, and may be tied to Spark %d.", displayName(m.library), b.from.Major)
		r.remedy = "Run `sparklift jar check` on its jar, which shows whether it links against the new Spark."
	default:
		return
	}
	b.add(r, m.at)
}

func skipsAScala(from, to string) bool {
	return from != "" && spark.LeadingVersion(to).Minor > spark.LeadingVersion(from).Minor+1
}

// moveExclusions keeps exclusions matching what the library now brings.
func (b *bump) moveExclusions(d *dependency) {
	for _, exclusion := range d.exclusions {
		for _, v := range exclusion() {
			traced.Move(traced.Demand{Value: v, Want: b.withScala(v.String())})
		}
	}
}

// testingBaseScalaTest is the ScalaTest that spark-testing-base brings from its version 1.3 on.
const testingBaseScalaTest = "3.2.17"

func bringsScalaTest(c jarmap.Coordinate) bool {
	_, own, _ := strings.Cut(c.Version, "_")
	return c.Name() == "spark-testing-base" && jarmap.CompareVersions(own, "1.3") >= 0
}

func isScalaTest(c jarmap.Coordinate) bool {
	return c.Group == "org.scalatest" && strings.HasPrefix(c.Artifact, "scalatest") || c.Group == "org.scalactic"
}

// raiseScalaTest moves ScalaTest with spark-testing-base and Spark's own test jars, whose suites do not load on an older one.
func raiseScalaTest(moves []libraryMove, to spark.Version) {
	needsIt := func(m libraryMove) bool {
		return bringsScalaTest(m.To) || m.isSpark() && m.isTestJar && to.AtLeast(spark.V(3, 1))
	}
	if !slices.ContainsFunc(moves, needsIt) {
		return
	}
	for i, m := range moves {
		if isScalaTest(m.To) && jarmap.CompareVersions(m.To.Version, "3.2") < 0 {
			moves[i].To.Version, moves[i].Status = testingBaseScalaTest, jarmap.ArtifactReplaced
		}
	}
}
