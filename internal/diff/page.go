package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/table"
	"github.com/perfrep/perfrep/internal/verdict"
	"github.com/perfrep/perfrep/report"
)

// A page is a result put into words, for any of the forms that people read.
type page struct {
	headline      string
	doubts, notes []string
	sections      []section
}

// A section is a table between two sentences.
type section struct {
	lead, end string
	table     table.Table
}

// page lays out the result; with all, its unchanged rows too.
func (r *Result) page(all bool) page {
	p := page{headline: r.headline(), doubts: r.Doubts, notes: r.Notes}
	for i := range r.Events {
		p.sections = append(p.sections, r.eventSection(&r.Events[i], all))
	}
	if len(r.Budgets) > 0 {
		p.sections = append(p.sections, r.budgetSection())
	}
	return p
}

func (r *Result) headline() string {
	found := slices.Concat(r.findings(verdict.Regressed, "more", "up"), r.findings(verdict.Improved, "less", "down"))
	if n := r.overBudget(); n > 0 {
		found = slices.Insert(found, 0, plural(n, "budget")+" exceeded")
	}
	switch v := r.Verdict(); {
	case v == Inconclusive:
		return "No verdict: these runs can't be trusted"
	case v == Regression:
		return "Regression: " + strings.Join(found, ", ")
	case len(r.Events) == 0:
		return "Within budget"
	case len(found) > 0:
		return "No regression: " + strings.Join(found, ", ")
	}
	return "No regression found"
}

// findings returns the phrases for what had an outcome.
func (r *Result) findings(outcome verdict.Outcome, amount, direction string) (found []string) {
	switch rows := r.count(outcome); {
	case rows == 1:
		found = append(found, "1 "+r.rowNoun()+" costs "+amount)
	case rows > 1:
		found = append(found, plural(rows, r.rowNoun())+" cost "+amount)
	}
	if r.totalIs(outcome) {
		found = append(found, "the total is "+direction)
	}
	return found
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

var keyTitles = map[report.Field]string{
	report.Comm: "Command", report.DSO: "Shared object", report.Symbol: "Symbol",
	report.CPU: "CPU", report.SourceLine: "Source line", report.SourceFile: "Source file",
}

func (r *Result) eventSection(e *Event, all bool) section {
	t := table.Table{Columns: []table.Column{
		{Title: "Result"}, {Title: "Before", Number: true}, {Title: "After", Number: true},
		{Title: "Change", Number: true}, {Title: "Interval", Number: true}, {Title: "Share", Number: true},
	}}
	for _, key := range r.Keys {
		t.Columns = append(t.Columns, table.Column{Title: keyTitles[key], Code: true})
	}
	for _, row := range e.Rows {
		if all || row.isNews() {
			t.Add(slices.Concat([]string{row.result()}, row.figures(e.Unit), row.Names)...)
		}
	}
	total := "total"
	if e.Total.isChanged() {
		total += " " + outcomeWords[e.Total.Outcome]
	}
	figures := e.Total.figures(e.Unit)
	t.Add(slices.Concat([]string{total}, figures[:len(figures)-1], make([]string, 1+len(r.Keys)))...)

	what := cmp.Or(e.Name, string(e.Unit))
	if r.Children {
		what += ", with callees,"
	}
	lead := fmt.Sprintf("Mean %s of %s before and %d after.", what, plural(len(r.Base), "run"), len(r.Head))
	if len(t.Rows) > 1 {
		lead += " A row's change allows for the machine's speed."
	}
	return section{lead: lead, table: t, end: r.sensitivity(e)}
}

// sensitivity says what size of change the runs could have shown.
func (r *Result) sensitivity(e *Event) string {
	tested := e.tested()
	rows := slices.DeleteFunc(slices.Clone(tested), func(row Row) bool { return row.Before == 0 || !isPositive(row.Detectable) })
	var sizes []string
	if len(rows) > 0 {
		hottest := slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(a.Before, b.Before) })
		sizes = append(sizes, formatChange(hottest.Detectable)+" in the hottest")
	}
	if len(rows) > 2 {
		slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Detectable, b.Detectable) })
		sizes = append(sizes, formatChange(rows[len(rows)/2].Detectable)+" in a typical one")
	}
	if isPositive(e.Total.Detectable) {
		sizes = append(sizes, formatChange(e.Total.Detectable)+" in the total")
	}
	text := "Tested " + plural(len(tested), r.rowNoun()) + "."
	if len(sizes) > 0 {
		text += " These runs could have shown " + strings.Join(sizes, ", ") + "."
	}
	return text + " More runs sharpen this."
}

