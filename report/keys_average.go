package report

import (
	"strconv"

	"github.com/perfrep/perfrep/internal/number/radix"
)

// averageKey turns a key for a sample's weight into one that divides no rows, and shows each row's mean.
func averageKey(local fieldInfo, name, title string) fieldInfo {
	local.name, local.title, local.ofRun = name, title, true
	local.rank = func(nt *nameTable, _ *radix.Sorter) []uint32 { return make([]uint32, len(nt.origins)) }
	local.text = func(r *Row) string {
		weight := func(origin int32) float64 { return float64(r.names.label(&r.names.origins[origin], name).Number) }
		if r.run == nil { // in whole stacks, a value describes each sample
			return strconv.FormatFloat(weight(r.origin), 'f', 1, 64)
		}
		var sum, samples float64
		for _, e := range r.run.runs.entriesOf(r.run.run) {
			entry := &r.run.runs.maker.entries[e]
			sum, samples = sum+float64(entry.Samples)*weight(entry.origin), samples+float64(entry.Samples)
		}
		return strconv.FormatFloat(sum/max(samples, 1), 'f', 1, 64)
	}
	return local
}
