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

	// windows are the mappings used last. A thread mostly stays within a few.
	windows [6]window
	oldest  uint8
}

// A window is a mapping, in the form that finds a place quickest.
type window struct {
	start  perfdata.Address
	size   uint64
	offset dso.Offset
	source *source
	region region
}

// taskCacheSize is more than the number of threads that run at once on most machines.
const taskCacheSize = 256

// taskOf returns the task of a sample's thread, with the view at the sample's moment.
func (w *worker) taskOf(s *perfdata.Sample, j *job) *task {
	t := &w.tasks[uint32(s.TID)%taskCacheSize]
	at := j.clock.ofSample(s.Moment)
	if t.tid != s.TID || t.pid != s.PID || t.version != j.version || at.Time <= t.view.From || at.Time >= t.view.To {
		*t = task{pid: s.PID, tid: s.TID, version: j.version, view: w.timeline.At(s.PID, s.TID, at, j.version), event: -1}
	}
	return t
}

// placeOf returns the place of an address in a task.
func (w *worker) placeOf(t *task, mode perfdata.CPUMode, address perfdata.Address) place {
	win := w.windowOf(t, mode, address)
	if !win.source.named {
		return place{region: win.region}
	}
	return place{win.source.table.Load().Floor(win.offset + dso.Offset(address-win.start)), win.region}
}

func (w *worker) windowOf(t *task, mode perfdata.CPUMode, address perfdata.Address) *window {
	for i := range t.windows {
		if win := &t.windows[i]; uint64(address-win.start) < win.size && win.region.mode() == mode {
			return win
		}
	}
	m := t.view.Find(mode, address)
	s := w.known[m.File]
	if s == nil {
		s = w.sources.get(m.File)
		w.known[m.File] = s
	}
	win := &t.windows[t.oldest]
	t.oldest = (t.oldest + 1) % uint8(len(t.windows))
	*win = window{start: m.Start, size: uint64(m.End - m.Start), offset: m.Offset, source: s, region: regionOf(s, mode)}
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

// contextOf returns the context of a task's sample that counts for the given event.
func (w *worker) contextOf(t *task, s *perfdata.Sample, event int, j *job) contextID {
	cpu := int32(-1)
	if w.opts.ByCPU {
		cpu = s.CPU
	}
	if t.event == event && t.cpu == cpu {
		return t.context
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
	t.context, t.event, t.cpu = id, event, cpu
	return id
}
