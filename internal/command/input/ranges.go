package input

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/perfrep/perfrep/profile"
)

// Ranges is spans of a recording's clock that are in order, and don't overlap.
type Ranges []profile.TimeRange

// keptTimes returns the times that a value of [profile.Options.Times] keeps.
func keptTimes(times []profile.TimeRange) Ranges {
	if len(times) == 0 {
		return Ranges{{To: math.MaxUint64}}
	}
	return profile.Union(times)
}

// Clip yields the parts of a span that are within the ranges.
func (rs Ranges) Clip(span profile.TimeRange) iter.Seq[profile.TimeRange] {
	return func(yield func(profile.TimeRange) bool) {
		for _, r := range rs.notBefore(span.From) {
			if r.From > span.To || !yield(profile.TimeRange{From: max(r.From, span.From), To: min(r.To, span.To)}) {
				return
			}
		}
	}
}

// Overlaps reports whether any time from first to last is within the ranges.
func (rs Ranges) Overlaps(first, last uint64) bool {
	rest := rs.notBefore(first)
	return len(rest) > 0 && rest[0].From <= last
}

// notBefore drops the ranges that end before a time.
func (rs Ranges) notBefore(time uint64) Ranges {
	i, _ := slices.BinarySearchFunc(rs, time, func(r profile.TimeRange, time uint64) int { return cmp.Compare(r.To, time) })
	return rs[i:]
}

func (rs Ranges) intersect(others Ranges) (both Ranges) {
	for _, other := range others {
		both = slices.AppendSeq(both, rs.Clip(other))
	}
	return both
}
