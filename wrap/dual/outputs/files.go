package outputs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"sparklift/internal/lazy"
	"sparklift/wrap/compare"
	"sparklift/wrap/compare/files"
	"sparklift/wrap/dual/storage"
)

const (
	// maxSingleFile bounds the files that are first compared byte for byte.
	maxSingleFile = 64 << 20
	// maxTextWithTimes bounds those that may differ by readings of the clock.
	maxTextWithTimes = 1 << 20
)

var propertyKey = lazy.Regexp(`^\s*((?:\\.|[^\s=:])*)`)

// planFile judges a file of the job's own making by its bytes if it can, since it may have any format.
func (c *comparison) planFile(ctx context.Context, name, newName string, old, candidate storage.File) {
	if max(old.Size, candidate.Size) <= maxSingleFile && c.planBytes(ctx, name, old, candidate) {
		return
	}
	if old.Size == 0 || candidate.Size == 0 {
		c.addVerdict(name, compare.Different, "the %s Spark left it empty", sideName(old.Size == 0))
		return
	}
	pair := compare.Pair{Name: storage.Display(name), Old: c.old.sourceAsWritten(name, name), New: c.new.sourceAsWritten(newName, newName)}
	pair.Old.Path, pair.New.Path = storage.Display(old.Name), storage.Display(candidate.Name)
	c.addLineage(&pair, name, c.old.Journal.LineagesOf([]string{name}), c.new.Journal.LineagesOf([]string{newName}))
	c.pairs = append(c.pairs, withCommonFormat(pair))
}

// planBytes reports whether a file has got its verdict without a look at its rows.
func (c *comparison) planBytes(ctx context.Context, name string, old, candidate storage.File) (isJudged bool) {
	oldBytes, oldErr := c.files.Read(ctx, old.Name)
	newBytes, newErr := c.files.Read(ctx, candidate.Name)
	switch err := errors.Join(oldErr, newErr); {
	case err != nil:
		c.addVerdict(name, compare.Inconclusive, "%v", err)
	case bytes.Equal(oldBytes, newBytes):
		c.addVerdict(name, compare.Same, "the same bytes")
		c.hasEqualBytes = c.hasEqualBytes || old.Size > 0
	case isArchive(name, oldBytes) && isArchive(name, newBytes):
		c.planArchive(ctx, name, oldBytes, newBytes)
	case files.Compression(name) != "":
		return c.planCompressed(name, oldBytes, newBytes)
	default:
		return c.planText(name, oldBytes, newBytes)
	}
	return true
}

// planCompressed judges the content, since gzip's header has a time. It leaves a table to the comparison of rows.
func (c *comparison) planCompressed(name string, oldPacked, newPacked []byte) (isJudged bool) {
	old, isOldWhole := decompress(name, oldPacked)
	candidate, isNewWhole := decompress(name, newPacked)
	if !isOldWhole || !isNewWhole || holdsRows(name, old) {
		return false
	}
	if !bytes.Equal(old, candidate) {
		return c.planText(name, old, candidate)
	}
	c.addVerdict(name, compare.Same, "the same bytes, once unpacked")
	c.hasEqualBytes = c.hasEqualBytes || len(old) > 0
	return true
}

func decompress(name string, packed []byte) (content []byte, isWhole bool) {
	stream, err := files.Decompress(name, bytes.NewReader(packed))
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(stream, maxSingleFile+1))
	}
	return content, err == nil && len(content) <= maxSingleFile
}

// planText leaves a table to the comparison of rows, unless it differs only by noise.
func (c *comparison) planText(name string, old, candidate []byte) (isJudged bool) {
	if !utf8.Valid(old) || !utf8.Valid(candidate) {
		return c.planPickles(name, old, candidate)
	}
	isTable := holdsRows(name, old)
	isProse := !isTable && (c.old.Journal.OwnFiles[name] || c.members[name])
	oldSorted, isOldJSON := sortedJSON(old)
	newSorted, isNewJSON := sortedJSON(candidate)
	verdict := compare.Different
	if isOldJSON && isNewJSON {
		verdict, _ = c.judgeLines(oldSorted, newSorted)
	} else if !isProse && len(old) <= maxTextWithTimes {
		verdict = c.noise.judgeTable(name, old, candidate)
	}
	switch {
	case verdict == compare.Same:
		c.addVerdict(name, verdict, "the same text, but for each run's own time or id, rounding, or the order of JSON's keys")
		c.hasEqualBytes = c.hasEqualBytes || c.new.Journal.RowsRead > 0
	case isOldJSON && isNewJSON && (isProse || verdict == compare.Inconclusive):
		c.reportLines(name, "with its keys sorted, line", oldSorted, newSorted)
	case isProse:
		if c.planLines(name, old, candidate) == compare.Same {
			c.hasEqualBytes = c.hasEqualBytes || c.new.Journal.RowsRead > 0
		}
	default:
		return false
	}
	return true
}

// judgeTable gives Same to text that differs only by noise. Rows with ids are left to the check of their columns.
func (n *noise) judgeTable(name string, old, candidate []byte) compare.Verdict {
	hasOneRow := bytes.Count(bytes.TrimSpace(old), []byte("\n")) <= 1
	if hasOneRow || !holdsRows(name, old) {
		return n.judge(string(old), string(candidate), prose)
	}
	onlyTimes := *n
	onlyTimes.evidence = evidence{}
	return onlyTimes.judge(string(old), string(candidate), value)
}

// sortedJSON returns the lines of a JSON document, with each object's keys in order.
func sortedJSON(content []byte) (lines []string, isJSON bool) {
	var document any
	decoder := json.NewDecoder(bytes.NewReader(content))
	if decoder.UseNumber(); !json.Valid(content) || decoder.Decode(&document) != nil {
		return nil, false
	}
	var sorted strings.Builder
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(document)
	return strings.Split(sorted.String(), "\n"), err == nil
}

// holdsRows reports whether text is a table, whose rows may come in any order.
func holdsRows(name string, content []byte) bool {
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	isJSONLines := bytes.HasPrefix(firstLine, []byte("{")) && json.Valid(firstLine)
	return isJSONLines || slices.Contains([]string{".csv", ".tsv"}, files.Ending(name))
}

// sortedProperties puts a Java properties file in order, since each JDK stores the keys in its own.
// It keeps the order where that may count: if a key is repeated, there are sections, or a value goes on in the next line.
func sortedProperties(lines []string) []string {
	keys := storage.Set{}
	for _, line := range lines {
		key := propertyKey().FindStringSubmatch(line)[1]
		isEntry := key != "" && key[0] != '#' && key[0] != '!'
		if isEntry && (keys[key] || key[0] == '[') || strings.HasSuffix(strings.TrimSuffix(line, "\r"), `\`) {
			return lines
		}
		keys[key] = true
	}
	return slices.Sorted(slices.Values(lines))
}
