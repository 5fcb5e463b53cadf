package profile

import (
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/perfdata"
)

// From perf_event_open(2).
const typeHardware, configCycles = 0, 0

// A sampledTime works out CPU time from samples, for a recording without switch records.
type sampledTime struct {
	event     int    // -1 when no event tells time
	perSample uint64 // 0 when the period is the time
	sum       uint64
}

// newSampledTime prefers a clock to cycles, whose samples tell time only by their frequency.
func newSampledTime(events []*perfdata.Event) sampledTime {
	if i := slices.IndexFunc(events, (*perfdata.Event).IsClock); i >= 0 {
		return sampledTime{event: i}
	}
	if i := slices.IndexFunc(events, isCyclesByFrequency); i >= 0 {
		return sampledTime{event: i, perSample: max(uint64(time.Second)/events[i].Period, 1)}
	}
	return sampledTime{event: -1}
}

// isCyclesByFrequency takes only an event of all CPUs: on a hybrid machine, the config also names a kind of core.
func isCyclesByFrequency(e *perfdata.Event) bool {
	return e.Type == typeHardware && e.Config == configCycles && e.Flags&perfdata.FlagFreq != 0 && e.Period > 0
}

func (t *sampledTime) add(s *perfdata.Sample) {
	switch {
	case s.Event != t.event || s.TID == 0: // the idle task
	case t.perSample > 0:
		t.sum = capped.Add(t.sum, t.perSample)
	default:
		t.sum = capped.Add(t.sum, s.Period)
	}
}

// countThreads has the scanner follow which threads run, if the recording tells.
func (pl *pipeline) countThreads() {
	if r := pl.scanner.reader; hasSwitches(r.Header().Events) {
		r.IncludeSwitches()
		pl.scanner.running = newRunningThreads(r.Header())
	}
}

// measureCPUTime sets up what [Options.CPUTime] needs.
func (pl *pipeline) measureCPUTime() {
	pl.countThreads()
	for _, w := range pl.workers {
		w.sampledTime = newSampledTime(pl.scanner.reader.Header().Events)
	}
}

// cpuTime returns [Stats.CPUTime] and [Stats.MostRunning], once the workers have stopped.
func (pl *pipeline) cpuTime() (time.Duration, int) {
	if r := pl.scanner.running; r != nil {
		r.step(pl.scanner.times.To, 0)
		return durationOf(r.cpuTime), r.most
	}
	var sum uint64
	for _, w := range pl.workers {
		sum = capped.Add(sum, w.sampledTime.sum)
	}
	return durationOf(sum), 0
}
