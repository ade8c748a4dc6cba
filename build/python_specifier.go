package build

import (
	"fmt"
	"slices"
	"strings"

	"sparklift/internal/edit"
	"sparklift/internal/lazy"
	"sparklift/internal/spark"
	"sparklift/jarmap"
)

// clause is one comparison of a version specifier, as pip, Poetry or conda writes it.
type clause struct {
	operator, version string
	// span is the version's, with conda's build string, which a new version cannot keep.
	span edit.Span
	// operatorEnd is where the operator ends.
	operatorEnd int
}

type specifier []clause

var specifierClause = lazy.Regexp(`(^|[<>=!~^]=*|\s)\s*v?((\d[\w.*+]*)(?:=\w+)?)`)

// parseSpecifier reads the clauses of "pyspark>=2.4,<3", or of the same without the name.
func parseSpecifier(text string) (spec specifier) {
	text, _, _ = strings.Cut(text, ";")
	for _, match := range specifierClause().FindAllStringSubmatchIndex(text, -1) {
		operator, version := strings.TrimSpace(text[match[2]:match[3]]), text[match[6]:match[7]]
		spec = append(spec, clause{operator, version, edit.Span{Start: match[4], End: match[5]}, match[3]})
	}
	return spec
}

func (s specifier) String() string {
	var clauses []string
	for _, c := range s {
		clauses = append(clauses, strings.TrimLeft(c.operator, "=")+c.version)
	}
	return strings.Join(clauses, ",")
}

func (c clause) isCeiling() bool { return c.operator == "<" || c.operator == "<=" }

func (c clause) spark() spark.Version {
	version := strings.TrimSuffix(c.version, ".*")
	if !strings.Contains(version, ".") {
		version += ".0"
	}
	return spark.LeadingVersion(version)
}

// spark returns the lowest version that the specifier names, or the last line below its ceiling.
func (s specifier) spark() spark.Version {
	for _, c := range s {
		if !c.isCeiling() && c.operator != "!=" {
			return c.spark()
		}
	}
	for _, release := range slices.Backward(spark.Releases()) {
		if line := release.Newest.Line(); !s.endsBefore(line.String()) {
			return line
		}
	}
	return spark.DefaultMigration().From
}

// endsBefore reports whether every version that the specifier allows is below the given one's release line.
func (s specifier) endsBefore(version string) bool {
	return slices.ContainsFunc(s, func(c clause) bool { return c.endsBefore(version) })
}

// allowsMajor reports whether the specifier allows some version that starts with a number.
func (s specifier) allowsMajor(major string) bool {
	startsLater := func(c clause) bool {
		own, _, _ := strings.Cut(c.version, ".")
		return !c.isCeiling() && c.operator != "!=" && jarmap.CompareVersions(own, major) > 0
	}
	return !s.endsBefore(major) && !slices.ContainsFunc(s, startsLater)
}

func (c clause) endsBefore(version string) bool {
	parts := strings.Split(strings.TrimSuffix(c.version, ".*"), ".")
	switch c.operator {
	case ">", ">=", "!=":
		return false
	case "<":
		return jarmap.CompareVersions(c.version, version) <= 0
	case "^":
		parts = parts[:1]
	case "~=":
		parts = parts[:max(1, len(parts)-1)]
	}
	wanted := strings.Split(version, ".")
	shared := min(len(parts), len(wanted))
	return jarmap.CompareVersions(strings.Join(parts[:shared], "."), strings.Join(wanted[:shared], ".")) < 0
}

// raiseSpecifier makes a specifier ask for version or later, and keeps its form. No bound is lowered.
// Unless exact is set, a bound that names no patch is given none.
func raiseSpecifier(text, version string, exact bool) string {
	to := spark.LeadingVersion(version)
	var edits []edit.Edit
	for _, c := range parseSpecifier(text) {
		numbers := strings.Count(strings.TrimSuffix(c.version, ".*"), ".") + 1
		want := version
		switch pin := c.operator == "==" || c.operator == "===" || c.operator == ""; {
		case c.operator == "!=", c.isCeiling() && !c.endsBefore(version):
			continue
		case c.operator == "<" && strings.Trim(c.version[1:], ".0") == "":
			want = fmt.Sprint(to.Major+1, c.version[1:])
		case c.operator == "<":
			want = spark.V(to.Major, to.Minor+1).String() + strings.Repeat(".0", max(0, numbers-2))
		case c.operator == "<=":
		case c.operator == ">" && numbers < 3:
			want = to.Line().String()
		case c.operator == ">":
			want = to.Line().String() + ".0"
		case strings.HasSuffix(c.version, ".*"):
			want = to.Line().String() + ".*"
		case numbers < 3 && !pin && (!exact || c.operator == "~="):
			want = to.Line().String()
		case !exact && (c.operator == ">=" || c.operator == "^"):
			want = to.Line().String() + ".0"
		}
		if jarmap.CompareVersions(c.version, want) < 0 {
			if c.operator == ">" { // the new bound itself must be allowed
				edits = append(edits, edit.Insert(c.operatorEnd, "="))
			}
			edits = append(edits, edit.Replace(c.span, want))
		}
	}
	raised, _ := edit.Apply([]byte(text), edits) // clauses do not overlap
	return string(raised)
}
