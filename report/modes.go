package report

import (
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
