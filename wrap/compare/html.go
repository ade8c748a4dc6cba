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

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"sections": Output.sections, "remarks": Output.remarks, "text": report.Printable,
	}).Parse(pageSource))
})

// WriteHTML writes one page that loads nothing and runs no script.
func (r *Report) WriteHTML(w io.Writer) error { return page().Execute(w, r) }

// HTML returns the outputs, with their own styles, for the body of another page. Their headings start at h2.
func (r *Report) HTML() (template.HTML, error) {
	var out strings.Builder
	err := page().ExecuteTemplate(&out, "outputs", r)
	return template.HTML(out.String()), err
}
