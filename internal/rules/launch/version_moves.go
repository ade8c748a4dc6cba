package launch

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/launch"
	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/search"
	"sparklift/internal/spark"
)

// versionMoves is what can be done about a file's stale versions.
type versionMoves struct {
	pass *lint.Pass
	// installation moves the Spark that the file installs or points to, with its Hadoop and its Py4J. It may be nil.
	installation *lint.Fix
}

// movesOf makes one fix of all that belongs to an installation. It is a default if each part is known to exist afterwards,
// and nothing old is left beside it.
func movesOf(p *lint.Pass, stale []launch.Version) versionMoves {
	if len(stale) == 0 {
		return versionMoves{pass: p}
	}
	fix := &lint.Fix{Safe: !p.Embedded() && len(sparksIn(p)) <= 1 && !checksum().Match(p.Text) && !removesJar().Match(p.Text)}
	fix.FollowsSpark = true
	for _, v := range stale {
		if v.Role == launch.InRequest || v.Role == launch.InCopy || v.IsShown || installsWithAnySpark(v) {
			continue
		}
		number, isMovable := movedNumber(p.To, v)
		if isMovable {
			fix.Edits = append(fix.Edits, edit.Replace(v.At, number))
		}
		fix.Safe = fix.Safe && isMovable && isProven(p, v)
	}
	if len(fix.Edits) == 0 {
		fix = nil
	}
	return versionMoves{p, fix}
}

// installsWithAnySpark knows the packages that do not ask for a version of PySpark themselves.
func installsWithAnySpark(v launch.Version) bool {
	return v.Of == launch.OfPackage && !strings.Contains(v.Variable, "spark")
}

func (m versionMoves) fixFor(v launch.Version) *lint.Fix {
	number, isMovable := movedNumber(m.pass.To, v)
	switch {
	case v.IsListed || v.IsShown:
		return nil
	case v.Role == launch.InRequest && v.Of == launch.OfPython:
		return &lint.Fix{Safe: v.Doubt == "", FollowsSpark: v.IsGlues, Edits: []edit.Edit{edit.Replace(v.At, "3")}}
	case v.Role == launch.InRequest || v.Role == launch.InCopy:
		// A label may be what a selector elsewhere looks for.
		return &lint.Fix{Safe: v.Doubt == "" && v.Role == launch.InRequest, Edits: []edit.Edit{edit.Replace(v.At, number)}}
	case isMovable:
		return m.installation
	}
	return nil
}

// movedNumber returns what a place would say on the target, with as many parts as it has now.
func movedNumber(to spark.Version, v launch.Version) (number string, isMovable bool) {
	switch {
	case v.IsListed || v.Role == launch.InImage:
	case v.Of == launch.OfPy4J:
		return to.Py4J(), true
	case v.Of == launch.OfHadoop:
		return to.Hadoop(), strings.Count(v.Number, ".") < 2
	case v.Of == launch.OfSpark && v.Spark().Exact:
		return to.Resolved().String(), v.Role != launch.InName
	case v.Of == launch.OfSpark:
		return to.Line().String(), v.Role != launch.InName
	}
	return "", false
}

var (
	checksum = lazy.Regexp(`(?i)sha-?(?:1|256|512)|md5|checksum`)
	// removesJar matches a command that needs the version of a jar which Spark ships.
	removesJar = lazy.Regexp(`\b(?:rm|mv) [^\n]*/jars/[\w.-]*\d\.\d`)
	// vendorsHome matches the folder of a Spark that stays as it is, whatever the file says of its Py4J.
	vendorsHome = lazy.Regexp(`(?i)/(?:spark2\b|cloudera/|hdp/|mapr/)`)
	// stockDownload matches the rest of the name of Apache's usual build.
	stockDownload = lazy.Regexp(`^(?:/|-bin-hadoop(?:\$\{?\w+\}?|\d(?:\.\d)?)(?:\.tgz|[\s/"';]|$))`)
)

// isProven reports whether what a version leads to exists for the target.
func isProven(p *lint.Pass, v launch.Version) bool {
	isDownloaded := search.Has(p.Text, "archive.apache.org/dist/spark/")
	switch {
	case v.Doubt != "", v.Of == launch.OfHadoop && len(sparksIn(p)) == 0:
		return false
	case v.Role == launch.InPackage:
		return true
	case v.Of == launch.OfPy4J:
		return !vendorsHome().Match(p.Text)
	case v.Role == launch.InDownload:
		return isDownloaded && (v.Of == launch.OfHadoop || stockDownload().Match(p.Text[v.At.End:]))
	}
	name := regexp.QuoteMeta(v.Variable)
	uses := regexp.MustCompile(`\$(?:`+name+`\b|[{(]`+name+`[})])`).FindAllIndex(p.Text, -1)
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(use []int) bool {
		follows := func(start string) bool { return bytes.HasSuffix(p.Text[:use[0]], []byte(start)) }
		if v.Of == launch.OfHadoop {
			return !isDownloaded || !follows("-bin-hadoop")
		}
		isInDownload := isDownloaded && follows("spark-") && stockDownload().Match(p.Text[use[1]:])
		return !isInDownload && !follows("pyspark==") && !follows(v.Variable+"=")
	})
}
