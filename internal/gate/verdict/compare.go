package verdict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// The rows together, the total and the wall time each get a part of the accepted
	// chance of a false alarm. The rest is in reserve: real noise has longer tails
	// than the model's. Runs that aren't paired may have met different machines,
	// so their total gets much less.
	rowsPart, pairedTotalPart, totalPart = 0.25, 0.25, 0.02
	// missChance is that of overlooking a change as large as Detectable.
	missChance = 0.2
	// ruleOutChance is that of ruling out an increase that is there.
	ruleOutChance = 0.05
	// totalTolerance lowers the threshold for the total of pairs. From 5%, that
	// leaves 3.5%: halfway to the 2% by which two builds of the same code may differ.
	totalTolerance = 0.015
)

// A comparison is the state of one call of Compare.
type comparison struct {
	Options
	quantiles
	total  *series
	rows   []*row // by key
	gauge  *gauge
	noise  noise
	chance float64 // of a false alarm, for each row
	// slowdown is the machine's, from the base to the head, as a factor.
	slowdown float64
}

// A row is a series with what became of it.
type row struct {
	*series
	Change
	estimate estimate
	matched  float64 // how much of its change is that of other rows, the other way
}

// Compare judges the head's runs against the base's. Each side needs at least one.
func Compare(base, head []Run, opts Options) Result {
	c := newComparison(slices.Concat(base, head), newDesign(len(base), len(head), opts.Paired), opts)
	result := Result{Total: c.judgeTotal()}
	if result.Total.Outcome == Regressed || slices.ContainsFunc(c.rows, func(r *row) bool { return r.Outcome.IsChange() }) {
		calls := newCalls(opts.Calls, c.rows)
		if opts.Self == nil {
			result.Moves = c.findMoves(calls)
		} else {
			result.Moves = c.adoptMoves(opts.Self)
		}
		c.retestOpposingRows()
		result.Cause = c.findCause(calls, result.Total)
	}
	for _, r := range c.rows {
		result.Rows = append(result.Rows, r.Change)
	}
	slices.SortStableFunc(result.Rows, func(a, b Change) int {
		return cmp.Or(cmp.Compare(max(b.Outcome, Unchanged), max(a.Outcome, Unchanged)), cmp.Compare(b.size(), a.size()))
	})
	return result
}

// CompareExact judges, like a total, a figure that is measured rather than sampled, such as wall time.
func CompareExact(base, head []float64, opts Options) Change {
	var weights []Weight
	for _, value := range slices.Concat(base, head) {
		weights = append(weights, Weight{value, math.Inf(1)})
	}
	total := newSeries("", weights, newDesign(len(base), len(head), opts.Paired))
	return (&comparison{Options: opts, quantiles: quantiles{}, total: total, slowdown: 1}).judgeTotal()
}

// newComparison judges each row by itself.
func newComparison(runs []Run, d design, opts Options) *comparison {
	totals := make([]Weight, len(runs))
	for i, run := range runs {
		totals[i] = run.Total
	}
	rows := collect(runs, d, func(r Run) map[string]Weight { return r.Rows })
	anchors := collect(runs, d, func(r Run) map[string]Weight { return r.Others })
	if opts.Self == nil { // inclusive rows overlap, and one change is in many of them
		anchors = slices.Concat(rows, anchors)
	}
	c := &comparison{Options: opts, quantiles: quantiles{}, total: newSeries("", totals, d), gauge: newGauge(anchors), slowdown: 1}
	if slowness := c.gauge.without(nil); slowness != nil {
		c.slowdown = math.Exp(d.shift(slowness.logs))
	}
	tested := slices.DeleteFunc(slices.Clone(rows), func(s *series) bool { return !c.tests(s) })
	c.noise, c.chance = learnNoise(c.gauge.anchors, c.gauge.without), c.Alpha*rowsPart/float64(max(len(tested), 1))
	for _, s := range rows {
		if c.tests(s) {
			c.rows = append(c.rows, c.judgeRow(s, c.chance))
		} else {
			c.rows = append(c.rows, c.describe(s))
		}
	}
	return c
}

// describe returns a row as measured, and untested.
func (c *comparison) describe(s *series) *row {
	r := &row{series: s, Change: Change{Key: s.key, Before: s.before, After: s.after, Added: s.after/c.slowdown - s.before}}
	if c.total.before > 0 {
		r.ShareBefore = s.before / c.total.before
	}
	if c.total.after > 0 {
		r.ShareAfter = s.after / c.total.after
	}
	return r
}

func (c *comparison) tests(s *series) bool {
	r := c.describe(s)
	return s.samples > 0 && max(r.ShareBefore, r.ShareAfter) >= c.MinShare
}

