package diff

import (
	_ "embed"
	"html/template"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/table"
)

//go:embed page.html
var pageTemplate string

// HTML returns the result as a page that needs no other file. It has flame
// graphs if [Options.Graphs] was set.
func (r *Result) HTML(all bool) string {
	type htmlSection struct {
		Lead, End   string
		Table       table.Table
		FlameGraphs []template.HTML
	}
	p := r.page(all)
	sections := make([]htmlSection, len(p.sections))
	for i, s := range p.sections {
		sections[i] = htmlSection{Lead: s.lead, End: s.end, Table: s.table}
		for _, svg := range r.flameGraphs(s.event) {
			sections[i].FlameGraphs = append(sections[i].FlameGraphs, template.HTML(svg)) // package flame has escaped the names
		}
	}
	t := template.Must(template.New("").Funcs(template.FuncMap{"printable": printable.String}).Parse(pageTemplate))
	var html strings.Builder
	if err := t.Execute(&html, map[string]any{
		"Result": r, "Headline": r.headline(printable.String), "Sections": sections, "Base": listRuns(r.Base), "Head": listRuns(r.Head),
	}); err != nil {
		panic(err) // only a fault in the template can cause this
	}
	return html.String()
}
