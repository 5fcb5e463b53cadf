package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
)

// A pendingSample is a sample whose file and offset are known, but not yet its function.
type pendingSample struct {
	scope  scope
	offset dso.Offset
	period uint64
}

const (
	batchSize = 256
	// maxWaiting is how many samples a worker sets aside while their symbols load,
	// before it waits for them.
	maxWaiting = 1 << 15
)

// countPending counts the pending samples, but for those whose symbols are still loading.
func (agg *aggregator) countPending() {
	if agg.opts.countsAddresses() {
		agg.tally.addByAddress(agg.pending[:agg.pendingCount])
		agg.pendingCount = 0
		return
	}
	missed := agg.tally.addHinted(agg.pending[:agg.pendingCount])
	ready := missed[:0]
	for i := range missed {
		if p := &missed[i]; agg.fileOf(p.scope.region()).table.Loaded() {
			ready = append(ready, *p)
		} else {
			agg.wait(p)
		}
	}
	agg.count(ready)
	if agg.pendingCount = 0; len(agg.waiting) >= maxWaiting {
		agg.countWaiting()
	}
}

func (agg *aggregator) wait(p *pendingSample) {
	if len(agg.waiting) == 4*batchSize { // a long wait: spare the garbage of growing in steps
		agg.waiting = slices.Grow(agg.waiting, maxWaiting+batchSize-len(agg.waiting))
	}
	agg.waiting = append(agg.waiting, *p)
}

func (agg *aggregator) countWaiting() {
	for batch := range slices.Chunk(agg.waiting, batchSize) {
		agg.count(agg.tally.addHinted(batch))
	}
	agg.waiting = agg.waiting[:0]
}

// A span is the offsets of one function.
type span struct{ start, end dso.Offset }

// count finds the function of each sample in a batch, and then its cell. Both
// mostly wait for memory, and in short loops the waits overlap.
func (agg *aggregator) count(batch []pendingSample) {
	spans := &agg.spans
	for i := range batch {
		spans[i].start, spans[i].end = agg.fileOf(batch[i].scope.region()).table.Span(batch[i].offset)
	}
	for i := range batch {
		p := &batch[i]
		agg.tally.cellFor(p.scope, p.offset, spans[i].start, spans[i].end).add(p.period)
	}
}
