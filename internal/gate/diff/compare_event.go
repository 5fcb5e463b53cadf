package diff

import (
	"errors"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// compareEvent adds the verdict on one event.
func (c *comparison) compareEvent(e event) error {
	q := c.rowQuery()
	costs, err := c.costs(e, q)
	if !c.hasEnoughSamples(e) && (err == nil || errors.Is(err, report.ErrNoSamples)) {
		return nil
	}
	if err != nil || c.bases == 0 {
		return err
	}
	c.excludeUnnamed(costs)
	c.excludeOmitted(costs)
	c.excludeOverlapping(e, costs)

	result := Event{Name: e.name, Unit: c.unit(e), withCallees: q.withCallees, hasStacks: c.haveCallers(), filtered: c.isFiltered(), waits: e.hasWaits()}
	opts := verdict.Options{Thresholds: c.Thresholds, Paired: c.result.Paired, Shares: c.FixedTime, Waits: e.hasWaits(), Calls: c.calls(e, q)}
	if c.Children {
		if opts.Self, err = c.compareSelf(e, costs, opts); err != nil {
			return err
		}
	}
	result.Result = c.compareCosts(costs, opts)
	if result.Total.Outcome == verdict.Untested && len(result.tested()) == 0 {
		c.doubt("Too few samples%s pass the filters for anything to be tested.", e.of())
	}
	if c.Graphs {
		result.graph, result.lines = c.newGraph(e, q, &result, opts.Calls), c.compareLines(e, q, &result)
	}
	c.result.Events = append(c.result.Events, result)
	return nil
}

// rowQuery returns the query for the rows that are judged.
func (c *comparison) rowQuery() query {
	q := c.query(c.Keys)
	q.withCallees = len(q.filter.DSOs) > 0 && !c.Children && c.haveCallers()
	return q
}

func (c *comparison) compareCosts(costs []*runCosts, opts verdict.Options) verdict.Result {
	runs := make([]verdict.Run, len(costs))
	for i, rc := range costs {
		runs[i] = rc.Run
	}
	return verdict.Compare(runs[:c.bases], runs[c.bases:], opts)
}

// compareSelf compares all rows by their own cost, and makes those costs the controls of the inclusive rows.
func (c *comparison) compareSelf(e event, inclusive []*runCosts, opts verdict.Options) (*verdict.Result, error) {
	q := query{keys: c.Keys}
	self, err := c.costs(e, q)
	if err != nil {
		return nil, err
	}
	for i := range self {
		inclusive[i].Others = self[i].Rows
	}
	opts.Calls = c.calls(e, q)
	return new(c.compareCosts(self, opts)), nil
}

// minSamples is the size of a run below which a row of 1% is less than one sample.
const minSamples = 100

// hasEnoughSamples adds a doubt if any run is too short to compare. It reports
// false only if the event can be skipped, because wall time gives a verdict.
func (c *comparison) hasEnoughSamples(e event) bool {
	if e.hasWaits() { // a single one is measured exactly
		return true
	}
	var short []string
	var all report.Weight
	for i, r := range c.runs {
		whole := e.in(i).whole(r)
		if add(&all, whole); r.saved.Uncounted == nil && whole.Samples < minSamples {
			short = append(short, r.name)
		}
	}
	switch {
	case c.allowsShortRuns() && all.Samples < 2*minSamples:
		c.note("There are too few samples%s to compare: %d in all runs.", e.of(), all.Samples)
		if c.isFiltered() {
			c.note("The filters don't apply to wall time.")
		}
		return false
	case !c.allowsShortRuns() && len(short) > 0:
		advice := "run for longer, or sample more often"
		if c.comparesWallTime() {
			advice += "; or give --paired, to judge these pairs as they are"
		}
		c.doubt("There are fewer than %d samples%s in %s: %s.", minSamples, e.of(), listRuns(short), advice)
	}
	return true
}
