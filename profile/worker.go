package profile

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A worker resolves and sums the samples of the chunks that it is given.
type worker struct {
	opts     *Options
	timeline *dso.Timeline
	sources  *sources

	tasks      [taskCacheSize]task
	known      map[*dso.File]*source
	byID       []*source // as far as this worker has met them
	contexts   []context
	contextIDs map[context]contextID
	sampled    map[dso.ThreadID]struct{}
	hits       [hitBatch]hit
	hitCount   uint
	spans      [hitBatch]span
	waiting    []hit // for their symbols
	tally      tally
	peaks      []*peaks // by event
	fell       bool     // the counter that is being added went down
	tracer     *tracer  // takes the place of hits and tally, if the options need it

	malformed uint64 // samples whose fields overran their record
	err       error
}

func newWorker(opts *Options, timeline *dso.Timeline, sources *sources, frames *frameSet) *worker {
	w := &worker{
		opts: opts, timeline: timeline, sources: sources,
		known: map[*dso.File]*source{}, contextIDs: map[context]contextID{}, sampled: map[dso.ThreadID]struct{}{},
		tally: newTally(),
	}
	if opts.needsTracer() {
		w.tracer = newTracer(w, frames)
	}
	return w
}

func (w *worker) run(batches <-chan []job) {
	for batch := range batches {
		for i := range batch {
			if w.err == nil {
				w.err = guard(func() error { return w.do(&batch[i]) })
			}
			batch[i].chunk.Release()
		}
	}
}

// finish counts what has been set aside, once all jobs are done.
func (w *worker) finish(lastChains *chainRound) {
	w.err = cmp.Or(w.err, guard(func() error {
		w.countHits()
		w.countWaiting()
		if w.tracer != nil {
			w.tracer.finishDeferred(lastChains)
			w.tracer.stacks.flush()
		}
		return nil
	}))
}

func (w *worker) do(j *job) error {
	cursor, err := j.chunk.Cursor()
	if err != nil {
		return err
	}
	filtered := len(w.opts.CPUs) > 0 || len(w.opts.Times) > 0
	expand := j.counters.last != nil || w.opts.Stacks
	if w.tracer != nil {
		w.tracer.catchUp(j.chains.last)
	}
	var s perfdata.Sample
	for cursor.Next(&s) {
		if expand && !cursor.Expand(&s) {
			w.malformed++
			continue
		}
		kept := !filtered || w.opts.keeps(&s)
		if len(s.Counters) == 0 {
			if kept {
				w.add(&s, s.Event, s.Period, j)
			}
			continue
		}
		for _, c := range s.Counters {
			var gain uint64
			if gain, w.fell = j.counters.gain(c, s.TID); kept && gain > 0 && c.Event >= 0 {
				w.add(&s, c.Event, gain, j)
			}
		}
		w.fell = false
	}
	return nil
}

func (w *worker) add(s *perfdata.Sample, event int, period uint64, j *job) {
	t := &w.tasks[uint32(s.TID)%taskCacheSize]
	if !t.holds(s, j) {
		w.refresh(t, s, j)
	}
	if t.event != event || w.opts.ByCPU && t.cpu != s.CPU {
		w.setContext(t, s, event, j)
	}
	if period > t.floor {
		w.notePeak(t, s, period)
	}
	if w.tracer != nil {
		w.tracer.add(s, t, period, j)
		return
	}
	win := t.likelyWindow(s.IP) // as windowOf does first, but without the call
	if !win.holds(s.Mode, s.IP) {
		win = w.windowOf(t, s.Mode, s.IP)
	}
	h := &w.hits[w.hitCount%hitBatch]
	h.scope, h.offset, h.period = scopeOf(t.context, win.region), win.offsetOf(s.IP), period
	if w.hitCount++; w.hitCount == hitBatch {
		w.countHits()
	}
}

func (o *Options) keeps(s *perfdata.Sample) bool {
	if len(o.CPUs) > 0 && !slices.Contains(o.CPUs, int(s.CPU)) {
		return false
	}
	return len(o.Times) == 0 || s.Time == 0 ||
		slices.ContainsFunc(o.Times, func(r TimeRange) bool { return r.From <= s.Time && s.Time <= r.To })
}
