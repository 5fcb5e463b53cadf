package profile

import (
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// An aggregator is the sink that sums samples.
type aggregator struct {
	*resolver
	contextSet

	// Samples without stacks wait in a batch, and then go into the tally.
	pending      [batchSize]pendingSample
	pendingCount uint
	spans        [batchSize]span
	waiting      []pendingSample // for their symbols
	tally        tally

	// Samples with stacks go into the stack table.
	stackResolver *stackResolver // nil without stacks
	stacks        stackTable
	chains        *chainChecker // nil unless chains are checked
	deferred      deferredSamples

	branchCache  *branchCache // nil until a sample is replaced by its branches
	branchCounts branchCounts
}

func newAggregator(r *resolver, frames *frameSet) *aggregator {
	agg := &aggregator{resolver: r, contextSet: newContextSet(r.opts), tally: newTally(), stacks: newStackTable()}
	if r.opts.Stacks {
		agg.stackResolver = newStackResolver(r, frames)
	}
	if r.opts.Stacks && (r.opts.Branches == IgnoreBranches || r.opts.Branches == CountBranches) {
		agg.chains = newChainChecker(frames, r.files)
	}
	return agg
}

func (agg *aggregator) add(s *perfdata.Sample, t *task, event int, period uint64, j *job) {
	cpu, labels := s.CPU|agg.cpuMask, int32(0)
	if len(agg.opts.Labels) > 0 {
		labels = agg.labelsOf(s, t, j.running)
	}
	// Field by field, since comparing two structs would go through memory.
	recent := &t.contexts[uint(event)%uint(len(t.contexts))]
	if recent.thread == 0 || recent.event != int32(event) || recent.cpu != cpu || recent.labels != labels {
		*recent = agg.enter(context{t.thread, int32(event), cpu, labels}, t, s, j)
	}
	if period > recent.largest {
		recent.largest = agg.noteLargest(s, t, event, period)
	}
	if agg.stackResolver != nil {
		agg.addStack(s, t, recent.id, period, j)
		return
	}
	mapping := t.likelyMapping(s.IP) // as mappingOf does first, but without the call
	if !mapping.holds(s.Mode, s.IP) {
		mapping = agg.mappingOf(t, s.Mode, s.IP)
	}
	p := &agg.pending[agg.pendingCount%batchSize]
	p.scope, p.offset, p.period = scopeOf(recent.id, mapping.region), mapping.offsetOf(s.IP), period
	if agg.pendingCount++; agg.pendingCount == batchSize {
		agg.countPending()
	}
}

func (agg *aggregator) addStack(s *perfdata.Sample, t *task, context contextID, period uint64, j *job) {
	frame := agg.stackResolver.resolveLeaf(s, t)
	if cookie, whole := agg.stackResolver.resolveStack(s, t, j); whole {
		agg.stacks.add(context, frame, agg.stackResolver.stack, 1, period)
	} else {
		agg.postpone(t, cookie, context, frame, period)
	}
}

// finish counts what has been set aside, once all jobs are done.
func (agg *aggregator) finish(scan *scanner) {
	agg.countPending()
	agg.countWaiting()
	agg.finishDeferred(scan.previous.chains)
	agg.stacks.flush()
	if agg.stackResolver != nil { // merging takes about as much memory as these give back
		mmap.Discard(agg.stackResolver.addresses.entries)
		mmap.Discard(agg.stacks.index)
		agg.stackResolver, agg.stacks.index = nil, nil
	}
	if agg.chains != nil {
		agg.checkChains(scan.events)
	}
}
