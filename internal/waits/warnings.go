package waits

import (
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// CutWarning tells of so many waits that lost records made uncertain.
func CutWarning(count int) string {
	return fmt.Sprintf("%d waits were cut short or left out, since they may have ended while records were lost: record with a larger -m", count)
}

func (s *sum) warnings(h *perfdata.Header) (all []string) {
	if cut := s.join.cut + s.cut; cut > 0 {
		all = append(all, CutWarning(cut))
	}
	if !s.join.switches {
		return all
	}
	if recorded := len(s.join.losses.latest); s.join.cpuWide && 0 < recorded && recorded < h.CPUsOnline {
		all = append(all, fmt.Sprintf("only %d of %d CPUs have records, so the time that a thread ran on another counts as waiting: record without -C", recorded, h.CPUsOnline))
	}
	i := slices.IndexFunc(h.Events, func(e *perfdata.Event) bool { return roleOf(e) == atSwitch && e.Flags&perfdata.FlagExcludeKernel == 0 })
	switch {
	case i < 0:
		all = append(all, "the waits have no stacks, so they are told apart only by thread: "+
			"for stacks, run perfrep record --off-cpu as root, or after sudo sysctl kernel.perf_event_paranoid=1")
	case h.Events[i].Flags&perfdata.FlagFreq != 0 || h.Events[i].Period > 1:
		all = append(all, "only some waits have a stack, since "+h.Events[i].Name+" didn't sample every switch: "+howToRecord)
	}
	return all
}
