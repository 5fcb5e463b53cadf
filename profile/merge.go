package profile

import (
	"cmp"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/unwind"
)

// A merger fills in a profile's frames and samples from what the workers counted.
type merger struct {
	*Profile
	sources   []*source
	frames    *frameSet
	threads   map[Thread]*Thread
	lastComms map[string]string
}

func merge(p *Profile, workers []*worker, frames *frameSet, newest uint64) (err error) {
	var cells int
	var malformed uint64
	for _, w := range workers {
		cells, malformed = cells+len(w.tally.cells), malformed+w.malformed
		if w.tracer != nil {
			cells += w.tracer.stacks.used
		}
	}
	if malformed > 0 {
		p.Damage = append(p.Damage, fmt.Errorf("%d samples were skipped: their fields overrun their records", malformed))
	}
	m := &merger{
		Profile: p, sources: workers[0].sources.byID, frames: frames,
		threads: map[Thread]*Thread{}, lastComms: longestLastComms(workers),
	}
	p.Samples, p.Stats.Unwinds = make([]Sample, 0, cells), map[unwind.End]uint64{}
	frames.reserve(len(workers[0].tally.cells))
	for _, w := range workers {
		m.addWorker(w)
	}
	if p.Frames, err = frames.name(m.sources, workers[0].opts); err != nil {
		return err
	}
	m.explainUnnamed()
	workers[0].sources.retractNames(p)
	counts, periods := p.eventTotals()
	p.fitPeriods(counts, periods)
	return m.findOutliers(workers, counts, periods, newest)
}

func (m *merger) explainUnnamed() {
	m.Unnamed = map[*dso.File]error{}
	asked := make([]bool, len(m.sources))
	for i, at := range m.frames.places {
		s := m.sources[at.region.sourceID()]
		if m.Frames[i].Symbol != "" || asked[s.id] || s.file == nil || !s.named {
			continue
		}
		asked[s.id] = true
		if err := s.table.WhyUnnamed(); err != nil {
			m.Unnamed[s.file] = err
		}
	}
}

func (m *merger) addWorker(w *worker) {
	threads := make([]*Thread, len(w.contexts))
	for i, c := range w.contexts {
		threads[i] = m.threadOf(c, w)
	}
	for _, c := range w.tally.cells[1:] {
		id := c.scope.context()
		m.Samples = append(m.Samples, Sample{
			Event: w.contexts[id].event, Thread: threads[id], CPU: w.contexts[id].cpu,
			Frame: m.frames.intern(frameKey{place: place{c.start, c.scope.region()}}), Count: c.count, Period: c.period,
		})
	}
	if w.tracer == nil {
		return
	}
	for _, block := range w.tracer.stacks.cells {
		for i := range block {
			c := &block[i]
			m.Samples = append(m.Samples, Sample{
				Event: w.contexts[c.context].event, Thread: threads[c.context], CPU: w.contexts[c.context].cpu,
				Frame: c.frame, Stack: c.stack, Count: c.count, Period: c.period,
			})
		}
	}
	for end, count := range w.tracer.unwinder.ends {
		m.Stats.Unwinds[end] += count
	}
}

func (m *merger) threadOf(c context, w *worker) *Thread {
	thread := Thread{Comm: c.comm}
	if c.byThread {
		thread.Comm, thread.LastComm = w.timeline.Names(c.thread)
	}
	if w.opts.ByThread {
		thread.PID, thread.TID = c.pid, c.thread.TID
		_, thread.ProcessComm = w.timeline.Names(c.process)
	} else {
		thread.LastComm = m.lastComms[thread.Comm]
	}
	if m.threads[thread] == nil {
		m.threads[thread] = &thread
	}
	return m.threads[thread]
}

// longestLastComms returns, for each sampled name, the longest that one of its threads ended with.
func longestLastComms(workers []*worker) map[string]string {
	longest := map[string]string{}
	for _, w := range workers {
		for id := range w.sampled {
			comm, last := w.timeline.Names(id)
			if other := longest[comm]; cmp.Or(cmp.Compare(len(last), len(other)), cmp.Compare(last, other)) > 0 {
				longest[comm] = last
			}
		}
	}
	return longest
}
