package profile

import "container/heap"

// openRuns is a heap of runs, by the moment of the next sample in each.
type openRuns []*sortedRun

// advanceFirst restores the heap once its first run has moved on. Mostly one or two are open.
func (h *openRuns) advanceFirst() {
	switch runs := *h; {
	case len(runs) > 2:
		heap.Fix(h, 0)
	case len(runs) == 2 && runs.Less(1, 0):
		runs.Swap(0, 1)
	}
}

func (h openRuns) Len() int { return len(h) }
func (h openRuns) Less(i, j int) bool {
	a, b := &h[i].samples[h[i].next].at, &h[j].samples[h[j].next].at
	return a.Time < b.Time || a.Time == b.Time && a.Position < b.Position
}
func (h openRuns) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *openRuns) Push(run any) { *h = append(*h, run.(*sortedRun)) }

func (h *openRuns) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
