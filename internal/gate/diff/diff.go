// Package diff compares two sets of runs of a program, and writes what it finds.
// It lines up the runs' events and rows; package verdict does the statistics.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// Options says what to compare, and how strictly.
type Options struct {
	// Keys tell rows apart. With none, they are DSO and Symbol, as far as all runs have them.
	Keys []report.Field
	// Report gives the filters and the style of names. Its columns are ignored.
	Report   report.Options
	Children bool   // weigh each row with all that it calls
	Event    string // empty for each that all runs have
	Graphs   bool   // keep what [Result.HTML] draws

	Pairing   Pairing
	Together  bool // the runs of each pair shared a CPU
	FixedTime bool // the runs did different amounts of work, so only shares are compared

	Thresholds verdict.Thresholds
	Budgets    []Budget
}

// A comparison is the state from which a Result is built.
type comparison struct {
	Options
	*Runs
	result *Result
	runs   []*run // the base's, and then the head's
	bases  int
}

// Compare judges the head's runs against the base's. With no base, it only checks the budgets.
func Compare(runs *Runs, opts Options) (*Result, error) {
	r, err := compare(runs, opts)
	if err != nil || !opts.isFiltered() || r.Verdict() != Pass || len(r.Events) == 0 {
		return r, err
	}
	opts.Report.Filter, opts.Report.DropUnresolved = report.Filter{}, false
	opts.Children, opts.Graphs, opts.Budgets = false, false, nil
	// A report that was saved with the filter lacks the other rows, so an error here is ignored.
	if whole, err := compare(runs, opts); err == nil && whole.Verdict() == Regression {
		r.Unfiltered = whole
	}
	return r, nil
}

func compare(runs *Runs, opts Options) (*Result, error) {
	base, head := runs.sides[Base], runs.sides[Head]
	c := &comparison{Options: opts, Runs: runs, runs: slices.Concat(base, head), bases: len(base)}
	c.result = &Result{Base: names(base), Head: names(head), Children: c.Children, FixedTime: c.FixedTime, Thresholds: c.Thresholds}
	for _, step := range []func() error{c.pairRuns, c.checkSamples, c.chooseKeys, c.checkCounts, c.chooseNames} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	events, err := c.pairEvents()
	if err != nil {
		return nil, err
	}
	if len(opts.Keys) == 0 {
		c.allowForRenamedFiles(events[0])
	}
	c.result.Keys = c.Keys
	c.checkDamage()
	c.Thresholds.Alpha /= float64(max(len(events), 1))
	for _, e := range events {
		if err := cmp.Or(c.compareEvent(e), c.checkBudgets(e)); err != nil {
			return nil, err
		}
	}
	c.compareWallTime(events)
	return c.result, nil
}

func names(runs []*run) []string {
	all := make([]string, len(runs))
	for i, r := range runs {
		all[i] = r.name
	}
	return all
}

func (c *comparison) checkSamples() error {
	for _, r := range c.runs {
		if len(r.samples) == 0 && !c.allowsShortRuns() {
			return fmt.Errorf("%s: %w", r.name, report.ErrNoSamples)
		}
	}
	return nil
}

// checkCounts leaves only the budgets to check if a run has shares but no counts.
func (c *comparison) checkCounts() error {
	i := slices.IndexFunc(c.runs, func(r *run) bool { return r.saved.Uncounted != nil })
	if i < 0 || c.bases == 0 {
		return nil
	}
	r := c.runs[i]
	if len(c.Budgets) == 0 {
		return fmt.Errorf("%s: %w; only --budget works without counts", r.name, r.saved.Uncounted)
	}
	c.note("The runs were not compared, and only the budgets were checked. %s: %v.", r.name, r.saved.Uncounted)
	c.runs, c.bases, c.result.Paired = c.runs[c.bases:], 0, false
	return nil
}

func (c *comparison) checkDamage() {
	var damaged []string
	for _, r := range c.runs {
		if r.damaged {
			damaged = append(damaged, r.name)
		}
		for _, outlier := range r.outliers {
			c.doubt("In %s, %v. Record it again, or leave it out.", r.name, outlier)
		}
		if r.saved.Partial != nil {
			c.note("%s: %v.", r.name, r.saved.Partial)
		}
	}
	if len(damaged) > 0 {
		c.doubt("Part of %s is damaged or missing: record it again, or leave it out.", listRuns(damaged))
	}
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
