package report

import (
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// modeShares returns the figures that are the part of Overhead spent in one CPU mode.
func modeShares() []fieldInfo {
	return []fieldInfo{
		{name: "overhead_sys", title: "sys", figure: true, mode: perfdata.ModeKernel},
		{name: "overhead_us", title: "usr", figure: true, mode: perfdata.ModeUser},
		{name: "overhead_guest_sys", title: "guest sys", figure: true, mode: perfdata.ModeGuestKernel},
		{name: "overhead_guest_us", title: "guest usr", figure: true, mode: perfdata.ModeGuestUser},
	}
}

func (f Field) isOfMode() bool { return f.isValid() && fieldInfos[f].mode != 0 }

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

func (m *rowMaker) sumMode(r *runs, figure Field) {
	for i := range int32(r.len()) {
		weights := r.weightsFor(i, figure)
		for _, e := range r.entriesOf(i) {
			if entry := &m.entries[e]; m.profile.Frames[entry.frame].Mode == fieldInfos[figure].mode {
				weights[m.columnOf[m.origins[entry.origin].event]].Period += entry.Period
			}
		}
	}
}
