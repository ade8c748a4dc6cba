package compare

import (
	_ "embed" // for the page
	"html/template"
	"io"
	"strings"
	"sync"

	"sparklift/internal/report"
)

//go:embed page.html
var pageSource string

var page = sync.OnceValue(func() *report.Page {
	return report.NewPage(pageSource, template.FuncMap{"sections": Output.sections, "remarks": Output.remarks})
})

// WriteHTML writes one page that loads nothing and runs no script.
func (r *Report) WriteHTML(w io.Writer) error { return page().Write(w, r) }

// HTML returns the outputs, for the body of another report.Page. Their headings start at h2.
func (r *Report) HTML() (template.HTML, error) {
	var out strings.Builder
	err := page().ExecuteTemplate(&out, "outputs", r)
	return template.HTML(out.String()), err
}
