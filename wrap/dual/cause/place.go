package cause

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sparklift/internal/lazy"
	"sparklift/internal/lint"
	"sparklift/internal/source"
)

func sparkFiles() source.Globs {
	globs, _ := source.NewGlobs(".", []string{queryFile}) // the pattern is valid
	return globs
}

func splitSite(site string) (file string, line int) {
	at := strings.LastIndexByte(site, ':')
	line, _ = strconv.Atoi(site[at+1:])
	return site[:max(0, at)], line
}

// locate gives a class's site, such as acme/Job.scala:7, the path of its source. Where that is not at hand, it leaves the name.
func (f *finder) locate(site string) string {
	file, line := splitSite(site)
	if file == "" || filepath.IsAbs(file) {
		return site
	}
	if f.located[file] == "" {
		f.located[file] = f.findSource(file)
	}
	return f.located[file] + ":" + strconv.Itoa(line)
}

// findSource looks where builds keep a class's source, from the folders above the jar's and from the working folder.
func (f *finder) findSource(file string) string {
	const levels = 4
	var roots []string
	for folder := f.ProgramFolder; folder != "" && len(roots) < levels; folder = filepath.Dir(folder) {
		roots = append(roots, folder)
	}
	for _, root := range append(roots, f.WorkingFolder) {
		for _, layout := range []string{"src/main/scala", "src/main/java", "src", "."} {
			for _, name := range []string{file, path.Base(file)} {
				candidate := filepath.Join(root, layout, name)
				if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && filepath.IsAbs(candidate) {
					return candidate
				}
			}
		}
	}
	return path.Base(file)
}

// read returns "" for a file that is not at hand.
func (f *finder) read(file string) string {
	text, isRead := f.sources[file]
	if !isRead && filepath.IsAbs(file) {
		data, _ := source.Read(file)
		decoded, _, _ := source.Decode(data)
		text = string(decoded)
		f.sources[file] = text
	}
	return text
}

func (f *finder) checkFile(file string) []lint.Finding {
	findings, isChecked := f.fileFindings[file]
	if !isChecked && f.read(file) != "" {
		findings, _ = f.checker.Check(file, []byte(f.read(file))) // a file that cannot be checked has none
		f.fileFindings[file] = findings
	}
	return findings
}

// placeOf returns the line that made a node. An analyzer's rule may have lost that, and then its user's stands for it.
func (f *finder) placeOf(n *node) (file string, line int) {
	for n.is("Column") && len(n.args) > 0 {
		n = n.args[len(n.args)-1]
	}
	for n.Site == "" && n.SQL == 0 && n.user != nil {
		n = n.user
	}
	return f.placeInSQL(n.Site, n.text(), n.Row, n.Column)
}

// placeInSQL looks for a row of some SQL in the job's files, since the call that runs it may stand far from it.
func (f *finder) placeInSQL(site, text string, row, column int) (file string, line int) {
	const forCallersFile = 16
	caller, call := splitSite(site)
	wanted := sqlRow{rows: strings.Split(text, "\n"), row: row - 1, column: column}
	if file, line = caller, call; row < 1 || row > len(wanted.rows) {
		return file, line
	}
	best := 0
	for _, candidate := range slices.Concat([]string{caller}, f.Files, f.nearbySQL()) {
		found, score := wanted.findIn(f.read(candidate), call)
		if score > 0 && candidate == caller {
			score += forCallersFile
		}
		if score > best {
			file, line, best = candidate, found, score
		}
	}
	return file, line
}

// nearbySQL lists the files beside the program, which its code may open by name.
func (f *finder) nearbySQL() []string {
	const most = 300
	if f.sqlFiles == nil && f.ProgramFolder != "" {
		f.sqlFiles = []string{}
		for _, pattern := range []string{"*.[sh]ql", "*/*.[sh]ql"} {
			matches, _ := filepath.Glob(filepath.Join(f.ProgramFolder, pattern)) // a folder's odd name only hides them
			f.sqlFiles = append(f.sqlFiles, matches[:min(most, len(matches))]...)
		}
	}
	return f.sqlFiles
}

// sqlRow is a place in a statement. Its row and column count from 0.
type sqlRow struct {
	rows        []string
	row, column int
}

// findIn returns the line that shares the most text with the row and its neighbours, and how much. Of equal ones it takes the nearest.
func (r sqlRow) findIn(content string, near int) (line, best int) {
	distance := func(line int) int { return max(line-near, near-line) }
	lines := strings.Split(content, "\n")
	for i := range lines {
		score := r.sharedWith(strings.TrimSpace(lines[i]))
		if score == 0 {
			continue
		}
		if score += r.neighboursAround(lines, i); score > best || score == best && distance(i+1) < distance(line) {
			line, best = i+1, score
		}
	}
	return line, best
}

// sharedWith also takes the start of what stands at the column, since a template fills in parts of a row.
func (r sqlRow) sharedWith(line string) (length int) {
	const shortest = 8
	whole, runes := strings.TrimSpace(r.rows[r.row]), []rune(r.rows[r.row])
	if slices.ContainsFunc([]string{"#", "--", "//"}, func(comment string) bool { return strings.HasPrefix(line, comment) }) {
		return 0
	}
	if len(whole) >= shortest && strings.Contains(line, whole) {
		return len(whole)
	}
	rest := string(runes[min(r.column, len(runes)):])
	for end := shortest; end <= len(rest) && strings.Contains(line, rest[:end]); end++ {
		length = end
	}
	return length
}

func (r sqlRow) neighboursAround(lines []string, line int) (length int) {
	const span = 10
	for offset := max(-span, -r.row, -line); offset <= min(span, len(r.rows)-r.row-1, len(lines)-line-1); offset++ {
		if neighbour := strings.TrimSpace(r.rows[r.row+offset]); offset != 0 && strings.Contains(lines[line+offset], neighbour) {
			length += len(neighbour)
		}
	}
	return length
}

// copiesFolder is where Spark puts the script or --py-files: a folder of its own with a UUID, or a container of YARN.
var copiesFolder = lazy.Regexp(`^.*/(?:(?:userFiles|localPyFiles|spark)-[0-9a-f-]{36}|container_(?:e\d+_)?\d+(?:_\d+){3})/`)

// shownPath leaves out the folder into which Spark has copied a file of the job.
func (f *finder) shownPath(file string) string {
	if folder := copiesFolder().FindString(file); folder != "" {
		return file[len(folder):]
	}
	for _, folder := range []string{f.WorkingFolder, f.ProgramFolder} {
		if relative, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return file
}
