package lint

import "slices"

// withholdAcrossViews keeps the files that share views from mixing old results with new ones. It does not tell one file's values apart.
func (c *Checker) withholdAcrossViews(path string, findings []Finding) {
	if c.reach < toItsUsers || c.summarises || c.Project.Files == nil {
		return
	}
	mixes := map[string]bool{}
	for i, f := range findings {
		if !f.restoresValue() {
			continue
		}
		if _, isKnown := mixes[f.Rule]; !isKnown {
			mixes[f.Rule] = c.mixesThroughViews(c.Project.Files.PathOf(path), f.Rule)
		}
		if mixes[f.Rule] {
			findings[i].needUnsafe("The fix would restore only some of the values that may meet through a view of another file.")
		}
	}
}

// mixesThroughViews reports whether a file's values of a rule may meet another file's, and not all of them are restored.
func (c *Checker) mixesThroughViews(own, rule string) bool {
	files, linked := c.Project.Files, map[string]bool{}
	visitAll([]string{own}, linked, func(path string) []string { return slices.Concat(files.ViewReaders(path), files.ViewSources(path)) })
	if len(linked) == 1 {
		return false
	}
	var holders []string
	for path := range linked {
		if _, holds := c.newValuesOf(path, toItsUsers).leaves[rule]; holds {
			holders = append(holders, path)
		}
	}
	_, meets := Flow[string]{files.ViewReaders, func(string) bool { return true }}.Spread([]string{own}, holders, nil)
	holders = slices.DeleteFunc(holders, func(path string) bool { return !meets[path] })
	return len(holders) > 1 && slices.ContainsFunc(holders, func(path string) bool { return c.newValuesOf(path, toItsUsers).leaves[rule] })
}

// leftByRule says for each rule that has values among some findings whether one stays as the new Spark gives it.
func leftByRule(findings []Finding) map[string]bool {
	leaves := map[string]bool{}
	for _, f := range findings {
		if f.valueAt.Len() > 0 {
			leaves[f.Rule] = leaves[f.Rule] || !f.restoresValue()
		}
	}
	return leaves
}
