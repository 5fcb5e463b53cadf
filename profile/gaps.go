package profile

import (
	"math"
	"time"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/perfdata"
)

// losses sums the two kinds of record that tell of a loss.
type losses struct{ records, samples uint64 }

func (l *losses) add(lost *perfdata.Lost, s *Stats) {
	switch {
	case !lost.Samples:
		l.records = capped.Add(l.records, lost.Count)
	case !lost.Filtered:
		l.samples = capped.Add(l.samples, lost.Count)
		s.LostSamples[lost.Event] = capped.Add(s.LostSamples[lost.Event], lost.Count)
	}
	// The recorder's closing counts repeat the LOST records, and add what came
	// after the last. Before perf 6.1 there are only the records.
	s.Lost = max(l.records, l.samples)
}

// pauses finds the times when the kernel had throttled some counter.
type pauses struct {
	last  map[uint64]*perfdata.Throttle // by stream
	ended []TimeRange
}

// longestPause is the longest timer tick, and a tick ends throttling. A pause
// that seems longer is of a thread that wasn't running.
const longestPause = uint64(10 * time.Millisecond)

// add takes each stream's records as its one buffer has them: in order, or backward.
func (p *pauses) add(r *perfdata.Throttle) {
	if p.last == nil {
		p.last = map[uint64]*perfdata.Throttle{}
	}
	first, second := p.last[r.Stream], r
	if p.last[r.Stream] = r; first == nil {
		return
	}
	if second.Time < first.Time {
		first, second = second, first
	}
	if !first.Ended && second.Ended && first.Time != 0 {
		p.ended = append(p.ended, TimeRange{first.Time, first.Time + min(second.Time-first.Time, longestPause)})
	}
}

// total counts once the times that several pauses share.
func (p *pauses) total() time.Duration {
	var sum uint64
	for _, r := range Union(p.ended) {
		sum += r.To - r.From
	}
	return durationOf(sum)
}

func durationOf(nanoseconds uint64) time.Duration {
	return time.Duration(min(nanoseconds, math.MaxInt64))
}
