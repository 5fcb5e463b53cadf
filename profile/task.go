package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A task is a worker's cache of one thread's view, and of what it found there.
type task struct {
	pid, tid int32
	version  dso.Version
	view     dso.View

	// context is that of the last sample, which had this event and CPU.
	context contextID
	event   int
	cpu     int32
	floor   uint64 // no period up to this one is among the event's peaks

	// windows are the mappings used last, as a thread mostly stays within a few.
	// guesses tells by some bits of an address which of them to try first.
	windows [8]window
	guesses [64]uint8
	oldest  uint8

	callers callers
}

// taskCacheSize is more than the number of threads that run at once on most machines.
const taskCacheSize = 256

// holds reports whether t's view is right for a sample. It may err towards no.
func (t *task) holds(s *perfdata.Sample, j *job) bool {
	time := j.clock.ofSample(s.Moment).Time
	return t.tid == s.TID && t.pid == s.PID && t.version == j.version && t.view.From < time && time < t.view.To
}

func (w *worker) refresh(t *task, s *perfdata.Sample, j *job) {
	view := w.timeline.At(s.PID, s.TID, j.clock.ofSample(s.Moment), j.version)
	*t = task{pid: s.PID, tid: s.TID, version: j.version, view: view, event: -1, callers: t.callers.emptied()}
}

// A window is a mapping, in the form that finds a place quickest.
type window struct {
	start  perfdata.Address
	size   uint64
	offset dso.Offset
	mask   dso.Offset // 0 for a file whose addresses all count as one
	region region
}

func (win *window) holds(mode perfdata.CPUMode, address perfdata.Address) bool {
	return uint64(address-win.start) < win.size && win.region.mode() == mode
}

func (win *window) offsetOf(address perfdata.Address) dso.Offset {
	return (win.offset + dso.Offset(address-win.start)) & win.mask
}

func (t *task) guess(address perfdata.Address) *uint8 {
	return &t.guesses[(address>>22^address>>41)%perfdata.Address(len(t.guesses))]
}

func (t *task) likelyWindow(address perfdata.Address) *window {
	return &t.windows[*t.guess(address)%uint8(len(t.windows))]
}

// windowOf returns the task's window on an address.
func (w *worker) windowOf(t *task, mode perfdata.CPUMode, address perfdata.Address) *window {
	if win := t.likelyWindow(address); win.holds(mode, address) {
		return win
	}
	for i := range t.windows {
		if t.windows[i].holds(mode, address) {
			*t.guess(address) = uint8(i)
			return &t.windows[i]
		}
	}
	m := t.view.Find(mode, address)
	s := w.known[m.File]
	if s == nil {
		s = w.sources.get(m.File)
		w.known[m.File] = s
		w.byID = append(w.byID, make([]*source, max(int(s.id)+1-len(w.byID), 0))...)
		w.byID[s.id] = s
	}
	win := &t.windows[t.oldest]
	*t.guess(address), t.oldest = t.oldest, (t.oldest+1)%uint8(len(t.windows))
	*win = window{start: m.Start, size: uint64(m.End - m.Start), offset: m.Offset, region: regionOf(s, mode)}
	if s.named {
		win.mask = ^win.mask
	}
	return win
}

// A context is all that tells samples apart but their place.
type context struct {
	event int
	cpu   int32
	// Either comm is the thread's name, or that is to be looked up at the end.
	comm     string
	byThread bool
	thread   dso.ThreadID
	pid      int32
	process  dso.ThreadID
}

// contextID is an index in a worker's contexts.
type contextID uint32

// setContext gives a task the context of a sample that counts for the given event.
func (w *worker) setContext(t *task, s *perfdata.Sample, event int, j *job) {
	cpu := int32(-1)
	if w.opts.ByCPU {
		cpu = s.CPU
	}
	w.sampled[t.view.Thread] = struct{}{}
	c := context{event: event, cpu: cpu, comm: t.view.Comm}
	if w.opts.ByThread || !t.view.Named {
		c.comm, c.byThread, c.thread = "", true, t.view.Thread
	}
	if w.opts.ByThread {
		c.pid, c.process = s.PID, w.timeline.At(s.PID, s.PID, j.clock.ofSample(s.Moment), j.version).Thread
	}
	id, known := w.contextIDs[c]
	if !known {
		id = contextID(len(w.contexts))
		w.contextIDs[c], w.contexts = id, append(w.contexts, c)
	}
	t.context, t.event, t.cpu, t.floor = id, event, cpu, w.peaksOf(event).floor()
}