// judgeTotal goes by the costs as measured, since the gauge would take a uniform slowdown for the machine.
func (c *comparison) judgeTotal() Change {
	s := c.total
	if s.samples == 0 || c.Shares && s.before == s.after { // all shares together can't change
		return c.describe(s).Change
	}
	if !s.paired {
		return c.judge(s, rawEstimate(s), c.Alpha*totalPart, c.MinIncrease).Change
	}
	// An increase of the threshold's size may measure less, and must still be found.
	floor := max(c.MinIncrease-totalTolerance, c.MinIncrease/2)
	// Samples come at even steps, so a total may be exact to one of them.
	return c.judge(s, rawEstimateWithMinVariance(s, 1/(s.samples*s.samples)), c.Alpha*pairedTotalPart, floor).Change
}

func (c *comparison) judgeRow(s *series, chance float64) *row {
	slowness := c.gauge.without(s)
	if slowness == nil {
		return c.judge(s, rawEstimate(s), chance, c.MinIncrease)
	}
	r := c.judge(s, c.noise.estimate(s, slowness), chance, c.MinIncrease)

	// When most rows really changed, the gauge takes that for the machine, and
	// a row that stood still would seem to have gone the other way.
	measured, least := s.shift(s.logs), math.Log1p(c.MinIncrease)
	stoodStill := r.Outcome == Regressed && measured < least || r.Outcome == Improved && measured > -least
	if stoodStill && !c.Shares && c.isBeyondNoise(slowness.logs, s.design) {
		return c.judge(s, rawEstimate(s), chance, c.MinIncrease)
	}
	return r
}

// isBeyondNoise reports whether the sides differ in speed by more than their runs would.
func (c *comparison) isBeyondNoise(slowness []float64, d design) bool {
	e := rawEstimate(&series{design: d, logs: slowness, samples: math.Inf(1)})
	return math.Abs(e.change) > min(c.margin(e, 0.005), 4*speedSpread)
}

// judge tests an estimate. A change counts if it is at least floor of the row, and MinImpact of the total.
func (c *comparison) judge(s *series, e estimate, chance, floor float64) *row {
	r, margin := c.describe(s), c.margin(e, chance)
	r.estimate, r.Outcome = e, Unchanged
	added := func(change float64) float64 { return (s.before + s.smoothing) * math.Expm1(change) }
	switch {
	case s.before == 0:
		r.Change.Change, r.Low, r.High = math.Inf(1), math.Inf(1), math.Inf(1)
	case s.after == 0:
		r.Change.Change, r.Low, r.High = -1, -1, -1
	default:
		r.Change.Change, r.Low, r.High = math.Expm1(e.change), math.Expm1(e.change-margin), math.Expm1(e.change+margin)
		r.Added = added(e.change)
	}
	impact := c.MinImpact * c.total.before
	least := max(floor*s.before, impact)
	if math.Abs(e.change) > margin && math.Abs(r.Added) >= least {
		r.Outcome = direction(r.Added)
	}
	if s.before > 0 {
		r.Detectable = math.Expm1(max(margin, math.Log1p(least/s.before)) + c.margin(e, missChance))
	}
	r.RuledOut = added(e.change+c.margin(e, ruleOutChance)) < max(c.MinIncrease*s.before, impact)
	return r
}

// direction returns the outcome of a change that counts.
func direction(added float64) Outcome {
	if added > 0 {
		return Regressed
	}
	return Improved
}

// retestOpposingRows asks more of the rows that went against the main change. A
// change spreads to rows too small to stand out, which drags the gauge with it
// and makes all others seem to go the other way.
func (c *comparison) retestOpposingRows() {
	const stricter = 10
	var net float64
	for _, r := range c.rows {
		if r.Outcome.IsChange() {
			net += r.Added
		}
	}
	for _, r := range c.rows {
		if !r.Outcome.IsChange() || r.Outcome == direction(net) || r.isOneSided() {
			continue
		}
		again := c.judgeRow(r.series, c.chance/stricter)
		if r.Outcome == Improved { // a missed improvement costs nothing, so it must show as measured
			again = c.judge(r.series, rawEstimate(r.series), c.chance, c.MinIncrease)
		}
		if again.Outcome != r.Outcome || r.Outcome == Improved && c.Shares {
			r.Change, r.Outcome = again.Change, Unchanged
		}
	}
}

// size orders changed rows by how much cost they gained or lost, and the others by their cost.
func (c *Change) size() float64 {
	if c.Outcome <= Unchanged {
		return max(c.Before, c.After)
	}
	return math.Abs(c.Added)
}
