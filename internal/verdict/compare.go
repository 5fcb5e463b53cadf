package verdict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// The rows together, and the total, each get a part of the accepted chance of a
	// false alarm. The rest is in reserve: real noise has longer tails than the model's.
	rowsPart, totalPart = 0.25, 0.02
	// missChance is that of overlooking a change as large as Detectable.
	missChance = 0.2
)

// A comparison is the state of one call of Compare.
type comparison struct {
	Thresholds
	quantiles
	total  *series
	gauge  *gauge
	noise  noise
	chance float64 // of a false alarm, for each row
}

// Compare judges the head's runs against the base's. Each side needs at least one.
func Compare(base, head []Run, t Thresholds) Result {
	runs := slices.Concat(base, head)
	totals := make([]Weight, len(runs))
	for i, run := range runs {
		totals[i] = run.Total
	}
	rows := collect(runs, len(base), func(r Run) map[string]Weight { return r.Rows })
	others := collect(runs, len(base), func(r Run) map[string]Weight { return r.Others })
	c := &comparison{Thresholds: t, quantiles: quantiles{}, total: newSeries("", totals, len(base)), gauge: newGauge(slices.Concat(rows, others))}
	tested := slices.DeleteFunc(slices.Clone(rows), func(s *series) bool { return !c.tests(s) })
	c.noise, c.chance = learnNoise(c.gauge.anchors, c.gauge.without), t.Alpha*rowsPart/float64(max(len(tested), 1))

	result := Result{Total: c.describe(c.total)}
	if c.total.samples > 0 {
		c.judge(&result.Total, estimateAlone(c.total), t.Alpha*totalPart)
	}
	onlyMoved := c.onlyMoved(rows)
	for _, s := range rows {
		change := c.describe(s)
		if c.tests(s) {
			change = c.judgeRow(s)
			if s.isNewOrVanished() && onlyMoved[change.Outcome] {
				change.Outcome = Unchanged
			}
		}
		result.Rows = append(result.Rows, change)
	}
	slices.SortStableFunc(result.Rows, func(a, b Change) int {
		return cmp.Or(cmp.Compare(max(b.Outcome, Unchanged), max(a.Outcome, Unchanged)), cmp.Compare(b.size(), a.size()))
	})
	return result
}

func (c *comparison) describe(s *series) Change {
	change := Change{Key: s.key}
	change.Before, change.After = s.costs()
	before, after := c.total.costs()
	if before > 0 {
		change.ShareBefore = change.Before / before
	}
	if after > 0 {
		change.ShareAfter = change.After / after
	}
	return change
}

func (c *comparison) tests(s *series) bool {
	change := c.describe(s)
	return s.samples > 0 && max(change.ShareBefore, change.ShareAfter) >= c.MinShare
}

func (c *comparison) judgeRow(s *series) Change {
	change, slowness := c.describe(s), c.gauge.without(s)
	if slowness == nil {
		c.judge(&change, estimateAlone(s), c.chance)
		return change
	}
	c.judge(&change, c.noise.estimate(s, slowness), c.chance)

	// When most rows really changed, the gauge takes that for the machine, and
	// a row that stood still would seem to have gone the other way.
	measured := shift(s.logs, s.split)
	if change.Outcome == Regressed && measured < math.Log1p(c.MinIncrease) ||
		change.Outcome == Improved && measured > -math.Log1p(c.MinIncrease) {
		if c.isBeyondNoise(slowness, s.split) {
			c.judge(&change, estimateAlone(s), c.chance)
		}
	}
	return change
}

// isBeyondNoise reports whether the sides differ in speed by more than their runs would.
func (c *comparison) isBeyondNoise(slowness []float64, split int) bool {
	e := estimateAlone(&series{logs: slowness, split: split, samples: math.Inf(1)})
	return math.Abs(e.change) > min(c.margin(e, 0.005), 4*speedSpread)
}

func (c *comparison) judge(change *Change, e estimate, chance float64) {
	margin := c.margin(e, chance)
	change.Change, change.Low, change.High = math.Expm1(e.change), math.Expm1(e.change-margin), math.Expm1(e.change+margin)
	difference := change.Before * change.Change
	switch {
	case change.Before == 0:
		change.Change, change.Low, change.High, difference = math.Inf(1), math.Inf(1), math.Inf(1), change.After
	case change.After == 0:
		change.Change, change.Low, change.High, difference = -1, -1, -1, -change.Before
	}
	total, _ := c.total.costs()
	least := max(c.MinIncrease*change.Before, c.MinImpact*total)
	switch {
	case math.Abs(e.change) <= margin || math.Abs(difference) < least:
		change.Outcome = Unchanged
	case difference > 0:
		change.Outcome = Regressed
	default:
		change.Outcome = Improved
	}
	if change.Before > 0 {
		change.Detectable = math.Expm1(max(margin, math.Log1p(least/change.Before)) + c.margin(e, missChance))
	}
}

// onlyMoved returns the outcomes that new and vanished rows don't earn as a
// whole: a function that was renamed is one of each, and costs nothing.
func (c *comparison) onlyMoved(rows []*series) map[Outcome]bool {
	oneSided := slices.DeleteFunc(slices.Clone(rows), func(s *series) bool { return !s.isNewOrVanished() || !c.tests(s) })
	if len(oneSided) == 0 {
		return nil
	}
	together := c.judgeRow(pool(oneSided)).Outcome
	return map[Outcome]bool{Regressed: together != Regressed, Improved: together != Improved}
}

// size orders changed rows by how much cost they gained or lost, and the others by their cost.
func (c *Change) size() float64 {
	switch {
	case c.Outcome <= Unchanged || c.Before == 0:
		return max(c.Before, c.After)
	default:
		return math.Abs(c.Before * c.Change)
	}
}
