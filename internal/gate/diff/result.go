package diff

import (
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// A Result is all that a comparison found.
type Result struct {
	Base, Head []string // the runs' names
	Keys       []report.Field
	Children   bool
	Paired     bool
	FixedTime  bool
	Thresholds verdict.Thresholds

	Events  []Event         // none if only budgets were checked, or only wall time
	Wall    *verdict.Change // nil unless the runs are pairs with a known wall time
	Budgets []BudgetUsage

	// Unfiltered is the comparison without the filters, if only that shows a regression.
	Unfiltered *Result
	// Conclusive means that pairs were run until there was a verdict.
	Conclusive bool
	// TimeLimit is the time that pairs were run for, if it ran out before there was a verdict.
	TimeLimit time.Duration

	// Doubts are the reasons why the figures can't be trusted. Notes are only worth knowing.
	Doubts, Notes []string

	wallIsHidden bool // it rose, but by the code that the filters hide
}

// An Event is the comparison of one event's rows. Their keys are the values of
// the result's keys, joined by keySeparator.
type Event struct {
	Name string // empty if no run names it
	Unit Unit
	verdict.Result

	filtered, hasStacks, waits bool
	withCallees                bool                    // each row has what it calls outside the filter's files
	graph                      *graph                  // nil without Options.Graphs
	lines                      map[string][]lineChange // of the rows that regressed, where they are known
}

// A Unit is what costs are measured in.
type Unit string

// The values of Unit.
const (
	Nanoseconds Unit = "nanoseconds"
	Events      Unit = "events"
	Samples     Unit = "samples"
	Percent     Unit = "percent" // of the run
)

// A Verdict sums up a result.
type Verdict string

// The values of Verdict.
const (
	Pass         Verdict = "pass"
	Regression   Verdict = "regression" // or a budget was exceeded
	Inconclusive Verdict = "inconclusive"
)

// Verdict returns the result in a word. Any doubt outweighs what the figures say.
func (r *Result) Verdict() Verdict {
	switch {
	case len(r.Doubts) > 0:
		return Inconclusive
	case r.hasRegressed() || r.overBudget() > 0:
		return Regression
	}
	return Pass
}

func (r *Result) hasRegressed() bool {
	return r.firstWith(verdict.Regressed) != nil || r.wallIs(verdict.Regressed)
}

// RuledOut reports whether the runs rule out any regression of the thresholds' size.
func (r *Result) RuledOut() bool {
	return (r.Wall == nil || r.Wall.RuledOut) && !slices.ContainsFunc(r.Events, func(e Event) bool { return !e.RuledOut() })
}

// firstWith returns the first event in which a row or the total has an outcome, or nil.
func (r *Result) firstWith(outcome verdict.Outcome) *Event {
	for i := range r.Events {
		if r.Events[i].Has(outcome) {
			return &r.Events[i]
		}
	}
	return nil
}

// nameOf returns one of the names in a row's key, or nothing if the rows lack that field.
func (r *Result) nameOf(key string, field report.Field) string {
	if i := slices.Index(r.Keys, field); i >= 0 {
		return splitKey(key, len(r.Keys))[i]
	}
	return ""
}

func (r *Result) wallIs(outcome verdict.Outcome) bool {
	return r.Wall != nil && r.Wall.Outcome == outcome
}

func (e *Event) tested() []verdict.Change {
	return slices.DeleteFunc(slices.Clone(e.Rows), func(r verdict.Change) bool { return r.Outcome == verdict.Untested })
}
