package waits

import (
	"slices"
	"strings"
	"time"

	"github.com/perfrep/perfrep/perfdata"
)

// The type and configs of the kernel's software events.
const (
	software        = 1
	contextSwitches = 3
	dummy           = 9
	bpfOutput       = 10
)

// A role is what an event's samples tell about time.
type role uint8

const (
	running  role = iota // where a thread ran
	atSwitch             // where it left the CPU
	fromBPF              // a whole wait, with its length as the period
)

func roleOf(e *perfdata.Event) role {
	switch {
	case e.Type == software && e.Config == contextSwitches, strings.HasPrefix(e.Name, "sched:sched_switch"):
		return atSwitch
	case e.Type == software && e.Config == bpfOutput && e.Name == "offcpu-time":
		return fromBPF
	}
	return running
}

func hasRole(h *perfdata.Header, r role) bool {
	return slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return roleOf(e) == r })
}

// asksForSwitches reports whether perf record had --switch-events. The records may still lack times.
func asksForSwitches(h *perfdata.Header) bool {
	return slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return e.Flags&perfdata.FlagContextSwitch != 0 })
}

// Recorded reports whether a recording tells how long its threads waited.
func Recorded(h *perfdata.Header) bool { return asksForSwitches(h) || hasRole(h, fromBPF) }

// nominalLength returns the CPU time that a sample stands for by its event's settings, or 0 if they don't tell.
func nominalLength(e *perfdata.Event, period uint64) uint64 {
	switch {
	case e.IsClock():
		return period
	case e.Flags&perfdata.FlagFreq != 0 && e.Period != 0:
		return uint64(time.Second) / e.Period
	}
	return 0
}
