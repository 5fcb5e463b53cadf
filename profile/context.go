package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/perfdata"
)

// A context is all that tells samples apart but their frames.
type context struct {
	thread threadID
	event  int32
	cpu    int32
	labels int32
}

// contextID is an index in a worker's contexts.
type contextID uint32

// A recentContext is a context that a task has had, kept so that the next sample needs no map.
type recentContext struct {
	context
	id      contextID
	largest uint64 // no period up to this one is the event's largest
}

// threadID is an index in a worker's threads. None has 0.
type threadID int32

// A sampledThread is a thread, or all that have one name.
type sampledThread struct {
	// Either comm is the name, or that is to be looked up at the end.
	comm    string
	byID    bool
	id      dso.ThreadID
	pid     int32
	process dso.ThreadID
}

// A contextSet numbers the contexts that a worker meets, and their parts.
type contextSet struct {
	contexts intern.Table[context]
	threads  intern.Table[sampledThread]
	labels   labelTrie
	sampled  map[dso.ThreadID]struct{}
	cpuMask  int32 // -1 makes all CPUs one
}

func newContextSet(opts *Options) contextSet {
	set := contextSet{labels: newLabelTrie(len(opts.Labels)), sampled: map[dso.ThreadID]struct{}{}}
	set.threads.Number(sampledThread{pid: -1})
	if !opts.ByCPU {
		set.cpuMask = -1
	}
	return set
}

// enter numbers a context that is new to a task, and the task's thread if that has no number yet.
func (agg *aggregator) enter(c context, t *task, s *perfdata.Sample, j *job) recentContext {
	if t.thread == 0 {
		agg.sampled[t.view.Thread] = struct{}{}
		thread := sampledThread{comm: t.view.Comm}
		if agg.opts.ByThread || !t.view.Named {
			thread = sampledThread{byID: true, id: t.view.Thread}
		}
		if agg.opts.ByThread {
			thread.pid, thread.process = s.PID, agg.timeline.At(s.PID, s.PID, j.clock.ofSample(s.Moment), j.version).Thread
		}
		t.thread = threadID(agg.threads.Number(thread))
		c.thread = t.thread
	}
	return recentContext{context: c, id: contextID(agg.contexts.Number(c))}
}
