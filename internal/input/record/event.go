package record

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/suggest"
)

// An Event is something to sample.
type Event struct {
	name string
	counter
	modifiers
	tracepoint string // as SYSTEM:NAME, which may have wildcards until its config is looked up
	group      *group // nil outside of braces
}

// A group is events that the kernel counts at the same times. The first leads it.
type group struct{ name string }

// modifiers holds the letters after an event's name and after its group's, as in perf-list(1).
type modifiers string

const modifierLetters = "ukhIGHpPSDWe"

// has reports whether any of the letters is there.
func (m modifiers) has(letters string) bool { return strings.ContainsAny(string(m), letters) }

// excludes reports whether some of the choices were made, but not this one.
func (m modifiers) excludes(letter, choices string) bool { return m.has(choices) && !m.has(letter) }

const maxPrecision = 3

func (m modifiers) precision() int { return strings.Count(string(m), "p") }

// inUserCode returns the event with the modifier u added.
func (e Event) inUserCode() Event {
	if e.name == e.tracepoint || !strings.Contains(e.name, ":") {
		e.name += ":"
	}
	e.name += "u"
	e.modifiers += "u"
	return e
}

// A counter is the type and config of a perf_event_attr.
type counter struct {
	kind   uint32
	config uint64
}

// The kinds of counter.
const (
	hardware   = 0
	software   = 1
	tracepoint = 2
	cache      = 3
	raw        = 4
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

// ParseEvents reads a list such as "cycles:u,{cpu-clock,faults}:S,sched:sched_switch".
func ParseEvents(list string) ([]Event, error) {
	if strings.Contains(list, "/") {
		return nil, fmt.Errorf("%s: terms between slashes are not supported; name the event alone or by a raw code such as r1a8, "+
			"and set its rate with --freq or --count", list)
	}
	var all []Event
	for _, item := range splitOutsideBraces(list) {
		events, err := parseItem(item)
		if err != nil {
			return nil, err
		}
		all = append(all, events...)
	}
	return all, nil
}

func splitOutsideBraces(list string) []string {
	var items []string
	start, inside := 0, false
	for i, c := range list {
		if inside = c == '{' || inside && c != '}'; c == ',' && !inside {
			items, start = append(items, list[start:i]), i+1
		}
	}
	return append(items, list[start:])
}

const groupSyntax = `^\s*([\w.-]*)\{([^{}]*)\}(?::(\w*))?\s*$`

// parseItem reads an event or a group.
func parseItem(text string) ([]Event, error) {
	if !strings.ContainsAny(text, "{}") {
		event, err := parseEvent(text, "")
		return []Event{event}, err
	}
	parts := regexp.MustCompile(groupSyntax).FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("%s is not a group such as '{cycles,instructions}:u'", text)
	}
	var events []Event
	g := &group{name: parts[1]}
	for member := range strings.SplitSeq(parts[2], ",") {
		event, err := parseEvent(member, parts[3])
		if err != nil {
			return nil, err
		}
		event.group = g
		events = append(events, event)
	}
	return events, nil
}

func parseEvent(text, groupModifiers string) (Event, error) {
	e := Event{name: strings.TrimSuffix(strings.TrimSpace(text), ":")}
	name, letters, _ := strings.Cut(e.name, ":")
	var err error
	if e.counter, err = findCounter(name); err != nil {
		if name == "mem" {
			return Event{}, fmt.Errorf("%s: breakpoints are not supported; perf record has them, and perfrep reads its file", text)
		}
		if name == "" || strings.Trim(letters, modifierLetters) == "" {
			return Event{}, err
		}
		point, rest, _ := strings.Cut(letters, ":")
		e.kind, e.tracepoint, letters = tracepoint, name+":"+point, rest
	}
	e.modifiers = modifiers(letters + groupModifiers)
	if unknown := strings.Trim(string(e.modifiers), modifierLetters); unknown != "" {
		return Event{}, fmt.Errorf("%s: %c is not one of the modifiers %s", text, []rune(unknown)[0], modifierLetters)
	}
	if e.precision() > maxPrecision {
		return Event{}, fmt.Errorf("%s: the most precise is ppp", text)
	}
	return e, nil
}

// EventNames lists the events that [ParseEvents] knows.
func EventNames() []string { return slices.Sorted(maps.Keys(counters())) }

func findCounter(name string) (counter, error) {
	if c, ok := counters()[name]; ok {
		return c, nil
	}
	if digits, ok := strings.CutPrefix(name, "r"); ok {
		if config, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return counter{raw, config}, nil
		}
	}
	if meant, ok := suggest.Typo(name, EventNames()); ok && name != "" {
		return counter{}, fmt.Errorf("unknown event %q; did you mean %s?", name, meant)
	}
	return counter{}, fmt.Errorf("unknown event %q; give one of perf's hardware, software or cache events, "+
		"a tracepoint as SYSTEM:NAME, or a processor's own event by its raw code, such as r1a8", name)
}
