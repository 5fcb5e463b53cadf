package profile

import (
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
	contexts   []context
	contextIDs map[context]contextID
	sampled    map[dso.ThreadID]struct{}
	tally      tally

	malformed uint64 // samples whose fields overran their record
	err       error
}

func newWorker(opts *Options, timeline *dso.Timeline, sources *sources) *worker {
	return &worker{
		opts: opts, timeline: timeline, sources: sources,
		known: map[*dso.File]*source{}, contextIDs: map[context]contextID{}, sampled: map[dso.ThreadID]struct{}{},
		tally: newTally(),
	}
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

func (w *worker) do(j *job) error {
	cursor, err := j.chunk.Cursor()
	if err != nil {
		return err
	}
	filtered := len(w.opts.CPUs) > 0 || len(w.opts.Times) > 0
	expand := j.counters.last != nil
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
			if gain := j.counters.gain(c, s.TID); kept && gain > 0 && c.Event >= 0 {
				w.add(&s, c.Event, gain, j)
			}
		}
	}
	return nil
}

func (w *worker) add(s *perfdata.Sample, event int, period uint64, j *job) {
	t := w.taskOf(s, j)
	w.tally.add(w.contextOf(t, s, event, j), w.placeOf(t, s.Mode, s.IP), period)
}

func (o *Options) keeps(s *perfdata.Sample) bool {
	if len(o.CPUs) > 0 && !slices.Contains(o.CPUs, int(s.CPU)) {
		return false
	}
	return len(o.Times) == 0 || s.Time == 0 ||
		slices.ContainsFunc(o.Times, func(r TimeRange) bool { return r.From <= s.Time && s.Time <= r.To })
}
