package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/internal/text/table"
	"github.com/perfrep/perfrep/report"
)

// A page is a result put into words, for any of the forms that people read.
type page struct {
	doubts, notes []string
	sections      []section
}

// A section is a table between two sentences.
type section struct {
	lead, end string
	table     table.Table
	event     *Event   // the one whose rows it shows, if any
	keys      []string // of those rows
}

// page lays out the result; with all, its unchanged rows too.
func (r *Result) page(all bool) page {
	p := page{doubts: r.Doubts, notes: r.Notes}
	for i := range r.Events {
		e := &r.Events[i]
		p.sections = append(p.sections, r.rowsSection(e, all))
		if r.Verdict() != Inconclusive {
			p.sections = slices.Concat(p.sections, r.causeSection(e), r.movesSection(e))
		}
	}
	if len(r.Events) == 0 && r.Wall != nil {
		t := table.Table{Columns: figureColumns()}
		addTotal(&t, "wall time", *r.Wall, Nanoseconds)
		p.sections = append(p.sections, section{lead: "Mean wall time of " + r.runsText() + ".", table: t})
	}
	if len(r.Budgets) > 0 {
		p.sections = append(p.sections, r.budgetSection())
	}
	if r.Unfiltered != nil {
		p.notes = append(slices.Clip(p.notes), r.filterAdvice())
	}
	return p
}

func (r *Result) filterAdvice() string {
	const advice = "What the filter hides doesn't fail the comparison: compare without it to see all of that."
	if !r.Events[0].hasStacks {
		return advice + " With stacks (--call-graph dwarf), --dsos also judges what its files call."
	}
	return advice
}

// rowNoun returns what a row stands for.
func (r *Result) rowNoun() string {
	switch {
	case slices.Contains(r.Keys, report.SourceLine):
		return "line"
	case slices.Contains(r.Keys, report.Symbol):
		return "function"
	case slices.Equal(r.Keys, []report.Field{report.DSO}):
		return "file"
	}
	return "row"
}

func (r *Result) runsText() string {
	if r.Paired {
		return plural(len(r.Base), "pair") + " of runs"
	}
	return fmt.Sprintf("%s before and %d after", plural(len(r.Base), "run"), len(r.Head))
}

// keyTitles has the titles that differ from a report's.
var keyTitles = map[report.Field]string{report.DSO: "Shared object", report.SourceLine: "Source line", report.SourceFile: "Source file"}

func figureColumns() []table.Column {
	return []table.Column{
		{Title: "Result"}, {Title: "Before", Number: true}, {Title: "After", Number: true},
		{Title: "Change", Number: true}, {Title: "Interval", Number: true},
	}
}

func (r *Result) keyColumns() (columns []table.Column) {
	for _, key := range r.Keys {
		columns = append(columns, table.Column{Title: cmp.Or(keyTitles[key], key.Title()), Code: true})
	}
	return columns
}

func (r *Result) rowsSection(e *Event, all bool) section {
	t := table.Table{Columns: slices.Concat(figureColumns(), []table.Column{{Title: "Share", Number: true}}, r.keyColumns())}
	var keys []string
	for _, row := range e.Rows {
		if all || isReportable(row) {
			share := fmt.Sprintf("%.1f%%", 100*row.ShareAfter)
			keys = append(keys, row.Key)
			t.Add(slices.Concat([]string{resultText(row)}, figures(row, e.Unit), []string{share}, splitKey(row.Key, len(r.Keys)))...)
		}
	}
	what := cmp.Or(e.Name, string(e.Unit))
	switch {
	case r.FixedTime && e.Name == "":
		what = "shares"
	case r.FixedTime:
		what = "shares of " + e.Name
	}
	if r.Children {
		what += ", with callees,"
	}
	lead := "Mean " + what + " of " + r.runsText() + "."
	if e.withCallees {
		lead += " A row includes what it calls outside the filter's files."
	}
	if r.FixedTime {
		lead += " Only shares are judged, so what slows all code alike can't show."
	} else if len(t.Rows) > 0 && !e.waits {
		lead += " A row's change allows for the machine's speed."
	}
	if !r.FixedTime || e.filtered {
		addTotal(&t, "total", e.Total, e.Unit)
	}
	if r.Wall != nil && e == &r.Events[0] {
		name := "wall time"
		if r.wallIsHidden {
			name += ", up outside the filter"
		}
		addTotal(&t, name, *r.Wall, Nanoseconds)
	}
	return section{lead: lead, table: t, end: r.sensitivity(e), event: e, keys: keys}
}

