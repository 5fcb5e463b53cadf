// Package diff compares two sets of runs of a program, and writes what it finds.
// It lines up the runs' events and rows; package verdict does the statistics.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/verdict"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Run is one recording, or what was saved of one.
type Run struct {
	Name    string // for messages
	Profile *profile.Profile

	// Saved says what kind of file the run was saved as, and is empty for a
	// recording. The other fields are then those of a saved.Input.
	Saved     string
	Inclusive *profile.Profile
	Keys      []report.Field
	Totals    []report.Weight
	Uncounted error
	Partial   error
}

// Options says what to compare, and how strictly.
type Options struct {
	// Keys tell rows apart. With none, they are DSO and Symbol, as far as all runs have them.
	Keys []report.Field
	// Report gives the filters and the style of names. Its columns are ignored.
	Report   report.Options
	Children bool   // weigh each row with all that it calls
	Event    string // empty for each that all runs have
	Graphs   bool   // keep what [Result.HTML] draws

	Thresholds verdict.Thresholds
	Budgets    []Budget
}

// A Result is all that a comparison found.
type Result struct {
	Base, Head []string // the runs' names
	Keys       []report.Field
	Children   bool
	Thresholds verdict.Thresholds

	Events  []Event // none if only budgets were checked
	Budgets []Spending

	// Doubts are the reasons why the figures can't be trusted. Notes are only worth knowing.
	Doubts, Notes []string
}

// An Event is the comparison of one event's rows.
type Event struct {
	Name  string // empty if no run tells
	Unit  Unit
	Rows  []Row // in the order of [verdict.Result.Rows]
	Total Row

	graph *graph // nil without Options.Graphs
}

// A Row is a change, with the value of each of the result's keys.
type Row struct {
	Names []string
	verdict.Change
}

// A Unit is what costs are measured in.
type Unit string

// The values of Unit.
const (
	Nanoseconds Unit = "nanoseconds"
	Events      Unit = "events"
	Samples     Unit = "samples"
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
	case r.count(verdict.Regressed) > 0 || r.totalIs(verdict.Regressed) || r.overBudget() > 0:
		return Regression
	}
	return Pass
}

func (r *Result) count(outcome verdict.Outcome) (rows int) {
	for _, e := range r.Events {
		for _, row := range e.Rows {
			if row.Outcome == outcome {
				rows++
			}
		}
	}
	return rows
}

func (r *Result) totalIs(outcome verdict.Outcome) bool {
	return slices.ContainsFunc(r.Events, func(e Event) bool { return e.Total.Outcome == outcome })
}

// A comparison is a Result in the making.
type comparison struct {
	Options
	result *Result
	runs   []*run // the base's, and then the head's
	bases  int
}

// Compare judges head against base. With no base, it only checks the budgets.
func Compare(base, head []Run, opts Options) (*Result, error) {
	c := &comparison{Options: opts, bases: len(base), runs: newRuns(slices.Concat(base, head))}
	if err := cmp.Or(c.checkSamples(), c.settleKeys()); err != nil {
		return nil, err
	}
	c.result = &Result{Base: names(base), Head: names(head), Children: c.Children, Thresholds: c.Thresholds}
	if err := c.checkCounts(); err != nil {
		return nil, err
	}
	c.settleNames()
	events, err := c.pairEvents()
	if err != nil {
		return nil, err
	}
	if len(opts.Keys) == 0 {
		c.allowForRenamedFiles(events[0])
	}
	c.result.Keys = c.Keys
	if err := c.applyFilters(); err != nil {
		return nil, err
	}
	c.Thresholds.Alpha /= float64(len(events))
	for _, e := range events {
		c.doubtRuns(e)
		if c.bases > 0 {
			c.judge(e)
		}
		if err := c.checkBudgets(e); err != nil {
			return nil, err
		}
	}
	return c.result, nil
}

