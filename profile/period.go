package profile

import (
	"strings"

	"github.com/perfrep/perfrep/perfdata"
)

const second = 1_000_000_000

// A periodScale is what an event's largest periods are judged against.
type periodScale struct {
	event, sampler   *perfdata.Event
	count, total     uint64 // of the event's samples and periods
	duration, newest uint64 // of the recording; 0 if it has no times
}

// dwarfs reports whether a sound recording is unlikely to have a period so far above the next.
//
// The gap alone doesn't tell. To reach a frequency the kernel starts at 1 and
// raises the period in leaps, and a tracepoint's period may be a weight, such as
// the length of a sleep.
func (s *periodScale) dwarfs(period, next uint64) bool {
	const (
		gapIfFixed      = 4
		gapIfImpossible = 16
		gapIfSettled    = 256
		settled         = 100     // samples, after which the first leaps are over
		burst           = 1 << 20 // events a second, to which a rare one may leap
	)
	gap := period / next
	if next == s.fixedPeriod() && gap >= gapIfFixed || period > s.mostPossible() && gap >= gapIfImpossible {
		return true
	}
	frequency := frequencyOf(s.sampler)
	return frequency > 0 && s.count >= settled && period >= s.total/100 &&
		gap >= gapIfSettled && period > burst/frequency && s.event.Type != tracepointEvent
}

// fixedPeriod returns the period that all samples should have, or 0 if it varies.
func (s *periodScale) fixedPeriod() uint64 {
	switch e := s.event; {
	case s.readsCounters():
	case e.Flags&perfdata.FlagFreq == 0:
		return e.Period
	case isClock(e) && e.Period > 0:
		return second / e.Period
	}
	return 0
}

// mostPossible returns a generous bound on what one sample can stand for.
func (s *periodScale) mostPossible() uint64 {
	const hardwareRate = 64 // events a nanosecond
	e, elapsed := s.event, max(s.duration, second)
	switch frequency := frequencyOf(e); {
	case frequency > 0 && !s.readsCounters() && e.Type != tracepointEvent:
		return hardwareRate * second / frequency
	case s.newest == 0:
		elapsed = 3600 * second
	case strings.HasPrefix(e.Name, "sched:sched_stat_") && !strings.Contains(e.Name, "runtime"):
		elapsed = max(elapsed, s.newest) // a wait may have begun at boot
	}
	if e.Type == softwareEvent || e.Type == tracepointEvent {
		return elapsed
	}
	return hardwareRate * min(elapsed, 1<<57)
}

func (s *periodScale) readsCounters() bool { return s.sampler.SampleFields&perfdata.SampleRead != 0 }

// Values of [perfdata.Event.Type].
const (
	softwareEvent   = 1
	tracepointEvent = 2
)

func isClock(e *perfdata.Event) bool {
	const cpuClock, taskClock = 0, 1
	return e.Type == softwareEvent && (e.Config == cpuClock || e.Config == taskClock)
}

// frequencyOf returns the samples a second of an event that is paced by time, or else 0.
func frequencyOf(e *perfdata.Event) uint64 {
	switch {
	case e.Flags&perfdata.FlagFreq != 0:
		return e.Period
	case isClock(e) && e.Period > 0:
		return max(second/e.Period, 1)
	}
	return 0
}
