package code

import (
	"slices"

	"sparklift/internal/lint"
	"sparklift/internal/rules/fixes"
	"sparklift/internal/syntax"
)

// rowFinder finds the calls of Row in the checked file, and in the files whose rows may meet those.
type rowFinder struct {
	*lint.Pass
	files  []*syntax.File
	sites  []*rowSite
	traced map[*syntax.Node]bool
	// passing holds the sites whose rows pass through each expression.
	passing map[*syntax.Node][]*rowSite
}

// maxRowFiles bounds the files that are read for one file's rows. Those of any others count as out of sight.
const maxRowFiles = 50

// rowSitesAround returns the sites with their final fixes.
func rowSitesAround(p *lint.Pass) []*rowSite {
	s := &rowFinder{Pass: p, files: []*syntax.File{p.File}, traced: map[*syntax.Node]bool{}, passing: map[*syntax.Node][]*rowSite{}}
	for i := 0; i < min(len(s.files), maxRowFiles); i++ {
		for _, ref := range s.files[i].References("Row") {
			if call := ref.CallOf(); call != nil && isRowClass(p, ref) && takesKeywords(call) {
				s.add(checkRow(p, call))
			}
		}
	}
	s.meetInFolders()
	grouped := map[*rowSite]bool{}
	for _, site := range s.sites {
		if !grouped[site] {
			s.changeTogether(s.groupOf(site, grouped))
		}
	}
	return s.sites
}

func (s *rowFinder) add(site *rowSite) {
	s.sites = append(s.sites, site)
	for _, place := range site.route {
		s.passing[place] = append(s.passing[place], site)
		s.join(place)
	}
	for _, partner := range site.partners {
		s.traceBack(partner)
	}
}

func (s *rowFinder) join(n *syntax.Node) {
	if !slices.Contains(s.files, n.File()) {
		s.files = append(s.files, n.File())
	}
}

// traceBack joins the files of the variables and functions that an expression is made from.
func (s *rowFinder) traceBack(value *syntax.Node) {
	if value == nil || s.traced[value] || s.File.IsRereadIn(value) || len(s.files) > maxRowFiles {
		return
	}
	s.traced[value] = true
	s.join(value)
	for n := range value.Descendants() {
		if definition := s.File.DefinitionOf(n); definition.Is(syntax.Var) || definition.Is(syntax.Func) {
			s.traceBack(definition.Value)
		}
	}
}

// groupOf returns the sites whose rows meet those of one, directly or through others, and marks them as grouped.
func (s *rowFinder) groupOf(first *rowSite, grouped map[*rowSite]bool) []*rowSite {
	group, visited := []*rowSite{first}, map[*syntax.Node]bool{}
	grouped[first] = true
	for i := 0; i < len(group); i++ {
		for _, place := range group[i].route {
			if visited[place] {
				continue
			}
			visited[place] = true
			for _, other := range s.passing[place] {
				if !grouped[other] {
					grouped[other], group = true, append(group, other)
				}
			}
		}
	}
	return group
}

// meetsStranger reports whether a row is laid beside something that no row in sight leads to.
func (s *rowFinder) meetsStranger(site *rowSite) bool {
	return slices.ContainsFunc(site.partners, func(partner *syntax.Node) bool {
		return !slices.ContainsFunc(s.passing[partner.Outer()], func(other *rowSite) bool { return !other.meetsUnseen })
	})
}

// changeTogether makes a group's fixes unsafe if one of its rows stays as it is. Where they are in several files, they become one.
func (s *rowFinder) changeTogether(group []*rowSite) {
	whole, spansFiles := fixes.Portable(), false
	holdsBack := func(site *rowSite) bool { return site.stays || s.meetsStranger(site) }
	whole.Safe = len(s.files) <= maxRowFiles && !slices.ContainsFunc(group, holdsBack)
	changing := slices.DeleteFunc(group, func(site *rowSite) bool { return site.fix == nil })
	for _, site := range changing {
		whole.Edits = append(whole.Edits, site.fix.Edits...)
		spansFiles = spansFiles || !s.File.Holds(site.call)
	}
	for _, site := range changing {
		if site.fix.Safe = whole.Safe; spansFiles {
			site.fix = whole
		}
	}
}
