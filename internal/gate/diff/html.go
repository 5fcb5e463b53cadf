package diff

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/table"
)

//go:embed page.html
var pageTemplate string

type htmlSection struct {
	ID, Heading string
	Lead, End   string
	Columns     []table.Column
	Rows        []htmlRow
	FlameGraphs []template.HTML
}

type htmlRow struct {
	Cells []string
	Class string
	Link  string // the ID of the section with its lines
}

// HTML returns the result as a page that needs no other file. It has flame
// graphs, and the lines of what regressed, if [Options.Graphs] was set.
func (r *Result) HTML(all bool) string {
	p := r.page(all)
	var sections, lines []htmlSection
	for _, s := range p.sections {
		shown := htmlSection{Lead: s.lead, End: s.end, Columns: s.table.Columns}
		for i, cells := range s.table.Rows {
			row := r.htmlRow(cells)
			if i < len(s.keys) && s.event.lines[s.keys[i]] != nil && r.Verdict() != Inconclusive {
				row.Link = fmt.Sprintf("lines-%d", len(lines)+1)
				lines = append(lines, r.linesSection(s.event, s.keys[i], row.Link))
			}
			shown.Rows = append(shown.Rows, row)
		}
		for _, svg := range r.flameGraphs(s.event) {
			shown.FlameGraphs = append(shown.FlameGraphs, template.HTML(svg)) // package flame has escaped the names
		}
		sections = append(sections, shown)
	}
	t := template.Must(template.New("").Funcs(template.FuncMap{"printable": printable.String}).Parse(pageTemplate))
	var html strings.Builder
	if err := t.Execute(&html, map[string]any{
		"Result": r, "Headline": r.headline(printable.String), "Sections": append(sections, lines...), "Base": listRuns(r.Base), "Head": listRuns(r.Head),
	}); err != nil {
		panic(err) // only a fault in the template can cause this
	}
	return html.String()
}

// htmlRow marks a row by its result, unless the figures can't be trusted.
func (r *Result) htmlRow(cells []string) htmlRow {
	if r.Verdict() != Inconclusive {
		return htmlRow{Cells: cells, Class: cells[0]}
	}
	cells = slices.Clone(cells)
	for _, outcome := range []verdict.Outcome{verdict.Regressed, verdict.Improved} {
		if cells[0] = strings.TrimSuffix(cells[0], " "+outcomeWords[outcome]); cells[0] == outcomeWords[outcome] {
			cells[0] = "no verdict"
		}
	}
	return htmlRow{Cells: cells}
}

// linesSection shows the lines of a row that matter, and marks those that added much of its increase.
func (r *Result) linesSection(e *Event, key, id string) htmlSection {
	const shownShare, markedShare = 0.01, 0.2
	var before, after, added float64
	for _, l := range e.lines[key] {
		before, after, added = before+l.costs[Base], after+l.costs[Head], added+max(l.added(), 0)
	}
	s := htmlSection{
		ID: id, Heading: r.label(key), Lead: "Its mean cost by line. Only the function was tested, so small differences may be noise.",
		End: "Lines are matched between the builds by their text or their instructions. Those below 1% of the function are left out.",
		Columns: []table.Column{
			{}, {Title: "Before", Number: true}, {Title: "After", Number: true}, {Title: "Added", Number: true}, {Title: "Line", Code: true}, {Title: "Source", Code: true},
		},
	}
	if !slices.ContainsFunc(e.lines[key], func(l lineChange) bool { return l.text != "" }) {
		s.Columns, s.End = s.Columns[:len(s.Columns)-1], s.End+" With --sources, their text is shown where it can be found."
	}
	for _, l := range e.lines[key] {
		if max(l.costs[Base], l.costs[Head]) < shownShare*max(before, after) {
			continue
		}
		cells := []string{"", e.Unit.format(l.costs[Base]), e.Unit.format(l.costs[Head]), e.Unit.format(max(l.added(), 0)), l.place(), l.text}
		row := htmlRow{Cells: cells[:len(s.Columns)]}
		if l.added() > markedShare*added {
			row.Cells[0], row.Class = "grew", outcomeWords[verdict.Regressed]
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func (l lineChange) place() string {
	before, after := strconv.Itoa(l.numbers[Base]), strconv.Itoa(l.numbers[Head])
	switch {
	case l.file == "":
		return "code whose line wasn't found"
	case l.numbers[Head] == 0:
		return l.file + ":" + before + ", only before"
	case l.numbers[Base] == 0:
		return l.file + ":" + after + ", only after"
	case before != after:
		return l.file + ":" + after + ", was " + before
	}
	return l.file + ":" + after
}
