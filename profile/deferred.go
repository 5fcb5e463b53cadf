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

// deferredSamples holds a tracer's samples whose chains haven't come yet.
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

// resume adds a deferred chain to the stack, and reports whether it has come.
func (t *tracer) resume(task *task, c cookie, j *job) bool {
	for round := range j.chains.all {
		if chain, ok := round.chains[c]; ok {
			t.pushChain(task, chain)
			return true
		}
	}
	return false
}

func (t *tracer) postpone(task *task, c cookie, frame FrameID, period uint64) {
	if t.deferred.waiting == nil {
		t.deferred.waiting = map[cookie][]deferredSample{}
	}
	t.deferred.waiting[c] = append(t.deferred.waiting[c],
		deferredSample{task.view, task.context, frame, slices.Clone(t.stack), t.depth, period})
}

// catchUp completes the waiting samples whose chains are in the rounds up to last.
func (t *tracer) catchUp(last *chainRound) {
	d := &t.deferred
	if len(d.waiting) > 0 && d.seen != last {
		for round := range (chainRounds{d.seen.next, last}).all {
			for c, chain := range round.chains {
				t.complete(c, chain)
			}
		}
	}
	d.seen = last
}

// finishDeferred counts the samples whose chains never came with the frames that they have.
func (t *tracer) finishDeferred(last *chainRound) {
	t.catchUp(last)
	for c := range t.deferred.waiting {
		t.complete(c, nil)
	}
}

func (t *tracer) complete(c cookie, chain []perfdata.Address) {
	t.leaf.mode = perfdata.ModeUnknown // it is another sample's
	for _, s := range t.deferred.waiting[c] {
		t.stack, t.depth = append(t.stack[:0], s.stack...), s.depth
		t.pushChain(&task{view: s.view}, chain)
		t.stacks.add(s.context, s.frame, t.stack, 1, s.period)
	}
	delete(t.deferred.waiting, c)
}
