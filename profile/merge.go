package profile

import (
	"cmp"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/parallel"
)

// A merger fills in a profile's frames and samples from what the workers counted.
type merger struct {
	*Profile
	opts      *Options
	sources   []*source
	frames    map[place]FrameID
	places    []place // by FrameID
	threads   map[Thread]*Thread
	lastComms map[string]string
}

func merge(p *Profile, workers []*worker) error {
	var cells int
	var malformed uint64
	for _, w := range workers {
		cells, malformed = cells+len(w.tally.cells), malformed+w.malformed
	}
	if malformed > 0 {
		p.Damage = append(p.Damage, fmt.Errorf("%d samples were skipped: their fields overrun their records", malformed))
	}
	m := &merger{
		Profile: p, opts: workers[0].opts, sources: workers[0].sources.byID, frames: make(map[place]FrameID, len(workers[0].tally.cells)),
		threads: map[Thread]*Thread{}, lastComms: longestLastComms(workers),
	}
	p.Samples = make([]Sample, 0, cells)
	for _, w := range workers {
		m.addWorker(w)
	}
	if err := m.nameFrames(); err != nil {
		return err
	}
	m.explainUnnamed(workers[0].sources.resolver)
	return nil
}

func (m *merger) explainUnnamed(resolver *dso.Resolver) {
	m.Unnamed = map[*dso.File]error{}
	asked := make([]bool, len(m.sources))
	for i, at := range m.places {
		s := m.sources[at.region.sourceID()]
		if m.Frames[i].Symbol != "" || asked[s.id] || s.file == nil || !s.named {
			continue
		}
		asked[s.id] = true
		err := s.load()
		if err == nil {
			err = guard(func() error { return resolver.Shortfall(s.file) })
		}
		if err != nil {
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
			Frame: m.frameOf(place{c.start, c.scope.region()}), Count: c.count, Period: c.period,
		})
	}
}

func (m *merger) frameOf(at place) FrameID {
	if id, known := m.frames[at]; known {
		return id
	}
	id := FrameID(len(m.places))
	m.frames[at], m.places = id, append(m.places, at)
	return id
}

// nameFrames makes a frame of each place. Names lie scattered over large
// files, so this mostly waits for page faults, and does so on all CPUs.
func (m *merger) nameFrames() error {
	m.Frames = make([]Frame, len(m.places))
	return parallel.Each(len(m.places), func(from, to int) error {
		return guard(func() error {
			for i := from; i < to; i++ {
				m.Frames[i] = m.frameAt(m.places[i])
			}
			return nil
		})
	})
}

func (m *merger) frameAt(at place) Frame {
	s := m.sources[at.region.sourceID()]
	frame := Frame{File: s.file, Mode: at.region.mode(), Offset: at.offset}
	if symbol, found := s.table.Load().Lookup(at.offset); found {
		frame.Symbol, frame.Offset, frame.Plain = symbol.Name, symbol.Start, symbol.Go
	} else if m.opts.ByFunction && s.named {
		frame.Offset = s.outline().start(at.offset)
	}
	return frame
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
