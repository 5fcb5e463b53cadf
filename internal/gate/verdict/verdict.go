// Package verdict tells real changes between two sets of profiles from noise,
// and added cost from cost that only moved. docs/gate.md explains the method.
package verdict

// A Run is one profile of one event.
type Run struct {
	Rows  map[string]Weight // those to judge
	Total Weight            // of the rows to judge, each sample counted once
	// Others aren't tested, but serve as controls for the machine's speed. They are
	// the rows that a filter hid or, beside inclusive rows, each row's own cost.
	Others map[string]Weight
}

// A Weight is a cost, such as a sum of periods, and the number of samples behind it.
type Weight struct{ Cost, Samples float64 }

// Thresholds says what counts as a regression. All are fractions of 1.
type Thresholds struct {
	Alpha       float64 // the chance of a false alarm that is accepted, over all rows
	MinShare    float64 // of its side's total, on either side, for a row to be tested
	MinIncrease float64 // of the row
	MinImpact   float64 // the increase, as a share of the base's total
}

// Defaults are the thresholds that the measured rates hold for.
var Defaults = Thresholds{Alpha: 0.05, MinShare: 0.01, MinIncrease: 0.05, MinImpact: 0.005}

// Options says how the runs were made, and how strictly to judge them.
type Options struct {
	Thresholds
	// Paired tests each run of the head against the base's run of the same
	// index. The sides must then have as many runs.
	Paired bool
	// Shares means that costs are shares of their run, so that a rise in one is a fall in all others.
	Shares bool
	// Waits means that costs are waits, which don't follow the machine's speed, so each is taken as measured.
	Waits bool
	// Calls is called only if something changed. It is nil where the runs have no stacks.
	Calls func() *CallGraph
	// Self, unless nil, means that the rows include their callees. It is the
	// comparison of the same runs by each row's own cost.
	Self *Result
}

// An Outcome is the judgement of one row.
type Outcome uint8

// The values of Outcome.
const (
	Untested  Outcome = iota // too small
	Unchanged                // as far as the runs can tell
	Moved                    // it gained what related rows lost, or the reverse
	Improved
	Regressed
)

// IsChange reports whether the outcome is a proven change, either way.
func (o Outcome) IsChange() bool { return o == Improved || o == Regressed }

// A Change is what became of a row, or of the total.
type Change struct {
	Key     string
	Outcome Outcome

	// Before and After are the mean cost in a run, as measured, and the shares
	// are those of each side's total. A new row has no Before, a vanished one no After.
	Before, After           float64
	ShareBefore, ShareAfter float64

	// For a tested row, Change is the relative change with the machine's speed
	// taken out: 0.15 is 15% more. Low and High bound it at the test's
	// confidence. For a new row all three are +Inf, and for a vanished one -1.
	Change, Low, High float64
	// Added is the same change as a cost, at the base's speed.
	Added float64
	// Detectable is the increase that these runs would have shown four times in five.
	Detectable float64
	// RuledOut means that the runs rule out an increase as large as the thresholds.
	RuledOut bool
}

// A Result is the comparison of two sets of runs.
type Result struct {
	Rows  []Change // every row: regressions, then improvements, then moves, then the rest, each by size
	Total Change
	Moves []Move // the largest first
	Cause *Cause // nil unless something regressed, and one function stands out
}

// Has reports whether any row, or the total, has an outcome.
func (r *Result) Has(outcome Outcome) bool {
	return r.Total.Outcome == outcome || r.Count(outcome) > 0
}

// Count returns the number of rows that have an outcome.
func (r *Result) Count(outcome Outcome) (rows int) {
	for i := range r.Rows {
		if r.Rows[i].Outcome == outcome {
			rows++
		}
	}
	return rows
}

// RuledOut reports whether the runs rule out a regression in the total and in each tested row.
func (r *Result) RuledOut() bool {
	for i := range r.Rows {
		if row := &r.Rows[i]; row.Outcome != Untested && !row.RuledOut {
			return false
		}
	}
	return r.Total.Outcome == Untested || r.Total.RuledOut
}
