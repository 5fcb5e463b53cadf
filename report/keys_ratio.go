package report

import (
	"strconv"

	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/profile"
)

// A ratio is a figure that is worked out from a label's values: a sum over a row's samples, divided by another.
type ratio struct {
	terms func(profile.LabelValue) (dividend, divisor float64) // of one sample
	text  func(dividend, divisor float64) string
}

// ratioKey turns a key that has a label into one that divides no rows, and shows each row's ratio.
func ratioKey(info fieldInfo, q ratio) fieldInfo {
	info.isNumber = always
	info.rank = func(nt *nameTable, _ *radix.Sorter) []uint32 { return make([]uint32, len(nt.origins)) }
	sums := func(r *Row) (dividend, divisor float64) {
		if r.run == nil { // in whole stacks, a value describes each sample
			return q.terms(r.names.label(r.namedOrigin(), info.name))
		}
		for _, e := range r.run.runs.entriesOf(r.run.run) {
			entry := &r.run.runs.maker.entries[e]
			above, below := q.terms(r.names.label(&r.names.origins[entry.origin], info.name))
			dividend, divisor = dividend+float64(entry.Samples)*above, divisor+float64(entry.Samples)*below
		}
		return dividend, divisor
	}
	info.text = func(r *Row) string { return q.text(sums(r)) }
	info.ratio = func(r *Row) float64 {
		dividend, divisor := sums(r)
		return dividend / max(divisor, 1)
	}
	return info
}

// averageKey turns a key for a number into one that shows each row's mean.
func averageKey(local fieldInfo, name, title string) fieldInfo {
	return ratioKey(fieldInfo{name: name, title: title, label: local.label}, ratio{
		terms: func(v profile.LabelValue) (float64, float64) { return float64(v.Number), 1 },
		text:  func(sum, samples float64) string { return strconv.FormatFloat(sum/max(samples, 1), 'f', 1, 64) },
	})
}

// quotient returns a [ratio.text] that has a dash where there is nothing to divide by.
func quotient(decimals int, unit string) func(dividend, divisor float64) string {
	return func(dividend, divisor float64) string {
		if divisor == 0 {
			return "-"
		}
		return strconv.FormatFloat(dividend/divisor, 'f', decimals, 64) + unit
	}
}
