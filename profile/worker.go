package profile

import (
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// A worker steps through the samples of chunks, and hands those that the options keep to its sink.
type worker struct {
	resolver
	// It has one of two sinks. An interface would cost a call for each sample.
	aggregator *aggregator
	collector  *collector

	malformed   uint64 // samples whose fields overran their record
	sampledTime sampledTime
}

func (w *worker) do(j *job) error {
	cursor, err := j.chunk.Cursor()
	if err != nil {
		return err
	}
	inspects := len(w.opts.CPUs) > 0 || len(w.opts.Times) > 0 || w.opts.CPUTime || w.opts.Weigh != nil
	expand := j.counters.last != nil || w.opts.Stacks || w.opts.Branches != IgnoreBranches ||
		slices.ContainsFunc(w.opts.Labels, Label.needsWholeSample) || w.collector != nil || w.opts.Weigh != nil
	if !inspects && j.counters.last == nil && w.aggregator != nil && w.opts.Branches == IgnoreBranches {
		w.sumAll(&cursor, expand, j)
		return nil
	}
	var s perfdata.Sample
	for cursor.Next(&s) {
		if expand && !cursor.Expand(&s) {
			w.malformed++
			continue
		}
		kept := !inspects || w.inspect(&s)
		if len(s.Counters) == 0 {
			if kept {
				w.add(&s, s.Event, s.Period, j)
			}
			continue
		}
		for _, c := range s.Counters {
			if gain := j.counters.gain(c, &s); kept && gain > 0 && c.Event >= 0 {
				w.add(&s, c.Event, gain, j)
			}
		}
	}
	return nil
}

// sumAll is the loop of do for the ordinary report, where the tests in add would take a tenth of the time.
func (w *worker) sumAll(cursor *perfdata.Cursor, expand bool, j *job) {
	var s perfdata.Sample
	for cursor.Next(&s) {
		if expand && !cursor.Expand(&s) {
			w.malformed++
			continue
		}
		t := w.taskFor(&s)
		if !t.holds(&s, j) {
			w.refresh(t, &s, j)
		}
		w.aggregator.add(&s, t, s.Event, s.Period, j)
	}
}

// inspect counts a sample's CPU time if that is wanted, and reports whether the options keep it.
func (w *worker) inspect(s *perfdata.Sample) bool {
	if w.opts.CPUTime {
		w.sampledTime.add(s)
	}
	return w.opts.keeps(s)
}

// add takes a sample that counts for the given event.
func (w *worker) add(s *perfdata.Sample, event int, period uint64, j *job) {
	t := w.taskFor(s)
	if !t.holds(s, j) {
		w.refresh(t, s, j)
	}
	if w.opts.Weigh != nil {
		period = w.opts.Weigh(s)
	}
	switch {
	case w.collector != nil:
		w.collector.add(s, t, event, period, j)
	case w.opts.Branches != IgnoreBranches:
		w.aggregator.addWithBranches(s, t, event, period, j)
	default:
		w.aggregator.add(s, t, event, period, j)
	}
}
