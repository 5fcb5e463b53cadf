package webpage

import (
	"math"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// SliceLabel is the name of the [profile.Label] that gives each sample its time slice.
const SliceLabel = "time slice"

// maxSlices leaves each a few pixels in a narrow window.
const maxSlices = 300

// Slices divides part of a recording's clock into equal time slices, which are all that a
// page knows of time. The zero value has none.
type Slices struct {
	start uint64
	Width uint64 `json:"width"`
	// Skipped is how many slices lie between the first sample and the span.
	Skipped uint64 `json:"skipped"`
	Count   uint64 `json:"count"`
	// Kept has the first and last nanosecond of each span, from the first sample.
	Kept [][2]uint64 `json:"kept"`
}

// NewSlices returns slices that cover some spans, which are in order and follow the first sample.
// Their bounds are round times after that sample, as --time takes them.
func NewSlices(firstSample uint64, spans []profile.TimeRange) Slices {
	var kept [][2]uint64
	for _, span := range spans {
		kept = append(kept, [2]uint64{span.From - firstSample, span.To - firstSample})
	}
	from, to := kept[0][0], kept[len(kept)-1][1]
	for power := uint64(1); ; power *= 10 {
		for _, factor := range []uint64{1, 2, 5} {
			if width := power * factor; to/width-from/width < maxSlices {
				return Slices{start: firstSample + from/width*width, Width: width, Skipped: from / width, Count: to/width - from/width + 1, Kept: kept}
			}
		}
	}
}

// number returns the slice of a time, from 1, or 0 if it is in none.
func (s Slices) number(time uint64) uint64 {
	if time < s.start || (time-s.start)/s.Width >= s.Count {
		return 0
	}
	return 1 + (time-s.start)/s.Width
}

// Next returns the first time after another at which a slice begins or ends.
func (s Slices) Next(time uint64) uint64 {
	switch n := s.number(time); {
	case time < s.start:
		return s.start
	case n == 0:
		return math.MaxUint64
	default:
		return s.start + n*s.Width
	}
}

func (s Slices) label() profile.Label {
	return profile.Label{Name: SliceLabel, Value: func(sample *perfdata.Sample) uint64 { return s.number(sample.Time) }}
}