func isPositive(x float64) bool { return x > 0 && !math.IsInf(x, 0) }

var outcomeWords = map[verdict.Outcome]string{
	verdict.Untested: "untested", verdict.Unchanged: "unchanged", verdict.Improved: "improved", verdict.Regressed: "regressed",
}

func (r Row) isNew() bool      { return r.Before == 0 && r.After > 0 }
func (r Row) isVanished() bool { return r.After == 0 && r.Before > 0 }
func (r Row) isChanged() bool  { return r.Outcome == verdict.Regressed || r.Outcome == verdict.Improved }

// isNews reports whether a row is worth showing unasked. Small rows come and go by chance.
func (r Row) isNews() bool {
	return r.isChanged() || r.Outcome != verdict.Untested && (r.isNew() || r.isVanished())
}

func (r Row) result() string {
	if r.Outcome == verdict.Unchanged && r.isNews() {
		return "unproven"
	}
	return outcomeWords[r.Outcome]
}

// figures returns the cells from Before to Share.
func (r Row) figures(unit Unit) []string {
	var interval string
	if !r.isNew() && !r.isVanished() && r.Outcome != verdict.Untested {
		interval = formatChange(r.Low) + " to " + formatChange(r.High)
	}
	return []string{unit.format(r.Before), unit.format(r.After), r.changeText(), interval, fmt.Sprintf("%.1f%%", 100*r.ShareAfter)}
}

func (r Row) changeText() string {
	switch {
	case r.isNew():
		return "new"
	case r.isVanished():
		return "vanished"
	case r.Outcome == verdict.Untested:
		return ""
	}
	return formatChange(r.Change.Change)
}

func formatChange(fraction float64) string {
	switch percent := 100 * fraction; {
	case !(percent < 1e5): // or not a number
		return "any"
	case math.Abs(percent) >= 99.95:
		return fmt.Sprintf("%+.0f%%", percent)
	default:
		return fmt.Sprintf("%+.1f%%", percent)
	}
}

// format writes a cost with three or four digits.
func (u Unit) format(cost float64) string {
	switch {
	case cost == 0:
		return "-"
	case u != Nanoseconds && cost < 100 && cost == math.Trunc(cost):
		return fmt.Sprint(cost)
	}
	suffixes, limit := []string{"", "K", "M", "G", "T"}, 9999.5
	if u == Nanoseconds {
		suffixes, limit = []string{" ns", " us", " ms", " s"}, 999.5
	}
	for len(suffixes) > 1 && cost >= limit {
		cost, suffixes = cost/1000, suffixes[1:]
	}
	decimals := 0
	if cost < 9.995 {
		decimals = 2
	} else if cost < 99.95 {
		decimals = 1
	}
	return fmt.Sprintf("%.*f%s", decimals, cost, suffixes[0])
}

func (r *Result) budgetSection() section {
	t := table.Table{Columns: []table.Column{
		{Title: "Result"}, {Title: "Share", Number: true}, {Title: "Limit", Number: true}, {Title: "Budget", Code: true},
	}}
	several := slices.ContainsFunc(r.Budgets, func(s Spending) bool { return s.Event != r.Budgets[0].Event })
	if several {
		t.Columns = append(t.Columns, table.Column{Title: "Event"})
	}
	for _, s := range r.Budgets {
		result := "within"
		if s.Exceeded() {
			result = "exceeded"
		} else if !s.Matched {
			result = "no match"
		}
		t.Add([]string{result, fmt.Sprintf("%.2f%%", s.Used), fmt.Sprintf("%g%%", s.Percent), s.Glob, s.Event}[:len(t.Columns)]...)
	}
	return section{lead: "Budgets, over " + plural(len(r.Head), "run") + " of the head.", table: t}
}
