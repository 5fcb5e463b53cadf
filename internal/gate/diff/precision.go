package diff

import (
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/format/saved"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// waitResolution is about how far a wait varies with the scheduler and the timers alone.
const waitResolution = 100 * time.Microsecond

// stateLabel tells running samples from waits. [waits.Read] supplies its values; any other reader gets 0.
var stateLabel = profile.Label{Name: waits.StateLabel, Value: func(*perfdata.Sample) uint64 { return 0 }}

func isState(l profile.Label) bool { return l.Name == waits.StateLabel }

// precision returns the effective sample size of a weight: its square over its variance.
// A wait is timed, so a long one is worth many samples. The part of wall-clock
// time in which a thread was running is sampled, and has the variance of a count.
func (e event) precision(w, running report.Weight) float64 {
	if !e.hasWaits() {
		return float64(w.Samples)
	}
	if w.Period == 0 {
		return 0
	}
	all, ran := float64(w.Period), float64(min(running.Period, w.Period))
	variance := (all-ran)*float64(waitResolution) + ran*ran/float64(max(running.Samples, 1))
	return all * all / variance
}

// runningParts returns how much of each run's rows, and of its total, is samples of
// running threads. That is nothing unless the event is wall-clock time, with states.
func (c *comparison) runningParts(e event, q query) (byRow []rows, totals []report.Weight) {
	if e.name != waits.WallEvent {
		return make([]rows, len(c.runs)), make([]report.Weight, len(c.runs))
	}
	running := *c
	running.runs = make([]*run, len(c.runs))
	for i, r := range c.runs {
		running.runs[i] = c.withoutWaits(r)
	}
	byRow, _ = running.rows(e, q) // the filters may well match only waits
	return byRow, running.totals(e, q)
}

// withoutWaits returns a copy of a run that has only the samples that are known to be of running threads.
func (rs *Runs) withoutWaits(r *run) *run {
	mayBeWait := func(s sample) bool { return rs.labelSets[s.labels][waits.StateLabel].Text != waits.Running.String() }
	kept := *r
	kept.samples = slices.DeleteFunc(slices.Clone(r.samples), mayBeWait)
	kept.inclusive = slices.DeleteFunc(slices.Clone(r.inclusive), mayBeWait)
	kept.saved, kept.sums = saved.Input{}, make([]report.Weight, len(r.sums))
	for _, s := range kept.samples {
		add(&kept.sums[s.event], report.Weight{Samples: s.count, Period: s.period})
	}
	return &kept
}
