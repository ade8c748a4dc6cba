package code

import (
	"slices"
	"strings"

	"sparklift/internal/search"
	"sparklift/internal/syntax"
)

// rowOutput is a folder of files that are read by position, as CSV is, without its partitions. It is "" if it is not known.
type rowOutput string

const formatsWithNames = "parquet orc json avro delta iceberg hudi jdbc"

// noteOutput reads the chain of calls from a DataFrame's write.
func (r *rowFlow) noteOutput(write *syntax.Node) {
	format := "parquet"
	for link := write; link != nil; link = link.Applied().Selected() {
		call := link.CallOf()
		var named *syntax.Node
		switch link.Name {
		case "format":
			named = call.Arg(0, "source")
		case "save":
			named = call.Arg(1, "format")
		}
		if named != nil {
			format, _, _ = r.File.PlainString(r.File.ConstantOf(named))
		}
		if link.Name == "csv" || link.Name == "save" && !syntax.IsOneOf(strings.ToLower(format), formatsWithNames) {
			path, _, _ := r.File.PlainString(r.File.ConstantOf(call.Arg(0, "path")))
			r.outputs = append(r.outputs, rowOutput(tableFolder(path)))
		}
	}
}

func tableFolder(path string) string {
	if partition := strings.IndexByte(path, '='); partition >= 0 {
		path = path[:max(0, strings.LastIndexByte(path[:partition], '/'))]
	}
	return strings.TrimSuffix(path, "/")
}

func (o rowOutput) mayBe(other rowOutput) bool { return o == other || o == "" || other == "" }

// meetInFolders lays the rows beside each other that may be written to one folder.
func (s *rowFinder) meetInFolders() {
	writers := slices.DeleteFunc(slices.Clone(s.sites), func(site *rowSite) bool { return len(site.outputs) == 0 })
	for _, site := range writers {
		for _, output := range site.outputs {
			site.stays = site.stays || site.remedy != "" && s.isWrittenElsewhere(output)
			for _, other := range writers {
				if slices.ContainsFunc(other.outputs, output.mayBe) {
					s.passing[site.call] = append(s.passing[site.call], other)
				}
			}
		}
		site.route = append(site.route, site.call)
	}
}

// isWrittenElsewhere reports whether a file that is not in sight makes Rows, writes, and names the folder.
func (s *rowFinder) isWrittenElsewhere(output rowOutput) bool {
	const maxSearched = 5000
	files := s.Project.Files
	if files == nil || output == "" {
		return false
	}
	paths, all := files.Mentioning("Row", maxSearched)
	return !all || slices.ContainsFunc(paths, func(path string) bool {
		text, _ := files.Read(path) // a file that is gone writes nothing
		isInSight := slices.ContainsFunc(s.files, func(f *syntax.File) bool { return f.Path == path })
		return !isInSight && search.Has(text, string(output)) && search.Has(text, "Row(") && search.Has(text, ".write")
	})
}
