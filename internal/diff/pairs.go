package diff

import (
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/verdict"
)

// Pairing says whether each run of the head is tested against the base's of the same number.
type Pairing uint8

// The values of Pairing.
const (
	PairedIfInTurns Pairing = iota
	Paired
	Unpaired
)

func (c *comparison) pairRuns() error {
	heads := len(c.runs) - c.bases
	if c.Pairing == Paired && c.bases != heads {
		return fmt.Errorf("--paired needs as many runs on each side, but the base has %d and the head %d", c.bases, heads)
	}
	c.result.Paired = c.Pairing == Paired || c.Pairing == PairedIfInTurns && c.bases == heads && c.tookTurns()
	return nil
}

// tookTurns reports whether one machine recorded each pair before the next began.
func (c *comparison) tookTurns() bool {
	var ended uint64
	for i, base := range c.runs[:c.bases] {
		head := c.runs[c.bases+i]
		if base.host != c.runs[0].host || head.host != base.host || min(base.first, head.first) <= ended ||
			base.first == head.first && base.last == head.last { // one run on both sides
			return false
		}
		ended = max(base.last, head.last)
	}
	return c.bases > 1
}

// judgesWallTime reports whether the runs' lengths can be compared. Outside
// pairs, they say more about the machine's load than about the program.
func (c *comparison) judgesWallTime() bool {
	return c.result.Paired && !c.FixedTime && !slices.ContainsFunc(c.runs, func(r *run) bool { return r.wall == 0 })
}

// allowsShortRuns reports whether a run may have few samples or none, as that
// of a program that mostly waits has: wall time gives a verdict all the same.
func (c *comparison) allowsShortRuns() bool { return c.Pairing == Paired && c.judgesWallTime() }

func (c *comparison) judgeWallTime(e event) {
	if !c.judgesWallTime() {
		return
	}
	walls, perCost := make([]float64, len(c.runs)), make([]float64, len(c.runs))
	for i, r := range c.runs {
		walls[i] = float64(r.wall)
		perCost[i] = walls[i] / float64(max(e.in(i).whole(r).Period, 1))
	}
	opts := verdict.Options{Thresholds: c.result.Thresholds, Paired: true}
	wall := verdict.CompareExact(walls[:c.bases], walls[c.bases:], opts)
	// Wall time is that of all code. What the filters hide must not fail them, but added waiting does.
	if wall.Outcome == verdict.Regressed && c.isFiltered() && len(c.result.Events) > 0 && c.result.Verdict() == Pass {
		if waiting := verdict.CompareExact(perCost[:c.bases], perCost[c.bases:], opts); waiting.Outcome != verdict.Regressed {
			wall.Outcome, wall.RuledOut = verdict.Unchanged, waiting.RuledOut
		}
	}
	c.result.Wall = &wall
}
