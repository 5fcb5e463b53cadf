package report

import (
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
	figures := only(union(o.Sort, o.columns()), func(f Field) bool { return f.isValid() && f.isFigure() })
	return len(figures) > 0 && figures[0].isLatency()
}

func (o Options) showsLatency() bool { return slices.ContainsFunc(o.columns(), Field.isLatency) }

// Percent returns the share that a figure shows for one of t's rows and one of its Events.
func (t *Table) Percent(row *Row, figure Field, event int) float64 {
	weights, totals := t.weightsFor(row, figure)
	if weights == nil {
		return 0
	}
	return weights[event].share(figure, totals[event])
}

// weightsFor returns a row's weights in the unit of a figure, and their totals.
func (t *Table) weightsFor(row *Row, figure Field) (weights, totals []Weight) {
	switch {
	case figure.isLatency() && t.latencyTotals == nil:
		return nil, nil
	case figure.isLatency():
		return derivedWeights(row.derived, figure, len(t.Events)), t.latencyTotals
	case figure.isOfMode():
		return derivedWeights(row.derived, figure, len(t.Events)), t.Totals
	}
	return row.Weights, t.Totals
}
