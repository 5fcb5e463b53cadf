package report

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// A latencySum is a sum of periods, each divided by its parallelism. It has 64 bits of
// fraction and rounds only the divisor's inverse, so it is the same however the periods were grouped.
type latencySum struct{ whole, fraction uint64 }

func (s *latencySum) add(period, parallelism uint64) {
	part := latencySum{whole: period}
	if parallelism > 1 { // rounded up, so that a period which divides evenly loses nothing
		part.whole, part.fraction = bits.Mul64(period, math.MaxUint64/parallelism+1)
	}
	var carry uint64
	s.fraction, carry = bits.Add64(s.fraction, part.fraction, 0)
	s.whole += part.whole + carry
}

// latencyWeight returns the latency of some entries as a weight, in a unit so small that
// their event's total just fits. Only its shares mean anything.
func latencyWeight(own, children latencySum, total Weight) Weight {
	shift := bits.LeadingZeros64(total.Period)
	scale := func(s latencySum) uint64 { return s.whole<<shift | s.fraction>>(64-shift) }
	return Weight{Period: scale(own), Children: scale(children)}
}

// sumLatencies is to latency what sumRuns is to periods.
func (m *rowMaker) sumLatencies(r *runs, totals []Weight) {
	own, children := make([]latencySum, r.events), make([]latencySum, r.events)
	for i := range int32(r.len()) {
		clear(own)
		clear(children)
		for _, e := range r.entriesOf(i) {
			origin, weight := &m.origins[m.entries[e].origin], m.entries[e].weightAt(r.depth)
			event, threads := m.columnOf[origin.event], m.parallelism(origin)
			own[event].add(weight.Period, threads)
			children[event].add(weight.Children, threads)
		}
		for event := range totals {
			r.weightsFor(i, Latency)[event] = latencyWeight(own[event], children[event], totals[event])
		}
	}
}

// totalLatency returns what an event's shares of latency are taken of.
func (m *rowMaker) totalLatency(event int, all Weight) Weight {
	var sum latencySum
	for i := range m.entries {
		e := &m.entries[i]
		origin := &m.origins[e.origin]
		if origin.event == event && !m.drops(e.frame) && (!m.options.Relative || origin.shown && m.frames[e.frame].shown) {
			sum.add(e.Period, m.parallelism(origin))
		}
	}
	return latencyWeight(sum, latencySum{}, all)
}

// leadsWithLatency reports whether latency is the first figure to order the rows.
func (o Options) leadsWithLatency() bool {
	figures := only(union(o.Sort, o.columns()), Field.isFigure)
	return len(figures) > 0 && figures[0].isLatency()
}

func (o Options) showsLatency() bool { return slices.ContainsFunc(o.columns(), Field.isLatency) }

func parallelismCell(b []byte, r *Row, t *textTable) []byte {
	return fmt.Appendf(b, "%*d", t.widths[Parallelism], r.names.parallelism(r.namedOrigin()))
}

// parallelism returns the number of threads that ran during an origin's samples.
func (nt *nameTable) parallelism(o *namedOrigin) uint64 {
	return nt.label(o, Parallelism.String()).Number
}

func (o Options) usesParallelism() bool {
	return o.showsLatency() || len(o.Filter.Parallelism) > 0 || slices.Contains(o.columns(), Parallelism)
}

// checkParallelism refuses a profile that lacks it, such as one of waits.
func (nt *nameTable) checkParallelism() error {
	if nt.options.usesParallelism() && slices.ContainsFunc(nt.origins, func(o namedOrigin) bool { return nt.parallelism(&o) == 0 }) {
		return errors.New("latency and parallelism are known only for a recording's own samples, and not for waits")
	}
	return nil
}