func names(runs []Run) []string {
	all := make([]string, len(runs))
	for i, r := range runs {
		all[i] = r.Name
	}
	return all
}

func (c *comparison) checkSamples() error {
	for _, r := range c.runs {
		if len(r.Profile.Samples) == 0 {
			return fmt.Errorf("%s: %w", r.Name, report.ErrNoSamples)
		}
	}
	return nil
}

// checkCounts leaves only the budgets to check if a run has shares but no counts.
func (c *comparison) checkCounts() error {
	i := slices.IndexFunc(c.runs, func(r *run) bool { return r.Uncounted != nil })
	if i < 0 || c.bases == 0 {
		return nil
	}
	r := c.runs[i]
	if len(c.Budgets) == 0 {
		return fmt.Errorf("%s: %w; only --budget works without counts", r.Name, r.Uncounted)
	}
	c.note("The runs were not compared, and only the budgets were checked. %s: %v.", r.Name, r.Uncounted)
	c.runs, c.bases = c.runs[c.bases:], 0
	return nil
}

// minSamples is the size of a run below which a row of 1% is less than one sample.
const minSamples = 100

// doubtRuns notes the runs that are damaged, or too short to tell anything.
func (c *comparison) doubtRuns(e event) {
	var damaged, short []string
	for i, r := range c.runs {
		if len(r.Profile.Damage) > 0 {
			damaged = append(damaged, r.Name)
		}
		for _, outlier := range r.Profile.Outliers {
			c.doubt("In %s, %v. Record it again, or leave it out.", r.Name, outlier)
		}
		if r.Partial != nil {
			c.note("%s: %v.", r.Name, r.Partial)
		}
		if r.Uncounted == nil && e.in(i).whole(r).Samples < minSamples {
			short = append(short, r.Name)
		}
	}
	if len(damaged) > 0 {
		c.doubt("Part of %s is damaged or missing: record it again, or leave it out.", listRuns(damaged))
	}
	if len(short) > 0 {
		c.doubt("There are fewer than %d samples%s in %s: record for longer, or raise perf record's -F.", minSamples, e.of(), listRuns(short))
	}
}

// judge adds the verdict on one event.
func (c *comparison) judge(e event) {
	unit := c.unit(e)
	sheets := make([]*sheet, len(c.runs))
	for i, r := range c.runs {
		sheets[i] = c.newSheet(r, e.in(i), unit)
	}
	c.setAsideUnnamed(sheets)
	c.setAsideOmitted(sheets)
	runs := make([]verdict.Run, len(sheets))
	for i, s := range sheets {
		runs[i] = s.Run
	}
	judged := verdict.Compare(runs[:c.bases], runs[c.bases:], c.Thresholds)
	result := Event{Name: e.name, Unit: unit, Total: Row{Change: judged.Total}}
	for _, change := range judged.Rows {
		result.Rows = append(result.Rows, Row{splitKey(change.Key, len(c.Keys)), change})
	}
	if result.Total.Outcome == verdict.Untested && len(result.tested()) == 0 {
		c.doubt("Too few samples%s pass the filters for anything to be tested.", e.of())
	}
	if c.Graphs {
		result.graph = c.newGraph(e, unit)
	}
	c.result.Events = append(c.result.Events, result)
}

func (e *Event) tested() []Row {
	return slices.DeleteFunc(slices.Clone(e.Rows), func(r Row) bool { return r.Outcome == verdict.Untested })
}

func (c *comparison) note(format string, args ...any)  { addOnce(&c.result.Notes, format, args...) }
func (c *comparison) doubt(format string, args ...any) { addOnce(&c.result.Doubts, format, args...) }

func addOnce(list *[]string, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// listRuns names the first few runs.
func listRuns(names []string) string {
	const listed = 2
	if len(names) <= listed {
		return strings.Join(names, " and ")
	}
	return strings.Join(names[:listed], ", ") + " and " + plural(len(names)-listed, "more run")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
