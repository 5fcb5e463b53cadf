package profile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/dso"
)

// merge fills in p's frames and samples from what the workers counted. IDs so
// far depend on who met what first, so all is renumbered in an order of its own.
func merge(p *Profile, workers []*worker, timeline *dso.Timeline) {
	var places []place
	var malformed uint64
	for _, w := range workers {
		w.tally.cells = slices.DeleteFunc(w.tally.cells, func(c cell) bool { return c.count == 0 })
		for _, c := range w.tally.cells {
			places = append(places, place{c.offset, c.region})
		}
		malformed += w.malformed
	}
	if malformed > 0 {
		p.Damage = append(p.Damage, fmt.Errorf("%d samples were skipped: their fields overrun their records", malformed))
	}
	frames := nameFrames(p, workers[0].sources.byID, places)

	type ranked struct {
		key           uint64 // the rank of the context, then the frame
		count, period uint64
	}
	heads, ranks := rankContexts(workers, timeline)
	all := make([]ranked, 0, len(places))
	for i, w := range workers {
		for _, c := range w.tally.cells {
			all = append(all, ranked{uint64(ranks[i][c.context])<<32 | uint64(frames[len(all)]), c.count, c.period})
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(a.key, b.key) })
	p.Samples = make([]Sample, 0, len(all))
	for i, r := range all {
		if i == 0 || r.key != all[i-1].key {
			p.Samples = append(p.Samples, heads[r.key>>32])
		}
		s := &p.Samples[len(p.Samples)-1]
		s.Frame, s.Count, s.Period = FrameID(r.key), s.Count+r.count, addCapped(s.Period, r.period)
	}
}

// rankContexts returns the distinct contexts in order, each as a Sample with
// no frame, and for each worker the index there of each of its own.
func rankContexts(workers []*worker, timeline *dso.Timeline) (heads []Sample, ranks [][]uint32) {
	type entry struct {
		Sample
		rank *uint32
	}
	var entries []entry
	threads, lastComms := map[Thread]*Thread{}, longestLastComms(workers, timeline)
	for _, w := range workers {
		own := make([]uint32, len(w.contexts))
		for i, c := range w.contexts {
			thread := c.describe(timeline, w.opts.ByThread)
			if !w.opts.ByThread {
				thread.LastComm = lastComms[thread.Comm]
			}
			if threads[thread] == nil {
				threads[thread] = &thread
			}
			entries = append(entries, entry{Sample{Event: c.event, Thread: threads[thread], CPU: c.cpu}, &own[i]})
		}
		ranks = append(ranks, own)
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Event, b.Event), a.Thread.compare(b.Thread), cmp.Compare(a.CPU, b.CPU))
	})
	for i, e := range entries {
		if i == 0 || e.Event != entries[i-1].Event || e.Thread != entries[i-1].Thread || e.CPU != entries[i-1].CPU {
			heads = append(heads, e.Sample)
		}
		*e.rank = uint32(len(heads) - 1)
	}
	return heads, ranks
}

// longestLastComms returns, for each sampled name, the longest that one of its threads ended with.
func longestLastComms(workers []*worker, timeline *dso.Timeline) map[string]string {
	longest := map[string]string{}
	for _, w := range workers {
		for id := range w.sampled {
			comm, last := timeline.Names(id)
			if other := longest[comm]; cmp.Or(cmp.Compare(len(last), len(other)), cmp.Compare(last, other)) > 0 {
				longest[comm] = last
			}
		}
	}
	return longest
}

func (c context) describe(timeline *dso.Timeline, withIDs bool) Thread {
	if !c.byThread {
		return Thread{Comm: c.comm}
	}
	comm, last := timeline.Names(c.thread)
	if !withIDs {
		return Thread{Comm: comm}
	}
	_, process := timeline.Names(c.process)
	return Thread{Comm: comm, PID: c.pid, TID: c.thread.TID, LastComm: last, ProcessComm: process}
}

func (t *Thread) compare(other *Thread) int {
	return cmp.Or(cmp.Compare(t.Comm, other.Comm), cmp.Compare(t.PID, other.PID), cmp.Compare(t.TID, other.TID),
		cmp.Compare(t.LastComm, other.LastComm), cmp.Compare(t.ProcessComm, other.ProcessComm))
}
