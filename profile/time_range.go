package profile

import (
	"cmp"
	"slices"
)

// A TimeRange is a span of the recording's clock in nanoseconds, both ends included.
// It is empty if From is after To.
type TimeRange struct{ From, To uint64 }

// Union returns the times that are in any of the ranges, as ranges that are in order and don't overlap.
func Union(ranges []TimeRange) (joined []TimeRange) {
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b TimeRange) int { return cmp.Compare(a.From, b.From) }) {
		switch last := len(joined) - 1; {
		case r.From > r.To:
		case last >= 0 && r.From <= joined[last].To:
			joined[last].To = max(joined[last].To, r.To)
		default:
			joined = append(joined, r)
		}
	}
	return joined
}

// include widens r to a record's time, if that is known.
func (r *TimeRange) include(time uint64) {
	if time != 0 {
		r.From, r.To = min(cmp.Or(r.From, time), time), max(r.To, time)
	}
}
