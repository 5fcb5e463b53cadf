// Package verdict tells real changes between two sets of profiles from noise.
// docs/ci.md explains the method.
package verdict

// A Run is one profile of one event.
type Run struct {
	Rows  map[string]Weight // those to judge
	Total Weight            // of the rows to judge, each sample counted once
	// Others are the rest of the profile's rows, if a filter hid some. They
	// aren't judged, but help to tell how fast the machine was.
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

// An Outcome is the judgement of one row.
type Outcome uint8

// The values of Outcome.
const (
	Untested  Outcome = iota // too small
	Unchanged                // as far as the runs can tell
	Improved
	Regressed
)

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
	// Detectable is the increase that these runs would have shown four times in five.
	Detectable float64
}

// A Result is the comparison of two sets of runs.
type Result struct {
	Rows  []Change // every row: regressions, then improvements, then the rest, each by size
	Total Change
}
