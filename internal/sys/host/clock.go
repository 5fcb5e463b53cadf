package host

import "time"

// FileTick is how far the timestamps of files can lag the wall clock.
const FileTick = 10 * time.Millisecond

// A Reading is one instant on both the wall clock and a sample clock.
type Reading struct {
	Wall  time.Time     // zero if there is no reading
	Ticks uint64        // nanoseconds on the sample clock
	Slack time.Duration // how far Wall may be off
}

// Span returns the earliest and latest that the wall clock can have shown at ticks.
func (r Reading) Span(ticks uint64) (earliest, latest time.Time) {
	const maxDrift = 2000 // NTP slews a clock by up to one part in this many
	distance := time.Duration(ticks - r.Ticks)
	slack := r.Slack + distance.Abs()/maxDrift
	at := r.Wall.Add(distance)
	return at.Add(-slack), at.Add(slack)
}

// Compare returns +1 if t is surely after ticks, -1 if surely before, and else 0.
func (r Reading) Compare(t time.Time, ticks uint64) int {
	switch earliest, latest := r.Span(ticks); {
	case r.Wall.IsZero():
		return 0
	case t.After(latest):
		return +1
	case t.Before(earliest):
		return -1
	}
	return 0
}
