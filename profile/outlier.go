package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/perfdata"
)

// A peak is one of the samples with an event's largest periods.
type peak struct {
	perfdata.Moment
	period  uint64
	sampler int // the event that took the sample, which may have read this one's counter
	thread  dso.ThreadID
	address perfdata.Address
	place   place
	fell    bool
}

// peaks holds the largest first. Only those that stand above the last are ever
// named, so it doesn't matter which of several equals a worker has kept. There
// is room for a few, since a damaged counter reading spoils the next one too.
type peaks [4]peak

// notePeak keeps a sample whose period is above the floor that its task knew of.
func (w *worker) notePeak(t *task, s *perfdata.Sample, period uint64) {
	top := w.peaksOf(t.event)
	if i := slices.IndexFunc(top[:], func(p peak) bool { return p.period < period }); i >= 0 {
		win := w.windowOf(t, s.Mode, s.IP)
		copy(top[i+1:], top[i:])
		top[i] = peak{s.Moment, period, s.Event, t.view.Thread, s.IP, place{win.offsetOf(s.IP), win.region}, w.fell}
	}
	t.floor = top.floor()
}

func (w *worker) peaksOf(event int) *peaks {
	if event >= len(w.peaks) {
		w.peaks = append(w.peaks, make([]*peaks, event+1-len(w.peaks))...)
	}
	if w.peaks[event] == nil {
		w.peaks[event] = new(peaks)
	}
	return w.peaks[event]
}

func (p *peaks) floor() uint64 { return p[len(p)-1].period }

// highestPeaks merges the workers' peaks of an event.
func highestPeaks(workers []*worker, event int) []peak {
	var all []peak
	for _, w := range workers {
		if event < len(w.peaks) && w.peaks[event] != nil {
			all = append(all, w.peaks[event][:]...)
		}
	}
	all = slices.DeleteFunc(all, func(p peak) bool { return p.period == 0 })
	slices.SortFunc(all, func(a, b peak) int { return cmp.Or(cmp.Compare(b.period, a.period), a.Compare(b.Moment)) })
	return all[:min(len(all), len(peaks{}))]
}

// findOutliers takes the result of eventTotals, and the time of the newest record.
func (m *merger) findOutliers(workers []*worker, counts, periods []uint64, newest uint64) error {
	return guard(func() error {
		for i, event := range m.Header.Events {
			top := highestPeaks(workers, i)
			if len(top) == 1 {
				top = append(top, peak{})
			}
			for n := len(top) - 1; n > 0; n-- {
				scale := periodScale{
					event: event, sampler: m.Header.Events[top[n-1].sampler], count: counts[i], total: periods[i],
					stats: &m.Stats, newest: newest, fell: slices.ContainsFunc(top[:n+1], func(p peak) bool { return p.fell }),
				}
				if scale.dwarfs(top[n-1].period, top[n].period) {
					for _, p := range top[:n] {
						m.Outliers = append(m.Outliers, m.describe(p, top[n].period, &scale, workers[0].timeline))
					}
					break
				}
			}
		}
		return nil
	})
}

func (m *merger) describe(p peak, next uint64, scale *periodScale, timeline *dso.Timeline) error {
	var text strings.Builder
	fmt.Fprintf(&text, "one sample of %s has a period of %d", scale.event.Name, p.period)
	if scale.total < capped.Max {
		fmt.Fprintf(&text, ", %.2f%% of the total,", 100*float64(p.period)/float64(scale.total))
	}
	if next > 0 {
		fmt.Fprintf(&text, " where the rest have at most %d,", next)
	}
	text.WriteString(" and may be damaged:")
	if p.Time != 0 {
		fmt.Fprintf(&text, " time %d.%09d,", p.Time/second, p.Time%second)
	}
	comm, _ := timeline.Names(p.thread)
	fmt.Fprintf(&text, " thread %d (%s), address %#x", p.thread.TID, comm, uint64(p.address))
	s := m.sources[p.place.region.sourceID()]
	if symbol, found := s.table.Lookup(p.place.offset); found && symbol.Plain {
		fmt.Fprintf(&text, " (%s)", symbol.Name)
	} else if found {
		fmt.Fprintf(&text, " (%s)", demangle.Name(symbol.Name, demangle.Default))
	}
	if s.file != nil {
		fmt.Fprintf(&text, " in %s", s.file.Name)
	}
	return errors.New(text.String())
}
