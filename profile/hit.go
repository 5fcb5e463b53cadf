package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
)

// A hit is a sample whose file and offset are known.
type hit struct {
	source  *source
	offset  dso.Offset
	region  region
	context contextID
	period  uint64
}

const (
	hitBatch = 128
	// maxWaiting is how many hits a worker sets aside while their symbols load,
	// before it waits for them.
	maxWaiting = 1 << 15
)

// countHits finds the function of each hit, and then its cell in the tally.
// Both mostly wait for memory, and in short loops the waits overlap.
func (w *worker) countHits() {
	hits := w.hits[:w.hitCount]
	for i := len(hits) - 1; i >= 0; i-- {
		h := &hits[i]
		if table := h.source.table.Load(); table != nil {
			h.offset = table.Floor(h.offset)
		} else {
			w.wait(h)
			*h, hits = hits[len(hits)-1], hits[:len(hits)-1]
		}
	}
	w.tally.addAll(hits)
	if w.hitCount = 0; len(w.waiting) >= maxWaiting {
		w.countWaiting()
	}
}

func (w *worker) wait(h *hit) {
	if len(w.waiting) == 8*hitBatch { // a long wait: spare the garbage of growing in steps
		w.waiting = slices.Grow(w.waiting, maxWaiting+hitBatch-len(w.waiting))
	}
	w.waiting = append(w.waiting, *h)
}

func (w *worker) countWaiting() {
	for _, h := range w.waiting {
		_ = h.source.load() // merge collects the error
		w.tally.add(h.context, place{h.source.table.Load().Floor(h.offset), h.region}, h.period)
	}
	w.waiting = w.waiting[:0]
}
