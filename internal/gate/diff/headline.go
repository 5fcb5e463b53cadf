package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// A headline is the first line of a result: the verdict, where to look, and by how much.
type headline struct {
	*Result
	quote func(string) string // makes a name safe in the output's format
}

func (r *Result) headline(quote func(string) string) string {
	h := headline{r, quote}
	switch v := r.Verdict(); {
	case v == Inconclusive:
		return "No verdict: these runs can't be trusted"
	case v == Regression:
		return "Regression: " + h.regressions()
	case r.Unfiltered != nil:
		return "No regression within the filter, but one outside it: " + headline{r.Unfiltered, quote}.regressions()
	case len(r.Events) == 0 && r.Wall == nil:
		return "Within budget"
	}
	inShares := ""
	if r.FixedTime {
		inShares = " in any share"
	}
	text, found := "No regression found"+inShares, h.harmlessChanges()
	if r.Conclusive {
		text = "No regression" + inShares + ": " + r.runsText() + " rule out one as large as the thresholds"
		return strings.TrimSuffix(text+"; "+found, "; ")
	}
	if r.TimeLimit > 0 {
		text += fmt.Sprintf(" in %g s", r.TimeLimit.Seconds())
	} else if found != "" {
		text = "No regression" + inShares
	}
	if found != "" {
		text += ": " + found
	}
	if detectionLimits := h.detectionLimits(); detectionLimits != "" {
		text += "; these runs could only have shown " + detectionLimits
	}
	return text
}

func (h headline) regressions() string {
	var found []string
	if n := h.overBudget(); n > 0 {
		found = append(found, plural(n, "budget")+" exceeded")
	}
	e := h.firstWith(verdict.Regressed)
	if e != nil && e.Cause != nil {
		found = append(found, h.cause(e))
		if n := e.Count(verdict.Regressed); n > 1 {
			found = append(found, h.count(n, "more"))
		}
	}
	if e != nil && e.Total.Outcome == verdict.Regressed {
		total := h.totalChange(e.totalName(), e, e.Total)
		if e.Cause == nil {
			total += ", and no " + h.rowNoun() + " stands out"
		}
		found = append(found, total)
	}
	if h.wallIs(verdict.Regressed) {
		found = append(found, h.wallChange())
	}
	return strings.Join(found, "; ")
}

// cause names the function to look at first, and then its caller or callee.
func (h headline) cause(e *Event) string {
	path := e.Cause.Path
	last := path[len(path)-1]
	if e.Cause.Self {
		text := fmt.Sprintf("%s costs %s more%s", h.name(last.Key), e.amount(last.Added), e.ofTotal(last.Added))
		if i := slices.IndexFunc(e.Rows, func(r verdict.Change) bool { return r.Key == last.Key }); i >= 0 && e.Rows[i].Outcome == verdict.Regressed {
			text = h.rowChange(e, e.Rows[i])
		}
		if path[0].Key != last.Key {
			text += ", under " + h.name(path[0].Key)
		}
		return text
	}
	added := path[0].Added
	text := fmt.Sprintf("%s spends %s more in %s%s", h.name(path[0].Key), e.amount(added), h.name(path[1].Key), e.ofTotal(added))
	if len(path) > 2 && last.Added > added/2 {
		text += ", mostly in " + h.name(last.Key)
	}
	return text
}

func (h headline) rowChange(e *Event, row verdict.Change) string {
	if i := slices.IndexFunc(e.Moves, func(m verdict.Move) bool { return m.To[0] == row.Key && (len(m.To) == 1 || m.Cost >= row.Added/2) }); i >= 0 {
		both := e.Moves[i].Together
		return fmt.Sprintf("%s took cost from %s, and adds %s to it%s",
			h.name(row.Key), h.name(e.Moves[i].From[0]), e.amount(both.Added), e.ofTotal(both.Added))
	}
	if isNew(row) {
		return fmt.Sprintf("%s is new and costs %s%s", h.name(row.Key), e.amount(row.After), e.ofTotal(row.Added))
	}
	if row.Change > 10 { // a percentage of next to nothing
		return fmt.Sprintf("%s costs %s more%s", h.name(row.Key), e.amount(row.Added), e.ofTotal(row.Added))
	}
	return fmt.Sprintf("%s costs %s more, or %s%s", h.name(row.Key), formatSize(row.Change), e.amount(row.Added), e.ofTotal(row.Added))
}

