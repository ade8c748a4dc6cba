package launch

import (
	"path"
	"path/filepath"

	"sparklift/internal/lint"
	"sparklift/internal/project"
	"sparklift/internal/source"
	"sparklift/internal/spark"
)

var log4jXML = &lint.Rule{
	ID: "log4j-xml", Severity: lint.Warning, Languages: source.XML,
	Summary: "A log4j.xml that Spark no longer reads",
	Doc: "From 3.3 Spark logs through Log4j 2, which does not look for this file. Its levels and appenders stop applying without a word. " +
		"A `log4j2.xml` or `log4j2.properties` beside it ends the finding. Only a file that names Spark is read, and a test's is a note.",
	Words: lint.Words("log4j"),
	Run: func(p *lint.Pass) {
		if filepath.Base(p.Path) != "log4j.xml" || !p.Changes(spark.V(3, 3)) {
			return
		}
		f := lint.Finding{Message: "log4j.xml is ignored since Spark 3.3", Remedy: "Write a log4j2.xml beside it."}
		if files := p.Project.Files; files != nil {
			own := files.PathOf(p.Path)
			isThere := func(name string) bool {
				_, err := files.Read(path.Join(path.Dir(own), name))
				return err == nil
			}
			if isThere("log4j2.xml") || isThere("log4j2.properties") {
				return
			}
			if project.InTestFolder(own) {
				f.Severity = lint.Note
			}
		}
		for f.Span = range inLiveText(p, "<log4j:configuration") {
			p.Report(f)
		}
	},
}
