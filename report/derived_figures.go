package report

import (
	"slices"
)

// isDerived reports whether a figure has weights of its own, which only a report that shows it works out.
func (f Field) isDerived() bool { return f.isLatency() || f.isOfMode() }

// derivedWeights returns a figure's part of a row's derived weights. Those have a weight
// for each event under latency, and then the same under each CPU mode up to the last that is shown.
func derivedWeights(all []Weight, figure Field, events int) []Weight {
	start := int(fieldInfos[figure].mode) * events
	if start >= len(all) {
		return nil
	}
	return all[start : start+events]
}

// derivedParts returns how many derived weights a row has for each event.
func derivedParts(figures []Field) (parts int) {
	for _, f := range figures {
		if f.isDerived() {
			parts = max(parts, int(fieldInfos[f].mode)+1)
		}
	}
	return parts
}

// sumDerived is to the derived figures what sumRuns is to periods.
func (m *rowMaker) sumDerived(r *runs) {
	figures := m.derived
	if r.derivedParts = derivedParts(figures); r.derivedParts == 0 {
		return
	}
	r.derived = make([]Weight, len(r.weights)*r.derivedParts)
	if slices.ContainsFunc(figures, Field.isLatency) {
		m.sumLatencies(r, m.unfiltered)
	}
	for _, f := range only(figures, Field.isOfMode) {
		m.sumMode(r, f)
	}
}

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
