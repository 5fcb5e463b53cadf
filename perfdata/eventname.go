package perfdata

import (
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/tracefmt"
)

// The values of [Event.Type] that the kernel fixes.
const (
	pmuHardware = iota
	pmuSoftware
	pmuTracepoint
	pmuCache
	pmuRaw
	pmuBreakpoint
)

var (
	hardwareNames = []string{
		"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
		"bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
	}
	softwareNames = []string{
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
		"major-faults", "alignment-faults", "emulation-faults", "dummy", "bpf-output", "cgroup-switches",
	}
	cacheNames      = []string{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"}
	cacheAccesses   = []string{"loads", "stores", "prefetches"}
	cacheOperations = []string{"load", "store", "prefetch"}
)

// derivedName names an event that its recording doesn't, as perf would.
func derivedName(e *Event, tracepoints *tracefmt.Formats) string {
	config := e.Config
	if e.Type == pmuHardware || e.Type == pmuCache {
		config &= 1<<32 - 1 // the upper half picks the PMU of a hybrid CPU
	}
	cache, operation, missed := config&0xff, config>>8&0xff, config>>16
	var name string
	switch {
	case e.Type == pmuTracepoint && tracepoints.Name(config) != "":
		return tracepoints.Name(config)
	case e.Type == pmuTracepoint:
		return fmt.Sprintf("tracepoint %d", config)
	case e.Type == pmuHardware && config < uint64(len(hardwareNames)):
		name = hardwareNames[config]
	case e.Type == pmuSoftware && config < uint64(len(softwareNames)):
		name = softwareNames[config]
	case e.Type == pmuCache && cache < uint64(len(cacheNames)) && operation < uint64(len(cacheOperations)):
		name = cacheNames[cache] + "-" + cacheAccesses[operation]
		if missed != 0 {
			name = cacheNames[cache] + "-" + cacheOperations[operation] + "-misses"
		}
	case e.Type == pmuRaw:
		name = fmt.Sprintf("raw %#x", config)
	case e.Type == pmuBreakpoint:
		name = "breakpoint"
	default:
		name = fmt.Sprintf("pmu%d/config=%#x/", e.Type, config)
	}
	return strings.TrimSuffix(name+":"+modifiers(e.Flags), ":")
}

// modifiers spells what an event counts in the letters of perf's -e option.
func modifiers(flags EventFlag) string {
	unless := func(excluded EventFlag, letter string) string {
		if flags&excluded != 0 {
			return ""
		}
		return letter
	}
	var letters string
	if flags&(FlagExcludeKernel|FlagExcludeUser|FlagExcludeHV) != 0 {
		letters = unless(FlagExcludeKernel, "k") + unless(FlagExcludeUser, "u") + unless(FlagExcludeHV, "h")
	}
	const preciseShift = 15
	letters += strings.Repeat("p", int(flags>>preciseShift&3))
	if flags&FlagExcludeHost != 0 {
		letters += unless(FlagExcludeGuest, "G")
	} else if letters == "" && flags&FlagExcludeGuest != 0 {
		letters = "H"
	}
	return letters
}

// keepTracingData puts data in the header, and names the tracepoints by it.
func (r *Reader) keepTracingData(data []byte) {
	r.header.TracingData, r.stale = data, true
	r.tracepoints, _ = tracefmt.Parse(data) // no sample is lost with a name
}