// addTotal adds a row that has no share and no keys.
func addTotal(t *table.Table, name string, total verdict.Change, unit Unit) {
	if total.Outcome.IsChange() {
		name += " " + outcomeWords[total.Outcome]
	}
	cells := append([]string{name}, figures(total, unit)...)
	t.Add(append(cells, make([]string, len(t.Columns)-len(cells))...)...)
}

// sensitivity says what size of change the runs could have shown.
func (r *Result) sensitivity(e *Event) string {
	rows := e.rowsWithDetectable()
	var sizes []string
	if len(rows) > 0 {
		sizes = append(sizes, formatChange(hottest(rows).Detectable)+" in the hottest")
	}
	if len(rows) > 2 {
		slices.SortFunc(rows, func(a, b verdict.Change) int { return cmp.Compare(a.Detectable, b.Detectable) })
		sizes = append(sizes, formatChange(rows[len(rows)/2].Detectable)+" in a typical one")
	}
	if isBounded(e.Total.Detectable) {
		sizes = append(sizes, formatChange(e.Total.Detectable)+" in the total")
	}
	text := "Tested " + plural(len(e.tested()), r.rowNoun()) + "."
	if len(sizes) > 0 {
		text += " These runs could have shown " + strings.Join(sizes, ", ") + "."
	}
	return text + " More runs sharpen this."
}

// rowsWithDetectable returns the tested rows for which it is known what the runs could have shown.
func (e *Event) rowsWithDetectable() []verdict.Change {
	return slices.DeleteFunc(e.tested(), func(row verdict.Change) bool { return !isBounded(row.Detectable) })
}

func hottest(rows []verdict.Change) verdict.Change {
	return slices.MaxFunc(rows, func(a, b verdict.Change) int { return cmp.Compare(a.Before, b.Before) })
}

// isBounded reports whether a detectable change is known, and small enough to print.
func isBounded(size float64) bool { return size > 0 && size < largestChange }

// causeSection shows the path from the cause to where the cost went, unless the first line says it all.
func (r *Result) causeSection(e *Event) []section {
	if e.Cause == nil || e.Cause.Self && len(e.Cause.Path) <= 2 {
		return nil
	}
	t := table.Table{Columns: slices.Concat(figureColumns()[1:3], []table.Column{{Title: "Added", Number: true}}, r.keyColumns())}
	for _, step := range e.Cause.Path {
		added := e.Unit.format(max(step.Added, 0))
		t.Add(slices.Concat([]string{e.Unit.format(step.Before), e.Unit.format(step.After), added}, splitKey(step.Key, len(r.Keys)))...)
	}
	return []section{{lead: "The calls that grew most, from the caller down. Each cost is that of this path alone, with callees.", table: t}}
}

func (r *Result) movesSection(e *Event) []section {
	if len(e.Moves) == 0 {
		return nil
	}
	t := table.Table{Columns: []table.Column{
		{Title: "Moved", Number: true}, {Title: "Together", Number: true}, {Title: "From", Code: true}, {Title: "To", Code: true},
	}}
	for _, m := range e.Moves {
		for i := range max(len(m.From), len(m.To)) {
			cells := make([]string, len(t.Columns))
			if i == 0 {
				cells[0], cells[1] = e.Unit.format(m.Cost), changeText(m.Together)
			}
			for column, keys := range [][]string{2: m.From, 3: m.To} {
				if i < len(keys) {
					cells[column] = r.label(keys[i])
				}
			}
			t.Add(cells...)
		}
	}
	return []section{{lead: "Cost that moved, as when a function is renamed, split or inlined. These rows are judged together.", table: t}}
}

func (r *Result) budgetSection() section {
	t := table.Table{Columns: []table.Column{
		{Title: "Result"}, {Title: "Share", Number: true}, {Title: "Limit", Number: true}, {Title: "Budget", Code: true},
	}}
	several := slices.ContainsFunc(r.Budgets, func(u BudgetUsage) bool { return u.Event != r.Budgets[0].Event })
	if several {
		t.Columns = append(t.Columns, table.Column{Title: "Event"})
	}
	for _, u := range r.Budgets {
		result := "within"
		if u.Exceeded() {
			result = "exceeded"
		} else if !u.Matched {
			result = "no match"
		}
		t.Add([]string{result, fmt.Sprintf("%.2f%%", u.Used), fmt.Sprintf("%g%%", u.Percent), u.Glob, u.Event}[:len(t.Columns)]...)
	}
	return section{lead: "Budgets, over " + plural(len(r.Head), "run") + " of the head.", table: t}
}
