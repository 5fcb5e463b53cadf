package dso

import (
	"math"
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/perfdata"
)

const (
	// A runtime maps its dump, so that the recording has a trace of it, at about
	// the time in the header, or else shortly before its first load.
	headerSlack    = 100 * time.Millisecond
	firstLoadSlack = time.Second
	// Two clocks part by at most one in this many: twice what NTP may bend one by.
	jitDrift = 1000

	never = math.MaxUint64
)

// A jitClock returns the span of the recording's time in which a dump's time lies.
type jitClock func(dumpTime uint64) (earliest, latest uint64)

func sameClock(t uint64) (earliest, latest uint64)  { return t, t }
func unknownClock(uint64) (earliest, latest uint64) { return 0, never }

// clockOf relates the times of a dump to those of events. mapped is the time
// of the dump's mmap, or 0 if that was before the recording.
func clockOf(dump *jit.Dump, events []*perfdata.Event, mapped uint64) jitClock {
	const monotonic = 1 // CLOCK_MONOTONIC
	switch {
	case !allEventsTimed(events) || len(dump.Loads) == 0 || dump.Cycles: // a cycle's length is not recorded
		return unknownClock
	case events[0].Flags&perfdata.FlagUseClockID != 0 && events[0].ClockID == monotonic:
		return sameClock
	case mapped == 0:
		return unknownClock
	case dump.Opened != 0:
		return alignedClock(dump.Opened, mapped-min(mapped, uint64(headerSlack)), 2*headerSlack)
	}
	return alignedClock(dump.Loads[0].Time, mapped, firstLoadSlack)
}

// allEventsTimed reports whether every record has a time.
func allEventsTimed(events []*perfdata.Event) bool {
	return len(events) > 0 && !slices.ContainsFunc(events, func(e *perfdata.Event) bool {
		return e.SampleFields&perfdata.SampleTime == 0 || e.Flags&perfdata.FlagSampleIDAll == 0
	})
}

// alignedClock is the clock of a dump whose time origin came within slack after
// the recording's time from.
func alignedClock(origin, from uint64, slack time.Duration) jitClock {
	return func(t uint64) (earliest, latest uint64) {
		elapsed := t - origin
		if elapsed > math.MaxInt64/2 || from > math.MaxInt64 {
			return never, never
		}
		drift := elapsed / jitDrift
		return from + elapsed - drift, from + elapsed + drift + uint64(slack)
	}
}