// ofTotal puts an added cost in proportion.
func (e *Event) ofTotal(added float64) string {
	if e.Unit == Percent || e.Total.Before == 0 {
		return ""
	}
	return " (" + formatSize(added/e.Total.Before) + " of " + e.totalName() + ")"
}

func (e *Event) totalName() string {
	if e.filtered {
		return "the filtered total"
	}
	return "the total"
}

func (h headline) totalChange(what string, e *Event, total verdict.Change) string {
	if len(h.Events) > 1 && e != nil {
		what += " of " + h.quote(e.Name)
	}
	switch {
	case isNew(total):
		return what + " is new"
	case total.Outcome == verdict.Improved:
		return what + " is down " + formatSize(total.Change)
	}
	return what + " is up " + formatSize(total.Change)
}

func (h headline) wallChange() string {
	return h.totalChange("wall time", nil, *h.Wall) +
		fmt.Sprintf(", from %s to %s", Nanoseconds.format(h.Wall.Before), Nanoseconds.format(h.Wall.After))
}

func (h headline) count(rows int, amount string) string {
	if rows == 1 {
		return "1 " + h.rowNoun() + " costs " + amount
	}
	return plural(rows, h.rowNoun()) + " cost " + amount
}

// harmlessChanges describes improvements and moves.
func (h headline) harmlessChanges() string {
	var found []string
	if e := h.firstWith(verdict.Improved); e != nil {
		if n := e.Count(verdict.Improved); n > 0 {
			found = append(found, h.count(n, "less"))
		}
		if e.Total.Outcome == verdict.Improved {
			found = append(found, h.totalChange(e.totalName(), e, e.Total))
		}
	}
	if h.wallIs(verdict.Improved) {
		found = append(found, h.wallChange())
	}
	if e := h.firstWith(verdict.Moved); e != nil && len(e.Moves) > 0 {
		verb := "moved"
		if !e.hasStacks { // nothing shows that the two are related
			verb = "may have moved"
		}
		found = append(found, "cost "+verb+" from "+h.names(e.Moves[0].From)+" to "+h.names(e.Moves[0].To))
	}
	return strings.Join(found, ", ")
}

// detectionLimits lists the smallest changes that the runs could have shown.
// It omits those near the threshold, unless time ran out.
func (h headline) detectionLimits() string {
	const large = 3 // times the threshold
	var sizes []string
	add := func(size float64, where string) {
		if size > 0 && (size > large*max(h.Thresholds.MinIncrease, verdict.Defaults.MinIncrease) || h.TimeLimit > 0) {
			sizes = append(sizes, formatChange(size)+" in "+where)
		}
	}
	if len(h.Events) > 0 {
		e := &h.Events[0]
		if rows := e.rowsWithDetectable(); len(rows) > 0 {
			add(hottest(rows).Detectable, "the hottest "+h.rowNoun())
		}
		if !h.FixedTime || e.filtered {
			add(e.Total.Detectable, "the total")
		}
	}
	if h.Wall != nil {
		add(h.Wall.Detectable, "wall time")
	}
	return strings.Join(sizes, ", ")
}

func (h headline) name(key string) string {
	const width = 100
	return h.quote(abbreviate(h.label(key), width))
}

func (h headline) names(keys []string) string {
	if len(keys) == 1 {
		return h.name(keys[0])
	}
	return h.name(keys[0]) + " and " + plural(len(keys)-1, "other")
}

// label returns what a sentence calls a row: its function or line if it has one, and else all of its names.
func (r *Result) label(key string) string {
	return cmp.Or(r.nameOf(key, report.SourceLine), r.nameOf(key, report.Symbol), strings.Join(splitKey(key, len(r.Keys)), " "))
}
