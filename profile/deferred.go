package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// With perf record --call-graph fp,defer a sample in the kernel has only a
// cookie in place of its user frames. They follow in a record of their own when
// the thread returns to user space, which can be many rounds later.

type cookie struct {
	value uint64
	tid   int32
}

// A chainRound holds the deferred chains of one round. The rounds form a list
// that is freed from its start as the workers move along it.
type chainRound struct {
	chains map[cookie][]perfdata.Address
	next   *chainRound
}

func (r *chainRound) add(record *perfdata.DeferredCallchain) {
	if r.chains == nil {
		r.chains = map[cookie][]perfdata.Address{}
	}
	r.chains[cookie{record.Cookie, record.TID}] = record.Callchain
}

// chainRounds is a stretch of that list, both ends included.
type chainRounds struct{ first, last *chainRound }

func (rs chainRounds) all(yield func(*chainRound) bool) {
	for r := rs.first; yield(r) && r != rs.last; {
		r = r.next
	}
}

// deferredSamples holds an aggregator's samples whose chains haven't come yet.
type deferredSamples struct {
	waiting map[cookie][]deferredSample
	seen    *chainRound // no round up to this one has their chains
}

type deferredSample struct {
	view    dso.View
	context contextID
	frame   FrameID
	stack   []FrameID
	depth   int
	period  uint64
}

// pushDeferred adds a deferred chain to the stack, and reports whether it has come.
func (sr *stackResolver) pushDeferred(task *task, c cookie, j *job) bool {
	for round := range j.chains.all {
		if chain, ok := round.chains[c]; ok {
			sr.pushChain(task, chain)
			return true
		}
	}
	return false
}

// postpone sets aside the sample whose stack was just begun.
func (agg *aggregator) postpone(task *task, c cookie, context contextID, frame FrameID, period uint64) {
	if agg.deferred.waiting == nil {
		agg.deferred.waiting = map[cookie][]deferredSample{}
	}
	sr := agg.stackResolver
	agg.deferred.waiting[c] = append(agg.deferred.waiting[c], deferredSample{task.view, context, frame, slices.Clone(sr.stack), sr.depth, period})
}

// completeDeferred completes the waiting samples whose chains are in the rounds up to last.
func (agg *aggregator) completeDeferred(last *chainRound) {
	d := &agg.deferred
	if len(d.waiting) > 0 && d.seen != last {
		for round := range (chainRounds{d.seen.next, last}).all {
			for c, chain := range round.chains {
				agg.complete(c, chain)
			}
		}
	}
	d.seen = last
}

// finishDeferred counts the samples whose chains never came with the frames that they have.
func (agg *aggregator) finishDeferred(last *chainRound) {
	agg.completeDeferred(last)
	for c := range agg.deferred.waiting {
		agg.complete(c, nil)
	}
}

func (agg *aggregator) complete(c cookie, chain []perfdata.Address) {
	sr := agg.stackResolver
	sr.leaf.mode = perfdata.ModeUnknown // it is another sample's
	for _, s := range agg.deferred.waiting[c] {
		sr.stack, sr.depth = append(sr.stack[:0], s.stack...), s.depth
		sr.pushChain(&task{view: s.view}, chain)
		agg.stacks.add(s.context, s.frame, sr.stack, 1, s.period)
	}
	delete(agg.deferred.waiting, c)
}
