package report

import (
	"strconv"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// historyKeys returns the keys that sum up all the branch records of a row's samples.
func historyKeys() []fieldInfo {
	has := func(f, flag perfdata.BranchFlag) int { return min(int(f&flag), 1) }
	return []fieldInfo{
		historyKey("callchain_branch_predicted", "Predicted", quotient(1, "%"), func(f perfdata.BranchFlag) (int, int) {
			return 100 * has(f, perfdata.BranchPredicted), has(f, perfdata.BranchPredicted|perfdata.BranchMispredicted)
		}),
		historyKey("callchain_branch_abort", "Abort", func(aborts, _ float64) string { return strconv.FormatFloat(aborts, 'f', 0, 64) },
			func(f perfdata.BranchFlag) (int, int) { return has(f, perfdata.BranchAborted), 0 }),
		historyKey("callchain_branch_cycles", "Cycles", quotient(0, ""), func(f perfdata.BranchFlag) (int, int) { return f.Cycles(), min(f.Cycles(), 1) }),
	}
}

// historyKey keeps a sample's two sums in the halves of one value.
func historyKey(name, title string, text func(dividend, divisor float64) string, terms func(perfdata.BranchFlag) (dividend, divisor int)) fieldInfo {
	sums := sampleValue{fields: perfdata.SampleBranchStack, what: "branches", option: "-b", of: func(s *perfdata.Sample) (both uint64) {
		for i, flags := range s.BranchFlags {
			if s.Branches[i] != (perfdata.Branch{}) {
				dividend, divisor := terms(flags)
				both += uint64(dividend)<<32 | uint64(divisor)
			}
		}
		return both
	}}
	return ratioKey(fieldInfo{name: name, title: title, label: func(*Options) profile.Label { return sums.label() }}, ratio{
		terms: func(v profile.LabelValue) (float64, float64) {
			return float64(v.Number >> 32), float64(uint32(v.Number))
		},
		text: text,
	})
}
