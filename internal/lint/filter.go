package lint

import (
	"slices"
	"strings"
	"sync"

	"sparklift/internal/project"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

// ruleFilter picks the rules whose words stand in a text.
type ruleFilter struct {
	words wordFilter
	// borrowing holds the clauses whose types another file may name. As owners in words, they are numbered after the rules.
	borrowing []borrowingClause
}

// borrowingClause is a member's name, and the clauses of a rule that start with it and go on with a type.
type borrowingClause struct {
	rule   int
	member string
	types  []string
	// settings stand in place of types where the member is a setter.
	settings []string
}

func newRuleFilter(rules []*Rule, language source.Language, m spark.Migration) *ruleFilter {
	f := &ruleFilter{}
	for i, rule := range rules {
		if !language.In(rule.Languages) || rule.Words == nil {
			continue
		}
		clauses := rule.Words(m, language)
		f.words.clauses = slices.Grow(f.words.clauses, len(clauses))
		for _, words := range clauses {
			f.words.add(words, i)
			if member, typeName := memberAndType(words); typeName != "" && language.In(source.Code) {
				f.addBorrowing(i, member, typeName, len(rules))
			}
		}
		if rule.Setters != nil && language.In(source.Code) {
			setters, settings := rule.Setters(m)
			f.borrowing = append(f.borrowing, borrowingClause{rule: i, settings: settings})
			for _, words := range setters {
				f.words.add(words, len(rules)+len(f.borrowing)-1)
			}
		}
	}
	return f
}

// memberAndType cuts a clause such as "numTrees GBTClassificationModel load" around its first type.
func memberAndType(clause string) (member, typeName string) {
	if clause == "" || isCapital(clause[0]) {
		return "", ""
	}
	for at := 1; at < len(clause); at++ {
		if clause[at-1] == ' ' && isCapital(clause[at]) {
			typeName, _, _ = strings.Cut(clause[at:], " ")
			return clause[:at-1], typeName
		}
	}
	return "", ""
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }

func (f *ruleFilter) addBorrowing(rule int, member, typeName string, rules int) {
	last := len(f.borrowing) - 1
	if last < 0 || f.borrowing[last].rule != rule || f.borrowing[last].member != member {
		f.borrowing, last = append(f.borrowing, borrowingClause{rule: rule, member: member}), last+1
		f.words.add(member, rules+last)
	}
	f.borrowing[last].types = append(f.borrowing[last].types, typeName)
}

// match returns for each rule whether it is wanted, and notes in the pass which words lead the clauses that stand.
func (f *ruleFilter) match(p *Pass, rules int) []bool {
	wanted := make([]bool, rules)
	p.leadingWords = map[string]bool{}
	text := searchedText{text: p.Text}
	f.words.match(&text, func(c *clause) {
		rule := c.owner
		if c.owner >= rules {
			borrowing := f.borrowing[c.owner-rules]
			rule = borrowing.rule
			isSettled := wanted[rule] && p.leadingWords[string(c.firstWord())]
			if isSettled || p.Project.Files == nil || !borrowing.isLentBy(p.Project.Files, &text) {
				return
			}
		}
		if wanted[rule] = true; !p.leadingWords[string(c.firstWord())] {
			p.leadingWords[string(c.firstWord())] = true
		}
	})
	return wanted
}

// isLentBy takes any file that names the type. For a short name, which most code has, the text must name that file.
func (c borrowingClause) isLentBy(files *project.Files, text *searchedText) bool {
	member, _, _ := strings.Cut(c.member, " ")
	isShort := len(member) <= len("dataType") || member == strings.ToLower(member) && len(member) < len("accumulator")
	lends := func(typeName string) bool {
		if !isShort {
			return files.Mentions(typeName)
		}
		lenders, all := files.NamesOfThoseMentioning(typeName)
		return !all || slices.ContainsFunc(lenders, func(name string) bool { return text.hasWords([]byte(name)) })
	}
	return slices.ContainsFunc(c.types, lends) || slices.ContainsFunc(c.settings, files.HasConstantFor)
}

type filterKey struct {
	source.Language
	spark.Migration
}

func (c *Checker) filter(language source.Language, m spark.Migration) *ruleFilter {
	if c.original != nil {
		return c.original.filter(language, m)
	}
	build, known := c.filters.Load(filterKey{language, m})
	if !known {
		once := sync.OnceValue(func() *ruleFilter { return newRuleFilter(c.Rules, language, m) })
		build, _ = c.filters.LoadOrStore(filterKey{language, m}, once)
	}
	return build.(func() *ruleFilter)()
}

// Prepare has an idle core build the word filters for the languages.
func (c *Checker) Prepare(languages source.Language) {
	m := c.Migration
	go func() {
		for language := source.Language(1); language <= languages; language <<= 1 {
			if language.In(languages &^ (source.SQL | source.Descriptor)) {
				c.filter(language, m)
			}
		}
	}()
}

// rulesFor returns the rules that are to see a text.
func (c *Checker) rulesFor(p *Pass) (rules []*Rule) {
	if p.isReadByItsHost() {
		return nil
	}
	var wanted []bool
	if p.Language != source.SQL && p.document == nil { // SQL is parsed faster than it is searched, and a nested key has no words
		wanted = c.filter(p.Language, p.Migration).match(p, len(c.Rules))
	}
	if c.Exhaustive {
		p.leadingWords = nil
	}
	for i, rule := range c.Rules {
		if rule.Run == nil || !p.Language.In(rule.Languages) {
			continue
		}
		wantsText := wanted == nil || wanted[i] || rule.Words == nil || c.Exhaustive || rule.AlsoWants != nil && rule.AlsoWants(p.Text)
		if rule.WantsSetup != nil && p.Language.In(source.Shell|source.Properties) {
			wantsText = rule.WantsSetup(p.Text)
		}
		if wantsText && (rule.Needs == nil || rule.Needs(p.Module())) && (rule.Concerns == nil || rule.Concerns(p)) {
			rules = append(rules, rule)
		}
	}
	return rules
}
