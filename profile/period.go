package profile

import (
	"strings"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/perfdata"
)

const second = 1_000_000_000

// A periodScale is what an event's largest periods are judged against.
type periodScale struct {
	event, sampler *perfdata.Event
	count, total   uint64 // of the event's samples and periods
	stats          *Stats
	newest         uint64 // the recording's last time, or 0
	fell           bool   // one of the periods comes from a counter that went down
}

// dwarfs reports whether a sound recording is unlikely to have a period so far above the next.
//
// The gap alone doesn't tell. To reach a frequency the kernel starts at 1 and
// raises the period in leaps, and a tracepoint's period may be a weight, such as
// the length of a sleep.
func (s *periodScale) dwarfs(period, next uint64) bool {
	switch gap := period / max(next, 1); {
	case next == 0: // it is the only one
		return period > s.mostPossible()
	case gap >= 4 && (s.fell || s.isFixedAt(next)):
		return true
	case gap >= 16 && period > s.mostPossible():
		return true
	default:
		const burst = 1 << 20 // events a second, to which a rare one may leap
		return gap >= 256 && s.isSteady() && period >= s.total/100 && period > burst/frequencyOf(s.sampler)
	}
}

// isFixedAt reports whether all samples should have this period.
func (s *periodScale) isFixedAt(period uint64) bool {
	switch e := s.event; {
	case s.readsCounters() || isWeighted(e):
		return false
	case e.Flags&perfdata.FlagFreq == 0:
		return period == e.Period || period == 1 && isKernelCount(e) // if asked for periods, the kernel samples each
	default:
		return isClock(e) && e.Period > 0 && period == second/e.Period
	}
}

// isSteady reports whether the samples stand for like spans of time, and are
// enough for the first leaps to be over.
func (s *periodScale) isSteady() bool {
	// A counter runs on while samples are lost, throttled or excluded.
	const excluded = perfdata.FlagExcludeKernel | perfdata.FlagExcludeUser
	skips := s.stats.Lost > 0 || s.stats.Records[perfdata.TypeThrottle] > 0 || s.sampler.Flags&excluded != 0
	return s.count >= 100 && frequencyOf(s.sampler) > 0 && !isWeighted(s.event) && (!s.readsCounters() || !skips)
}

// mostPossible returns a generous bound on what one sample can stand for.
func (s *periodScale) mostPossible() uint64 {
	e, rate := s.event, uint64(64*second) // events a second, on one CPU
	frequency := frequencyOf(e)
	switch {
	case isWeighted(e) && frequency > 0:
		rate = second << 16 // as the kernel sees it, when a tick's weight comes right after the last
	case isWeighted(e) || isClock(e) && s.readsCounters():
		rate = second
	case isKernelCount(e):
		rate = 1 << 26
	}
	if frequency > 0 && !s.readsCounters() {
		return rate / frequency
	}
	elapsed := uint64(s.stats.Duration)
	if s.newest == 0 {
		elapsed = 3600 * second
	} else if isWeighted(e) && !strings.Contains(e.Name, "runtime") {
		elapsed = s.newest // a wait may have begun at boot
	}
	return capped.FromFloat(float64(rate) * float64(max(elapsed, second)) / second)
}

func (s *periodScale) readsCounters() bool { return s.sampler.SampleFields&perfdata.SampleRead != 0 }

// Values of [perfdata.Event.Type], and of the Config of a software event.
const (
	softwareEvent, tracepointEvent = 1, 2
	cpuClock, taskClock, bpfOutput = 0, 1, 10
)

func isClock(e *perfdata.Event) bool {
	return e.Type == softwareEvent && (e.Config == cpuClock || e.Config == taskClock)
}

// isWeighted reports whether an event's periods are times that the kernel or a BPF
// program measured. A tracepoint whose name wasn't recorded may be one of these.
func isWeighted(e *perfdata.Event) bool {
	return e.Type == softwareEvent && e.Config == bpfOutput ||
		e.Type == tracepointEvent && (strings.Contains(e.Name, "sched_stat_") || !strings.Contains(e.Name, ":"))
}

// isKernelCount reports whether the kernel's code counts an event, one at a time.
func isKernelCount(e *perfdata.Event) bool {
	return (e.Type == softwareEvent || e.Type == tracepointEvent) && !isClock(e) && !isWeighted(e)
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
