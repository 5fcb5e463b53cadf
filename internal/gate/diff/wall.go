package diff

import (
	"slices"

	"github.com/perfrep/perfrep/internal/gate/verdict"
)

// comparesWallTime reports whether the runs' lengths can be compared. Outside
// pairs, they say more about the machine's load than about the program.
func (c *comparison) comparesWallTime() bool {
	return c.result.Paired && !c.FixedTime && !slices.ContainsFunc(c.runs, func(r *run) bool { return r.wall == 0 })
}

// allowsShortRuns reports whether a run may have few samples or none, as that
// of a program that mostly waits has: wall time gives a verdict all the same.
func (c *comparison) allowsShortRuns() bool { return c.Pairing == Paired && c.comparesWallTime() }

func (c *comparison) compareWallTime(events []event) {
	if !c.comparesWallTime() {
		return
	}
	walls := make([]float64, len(c.runs))
	for i, r := range c.runs {
		walls[i] = float64(r.wall)
	}
	wall := c.testWallTimes(walls)
	if wall.Outcome == verdict.Regressed && c.isFiltered() && len(c.result.Events) > 0 && !c.regressesWithoutHiddenCode(walls, events) {
		wall.Outcome, wall.RuledOut, c.result.wallIsHidden = verdict.Unchanged, true, true
	}
	if c.result.Wall = &wall; c.Together && wall.Outcome.IsChange() {
		c.note("The two sides shared a CPU, so each one's wall time includes waiting for the other, and a change in it looks smaller than it is.")
	}
}

func (c *comparison) testWallTimes(walls []float64) verdict.Change {
	return verdict.CompareExact(walls[:c.bases], walls[c.bases:], verdict.Options{Thresholds: c.result.Thresholds, Paired: true})
}

// regressesWithoutHiddenCode reports whether wall time still regresses without the CPU time
// that was added to hidden code. Only a clock or cycles can tell that.
func (c *comparison) regressesWithoutHiddenCode(walls []float64, events []event) bool {
	at := slices.IndexFunc(events, event.measuresTime)
	if at < 0 {
		return false
	}
	e, rest := events[at], slices.Clone(walls)
	shown := c.totals(e, c.rowQuery())
	hidden := func(i int) float64 { return float64(e.in(i).whole(c.runs[i]).Period) - float64(shown[i].Period) }
	for base := range c.bases {
		head, nanoseconds := c.bases+base, 1.0
		if !e.isClock() { // at most
			nanoseconds = walls[base] / float64(max(e.in(base).whole(c.runs[base]).Period, 1))
		}
		rest[head] = max(walls[head]-nanoseconds*(hidden(head)-hidden(base)), 1)
	}
	return c.testWallTimes(rest).Outcome == verdict.Regressed
}
