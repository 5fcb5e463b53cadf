package resolve

import (
	"math"
	"sync"
	"time"
)

// A reading is one instant on the wall clock and on a clock of samples.
type reading struct {
	wall  time.Time // zero if there is no reading
	ticks uint64    // nanoseconds
	slack time.Duration
}

// span returns the earliest and latest that the wall clock can have shown at ticks.
func (r reading) span(ticks uint64) (earliest, latest time.Time) {
	const maxDrift = 2000 // time servers bend a clock by up to one part in this many
	distance := time.Duration(ticks - r.ticks)
	slack := r.slack + distance.Abs()/maxDrift
	at := r.wall.Add(distance)
	return at.Add(-slack), at.Add(slack)
}

// fileTick is by how much the times of files can lag.
const fileTick = 10 * time.Millisecond

// A clock sets the times in a recording against those of files.
type clock struct {
	host  *host
	rough func() reading // of this boot's default clock for samples
	exact func() reading // costs some milliseconds, and may be forbidden
}

func newClock(h *host) clock {
	return clock{h, sync.OnceValue(roughReading), sync.OnceValue(exactReading)}
}

// compare returns +1 if t is surely after ticks, -1 if surely before, and else 0.
func (c clock) compare(rec *recording, t time.Time, ticks uint64) int {
	r := c.roughFor(rec, ticks)
	order := r.compare(t, ticks)
	if order == 0 && !r.wall.IsZero() && rec.clock.wall.IsZero() {
		return c.exact().compare(t, ticks)
	}
	return order
}

func (c clock) isAfter(rec *recording, t time.Time, ticks uint64) bool {
	return c.compare(rec, t, ticks) > 0
}

func (c clock) isBefore(rec *recording, t time.Time, ticks uint64) bool {
	return c.compare(rec, t, ticks) < 0
}

func (r reading) compare(t time.Time, ticks uint64) int {
	switch earliest, latest := r.span(ticks); {
	case r.wall.IsZero():
		return 0
	case t.After(latest):
		return +1
	case t.Before(earliest):
		return -1
	}
	return 0
}

// roughFor returns a reading of rec's clock: its own, or else this boot's
// unless something shows that ticks is from another.
func (c clock) roughFor(rec *recording, ticks uint64) reading {
	switch {
	case ticks == 0 || ticks > math.MaxInt64:
		return reading{}
	case !rec.clock.wall.IsZero():
		return rec.clock
	case rec.otherClock || !c.host.made(rec) || rec.release != c.host.release || !c.host.upDuring(rec):
		return reading{}
	}
	r := c.rough()
	if earliest, _ := r.span(ticks); rec.predates(earliest) || earliest.After(time.Now()) {
		return reading{}
	}
	return r
}

// isSureOf reports whether rec was written here just after its last sample,
// which a copy or a recording from another boot is only by chance.
func (c clock) isSureOf(rec *recording) bool {
	const windingUp = 2 * time.Second
	r := c.roughFor(rec, rec.lastSample)
	return c.host.made(rec) && !r.wall.IsZero() && r.compare(rec.written.Add(-windingUp), rec.lastSample) <= 0 && !rec.written.IsZero()
}
