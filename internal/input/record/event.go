package record

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/suggest"
)

// An Event is something to sample.
type Event struct {
	name string
	counter
	user, kernel bool // the modifiers; with neither, all that is allowed
}

// A counter is the type and config of a perf_event_attr.
type counter struct {
	kind   uint32
	config uint64
}

// The kinds of counter.
const (
	hardware = 0
	software = 1
	cache    = 3
	raw      = 4
)

// counters returns the events that perf has a name for on every processor.
func counters() map[string]counter {
	all := map[string]counter{}
	for kind, inConfigOrder := range map[uint32][]string{
		hardware: {
			"cycles cpu-cycles", "instructions", "cache-references", "cache-misses", "branches branch-instructions",
			"branch-misses", "bus-cycles", "stalled-cycles-frontend idle-cycles-frontend",
			"stalled-cycles-backend idle-cycles-backend", "ref-cycles",
		},
		software: {
			"cpu-clock", "task-clock", "page-faults faults", "context-switches cs", "cpu-migrations migrations",
			"minor-faults", "major-faults", "alignment-faults", "emulation-faults",
		},
	} {
		for config, names := range inConfigOrder {
			for name := range strings.FieldsSeq(names) {
				all[name] = counter{kind, uint64(config)}
			}
		}
	}
	const store, miss = 1 << 8, 1 << 16
	for id, name := range []string{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"} {
		for access, bits := range map[string]uint64{"loads": 0, "load-misses": miss, "stores": store, "store-misses": store | miss} {
			all[name+"-"+access] = counter{cache, uint64(id) | bits}
		}
	}
	return all
}

// ParseEvents reads a list such as "cycles:u,page-faults".
func ParseEvents(list string) ([]Event, error) {
	var events []Event
	for text := range strings.SplitSeq(list, ",") {
		name, modifiers, _ := strings.Cut(text, ":")
		c, err := findCounter(name)
		if err != nil {
			return nil, err
		}
		if strings.Trim(modifiers, "uk") != "" {
			return nil, fmt.Errorf("%s: the only modifiers are u and k", text)
		}
		events = append(events, Event{
			name: strings.TrimSuffix(text, ":"), counter: c,
			user: strings.Contains(modifiers, "u"), kernel: strings.Contains(modifiers, "k"),
		})
	}
	return events, nil
}

// EventNames lists the events that [ParseEvents] knows.
func EventNames() []string { return slices.Sorted(maps.Keys(counters())) }

func findCounter(name string) (counter, error) {
	known := counters()
	if c, ok := known[name]; ok {
		return c, nil
	}
	if digits, ok := strings.CutPrefix(name, "r"); ok {
		if config, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return counter{raw, config}, nil
		}
	}
	if meant, ok := suggest.Typo(name, slices.Sorted(maps.Keys(known))); ok && name != "" {
		return counter{}, fmt.Errorf("unknown event %q; did you mean %s?", name, meant)
	}
	return counter{}, fmt.Errorf("unknown event %q; perf's hardware, software and cache events are known, but not tracepoints, PMU terms or groups", name)
}

// A CallGraph says how samples carry their callers. Its zero value is not at all.
type CallGraph struct {
	Enabled bool
	// StackSize, unless 0, is the bytes of user stack to copy for unwinding
	// later. Otherwise the kernel follows frame pointers.
	StackSize uint32
}

// DefaultStackSize is what "dwarf" copies, as in perf.
const DefaultStackSize = 8192

// ParseCallGraph reads "fp", "dwarf" or "dwarf,SIZE".
func ParseCallGraph(text string) (CallGraph, error) {
	const maxSize = 65528
	switch text {
	case "fp":
		return CallGraph{Enabled: true}, nil
	case "dwarf":
		return CallGraph{true, DefaultStackSize}, nil
	}
	digits, ok := strings.CutPrefix(text, "dwarf,")
	if !ok {
		return CallGraph{}, fmt.Errorf("%q is not one of fp, dwarf, dwarf,SIZE", text)
	}
	size, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || size == 0 || size > maxSize {
		return CallGraph{}, fmt.Errorf("the stack size must be from 1 to %d bytes, not %q", maxSize, digits)
	}
	return CallGraph{true, uint32(size+7) &^ 7}, nil
}
