package profile

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A changed byte in one sample's period can outweigh a whole recording, and the
// format has no checksum. So each event's largest period is checked.

// A largestSample is the first of an event's samples with its largest period.
type largestSample struct {
	perfdata.Moment
	period  uint64
	sampler int // the event that took the sample, which may have read this one's counter
	thread  dso.ThreadID
	address perfdata.Address
	place   place
}

// noteLargest returns the largest period of the event so far.
func (r *resolver) noteLargest(s *perfdata.Sample, t *task, event int, period uint64) uint64 {
	if largest := r.largest.at(event).period; period <= largest {
		return largest
	}
	mapping := r.mappingOf(t, s.Mode, s.IP)
	r.largest.set(event, largestSample{s.Moment, period, s.Event, t.view.Thread, s.IP, place{mapping.offsetOf(s.IP), mapping.region}})
	return period
}

// outlierFactor is how many times the mean of the others an outlier's period is at least.
const outlierFactor = 16

// findOutliers takes the result of eventTotals.
func (m *merger) findOutliers(counts, periods []uint64) error {
	if m.opts.Weigh != nil || m.opts.Branches.replacesSamples() { // the periods are not those that were recorded
		return nil
	}
	return mmap.Guard(func() error {
		for i, event := range m.Header.Events[:len(counts)] {
			var top largestSample
			for _, w := range m.workers {
				if l := w.largest.at(i); l.period > top.period || l.period == top.period && l.Position < top.Position {
					top = l
				}
			}
			mean := (periods[i] - top.period) / max(counts[i]-1, 1)
			if top.period/outlierFactor >= mean && top.period > m.possiblePeriod(event, m.Header.Events[top.sampler]) {
				m.Outliers = append(m.Outliers, m.describe(event, top, mean, periods[i]))
			}
		}
		return nil
	})
}

const (
	second = uint64(time.Second)
	// maxRate is more events than one CPU counts in a second.
	maxRate = 64 * second

	// Values of [perfdata.Event.Type], and of the Config of a software event.
	softwareEvent, tracepointEvent = 1, 2
	bpfOutput                      = 10
)

// possiblePeriod returns a generous bound on what one sample of an intact recording stands for.
func (m *merger) possiblePeriod(e, sampler *perfdata.Event) uint64 {
	wholeRun := capped.FromFloat(float64(maxRate) * max(m.Stats.Duration, time.Second).Seconds())
	newest := m.scanner.times.To
	if newest == 0 {
		wholeRun = 3600 * maxRate
	}
	switch {
	case e.Type == tracepointEvent || e.Type == softwareEvent && e.Config == bpfOutput:
		return max(wholeRun, newest) // the period may be a wait that began at boot
	case sampler.SampleFields&perfdata.SampleRead != 0 || e.Period == 0:
		return wholeRun
	case e.Flags&perfdata.FlagFreq == 0:
		return e.Period
	case e.IsClock():
		return second / e.Period
	}
	return maxRate / e.Period
}

func (m *merger) describe(event *perfdata.Event, s largestSample, mean, total uint64) error {
	var text strings.Builder
	fmt.Fprintf(&text, "one sample of %s has a period of %d", event.Name, s.period)
	if total < capped.Max {
		fmt.Fprintf(&text, ", %.2f%% of the total,", 100*float64(s.period)/float64(total))
	}
	if mean > 0 {
		fmt.Fprintf(&text, " where the rest average %d,", mean)
	}
	text.WriteString(" and may be damaged:")
	if s.Time != 0 {
		fmt.Fprintf(&text, " time %d.%09d,", s.Time/second, s.Time%second)
	}
	comm, _ := m.timeline.Names(s.thread)
	fmt.Fprintf(&text, " thread %d (%s), address %#x", s.thread.TID, comm, uint64(s.address))
	file := m.files.at(s.place)
	if symbol, found := file.table.Lookup(s.place.offset); found && symbol.Plain {
		fmt.Fprintf(&text, " (%s)", symbol.Name)
	} else if found {
		fmt.Fprintf(&text, " (%s)", demangle.Name(symbol.Name, demangle.Default))
	}
	if file.file != nil {
		fmt.Fprintf(&text, " in %s", file.file.Name)
	}
	return errors.New(text.String())
}
