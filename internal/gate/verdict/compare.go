package verdict

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Alpha is split among the rows together, the total and the wall time. The rest
	// is in reserve, since real noise has longer tails than the model's. Unpaired
	// runs may come from different machines, so their total gets much less.
	rowsAlphaShare, pairedTotalAlphaShare, totalAlphaShare = 0.25, 0.25, 0.02
	// beta is the chance of missing a change as large as Detectable.
	beta = 0.2
	// ruleOutAlpha is the chance of ruling out a real increase.
	ruleOutAlpha = 0.05
	// totalTolerance lowers the threshold for the total of pairs. From 5%, that
	// leaves 3.5%: halfway to the 2% by which two builds of the same code may differ.
	totalTolerance = 0.015
)

// A comparison is the state of one call of Compare.
type comparison struct {
	Options
	quantiles
	total    *series
	rows     []*row // by key
	controls *controlGroup
	noise    noise
	rowAlpha float64 // after the Bonferroni correction
	// slowdown is the machine's, from the base to the head, as a factor.
	slowdown float64
}

// A row is a series with the result of its test.
type row struct {
	*series
	Change
	estimate estimate
	matched  float64 // how much of its change is offset by related rows
}

// Compare judges the head's runs against the base's. Each side needs at least one.
func Compare(base, head []Run, opts Options) Result {
	c := newComparison(slices.Concat(base, head), newDesign(len(base), len(head), opts.Paired), opts)
	result := Result{Total: c.testTotal()}
	if result.Total.Outcome == Regressed || slices.ContainsFunc(c.rows, func(r *row) bool { return r.Outcome.IsChange() }) {
		calls := newCalls(opts.Calls, c.rows)
		if opts.Self == nil {
			result.Moves = c.findMoves(calls)
		} else {
			result.Moves = c.findInclusiveMoves(opts.Self)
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
	return (&comparison{Options: opts, quantiles: quantiles{}, total: total, slowdown: 1}).testTotal()
}

// newComparison judges each row by itself.
func newComparison(runs []Run, d design, opts Options) *comparison {
	totals := make([]Weight, len(runs))
	for i, run := range runs {
		totals[i] = run.Total
	}
	rows := collect(runs, d, func(r Run) map[string]Weight { return r.Rows })
	candidates := collect(runs, d, func(r Run) map[string]Weight { return r.Others })
	if opts.Self == nil { // inclusive rows overlap, and one change is in many of them
		candidates = slices.Concat(rows, candidates)
	}
	if opts.Waits {
		candidates = nil
	}
	c := &comparison{Options: opts, quantiles: quantiles{}, total: newSeries("", totals, d), controls: newControlGroup(candidates), slowdown: 1}
	if slowness := c.controls.slownessWithout(nil); slowness != nil {
		c.slowdown = math.Exp(d.meanDiff(slowness.logs))
	}
	tested := slices.DeleteFunc(slices.Clone(rows), func(s *series) bool { return !c.isTestable(s) })
	c.noise, c.rowAlpha = estimateNoise(c.controls.rows, c.controls.slownessWithout), c.Alpha*rowsAlphaShare/float64(max(len(tested), 1))
	for _, s := range rows {
		if c.isTestable(s) {
			c.rows = append(c.rows, c.testRow(s, c.rowAlpha))
		} else {
			c.rows = append(c.rows, c.untestedRow(s))
		}
	}
	return c
}

// untestedRow returns a row as measured, and untested.
func (c *comparison) untestedRow(s *series) *row {
	r := &row{series: s, Change: Change{Key: s.key, Before: s.before, After: s.after, Added: s.after/c.slowdown - s.before}}
	if c.total.before > 0 {
		r.ShareBefore = s.before / c.total.before
	}
	if c.total.after > 0 {
		r.ShareAfter = s.after / c.total.after
	}
	return r
}

func (c *comparison) isTestable(s *series) bool {
	r := c.untestedRow(s)
	return s.samples > 0 && max(r.ShareBefore, r.ShareAfter) >= c.MinShare
}

// testTotal uses the costs as measured, since the controls would attribute a uniform slowdown to the machine.
func (c *comparison) testTotal() Change {
	s := c.total
	if s.samples == 0 || c.Shares && s.before == s.after { // all shares together can't change
		return c.untestedRow(s).Change
	}
	if !s.paired {
		return c.test(s, unadjustedEstimate(s), c.Alpha*totalAlphaShare, c.MinIncrease).Change
	}
	// An increase of the threshold's size may measure less, and must still be found.
	floor := max(c.MinIncrease-totalTolerance, c.MinIncrease/2)
	// Sampling is periodic, so a total's error may be as small as one sample.
	return c.test(s, unadjustedEstimateWithFloor(s, 1/(s.samples*s.samples)), c.Alpha*pairedTotalAlphaShare, floor).Change
}

func (c *comparison) testRow(s *series, alpha float64) *row {
	slowness := c.controls.slownessWithout(s)
	if slowness == nil {
		return c.test(s, unadjustedEstimate(s), alpha, c.MinIncrease)
	}
	r := c.test(s, c.noise.estimate(s, slowness), alpha, c.MinIncrease)

	// When most rows really changed, the controls attribute that to the machine, and
	// an unchanged row would seem to have gone the other way.
	measured, least := s.meanDiff(s.logs), math.Log1p(c.MinIncrease)
	isUnchangedAsMeasured := r.Outcome == Regressed && measured < least || r.Outcome == Improved && measured > -least
	if isUnchangedAsMeasured && !c.Shares && c.isBeyondNoise(slowness.logs, s.design) {
		return c.test(s, unadjustedEstimate(s), alpha, c.MinIncrease)
	}
	return r
}

// isBeyondNoise reports whether the sides differ in speed by more than their runs would.
func (c *comparison) isBeyondNoise(slowness []float64, d design) bool {
	e := unadjustedEstimate(&series{design: d, logs: slowness, samples: math.Inf(1)})
	return math.Abs(e.change) > min(c.margin(e, 0.005), 4*speedStdDev)
}

// test applies a t-test to an estimate. A change counts if it is at least floor of the row, and MinImpact of the total.
func (c *comparison) test(s *series, e estimate, alpha, floor float64) *row {
	r, margin := c.untestedRow(s), c.margin(e, alpha)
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
		r.Detectable = math.Expm1(max(margin, math.Log1p(least/s.before)) + c.margin(e, beta))
	}
	r.RuledOut = added(e.change+c.margin(e, ruleOutAlpha)) < max(c.MinIncrease*s.before, impact)
	return r
}

// direction returns the outcome of a change that counts.
func direction(added float64) Outcome {
	if added > 0 {
		return Regressed
	}
	return Improved
}

// retestOpposingRows applies a stricter test to the rows that went against the net
// change. A change also affects rows too small to stand out, which biases the
// controls and makes all other rows seem to go the other way.
func (c *comparison) retestOpposingRows() {
	const stricter = 10
	var net float64
	for _, r := range c.rows {
		if r.Outcome.IsChange() {
			net += r.Added
		}
	}
	for _, r := range c.rows {
		if !r.Outcome.IsChange() || r.Outcome == direction(net) || r.isNewOrVanished() {
			continue
		}
		again := c.testRow(r.series, c.rowAlpha/stricter)
		if r.Outcome == Improved { // a missed improvement costs nothing, so it must show as measured
			again = c.test(r.series, unadjustedEstimate(r.series), c.rowAlpha, c.MinIncrease)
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
