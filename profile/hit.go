package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
)

// A hit is a sample whose file and offset are known, but not yet its function.
type hit struct {
	scope  scope
	offset dso.Offset
	period uint64
}

const (
	hitBatch = 256
	// maxWaiting is how many hits a worker sets aside while their symbols load,
	// before it waits for them.
	maxWaiting = 1 << 15
)

func (w *worker) sourceOf(h *hit) *source { return w.byID[h.scope.region().sourceID()] }

// countHits counts the batch of hits, but for those whose symbols are still loading.
func (w *worker) countHits() {
	missed := w.tally.addHinted(w.hits[:w.hitCount])
	ready := missed[:0]
	for i := range missed {
		if h := &missed[i]; w.sourceOf(h).table.Loaded() {
			ready = append(ready, *h)
		} else {
			w.wait(h)
		}
	}
	w.count(ready)
	if w.hitCount = 0; len(w.waiting) >= maxWaiting {
		w.countWaiting()
	}
}

func (w *worker) wait(h *hit) {
	if len(w.waiting) == 4*hitBatch { // a long wait: spare the garbage of growing in steps
		w.waiting = slices.Grow(w.waiting, maxWaiting+hitBatch-len(w.waiting))
	}
	w.waiting = append(w.waiting, *h)
}

func (w *worker) countWaiting() {
	for batch := range slices.Chunk(w.waiting, hitBatch) {
		w.count(w.tally.addHinted(batch))
	}
	w.waiting = w.waiting[:0]
}

// A span is the offsets of one function.
type span struct{ start, end dso.Offset }

// count finds the function of each hit in a batch, and then its cell. Both
// mostly wait for memory, and in short loops the waits overlap.
func (w *worker) count(batch []hit) {
	spans := &w.spans
	for i := range batch {
		spans[i].start, spans[i].end = w.sourceOf(&batch[i]).table.Span(batch[i].offset)
	}
	for i := range batch {
		h := &batch[i]
		w.tally.cellFor(h.scope, h.offset, spans[i].start, spans[i].end).add(h.period)
	}
}
