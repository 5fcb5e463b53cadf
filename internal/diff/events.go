package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/report"
)

// An identity is what an event counts, whatever way it was sampled.
type identity struct {
	what  string // empty when unknown
	scope string // of u, k and h, where it counts; empty for everywhere
}

var eventAliases = map[string]string{
	"cpu-cycles": "cycles", "branch-instructions": "branches", "faults": "page-faults",
	"cs": "context-switches", "migrations": "cpu-migrations",
}

// samplingTerms are the settings between an event's slashes that don't change what it counts.
var samplingTerms = []string{"period", "freq", "call-graph", "stack-size", "max-stack", "time", "inherit", "no-inherit"}

// identify reads a name such as cycles:ppp, cpu_core/cycles/Pu or cpu-clock/freq=99/.
// It also returns the PMU, if that is a processor's.
func identify(name string) (id identity, pmu string) {
	const modifierLetters = "ukhIGHpPSDWebRX"
	what, modifiers := name, ""
	if i := strings.LastIndexAny(name, ":/"); i >= 0 && strings.Trim(name[i+1:], modifierLetters) == "" {
		what, modifiers = strings.TrimSuffix(name[:i], "/"), name[i+1:]
	}
	if prefix, list, ok := strings.Cut(what, "/"); ok {
		list, inner, _ := strings.Cut(list, ":") // as in cpu_core/cycles:P/
		modifiers += inner
		terms := slices.DeleteFunc(strings.Split(list, ","), func(term string) bool {
			key, _, _ := strings.Cut(term, "=")
			return key == "" || slices.Contains(samplingTerms, key)
		})
		switch what = strings.Join(terms, ","); {
		case what == "":
			what = prefix
		case prefix == "cpu" || strings.HasPrefix(prefix, "cpu_") || strings.HasPrefix(prefix, "armv"):
			pmu = prefix
		default:
			what = prefix + "/" + what + "/"
		}
	}
	id.what = cmp.Or(eventAliases[what], what)
	for _, level := range "ukh" {
		if strings.ContainsRune(modifiers, level) {
			id.scope += string(level)
		}
	}
	if strings.HasPrefix(id.scope, "uk") {
		id.scope = ""
	}
	return id, pmu
}

func (id identity) String() string { return strings.TrimSuffix(id.what+":"+id.scope, ":") }

// A counter is one of a run's events, by its indexes in the header. A hybrid
// processor has one for each kind of core, and a thread may move between them.
type counter struct {
	identity
	indexes []int
	pmus    []string
}

// counters returns the events that have samples.
func (r *run) counters() []counter {
	var all []counter
	for i, e := range r.Profile.Header.Events {
		if r.sums[i] == (report.Weight{}) {
			continue
		}
		id, pmu := identify(e.Name)
		at := slices.IndexFunc(all, func(c counter) bool { return c.identity == id })
		if at < 0 {
			all = append(all, counter{id, []int{i}, []string{pmu}})
		} else if c := &all[at]; !slices.Contains(c.pmus, pmu) { // else the same was counted twice
			c.indexes, c.pmus = append(c.indexes, i), append(c.pmus, pmu)
		}
	}
	return all
}

// sum returns the counter's part of weights, which are by event.
func (c counter) sum(weights []report.Weight) (sum report.Weight) {
	for _, i := range c.indexes {
		add(&sum, weights[i])
	}
	return sum
}

// whole returns a counter's weight, with the rows that a saved report left out.
func (c counter) whole(r *run) (sum report.Weight) {
	for _, i := range c.indexes {
		w := r.sums[i]
		if i < len(r.Totals) && r.Totals[i].Period > w.Period {
			w = report.Weight{Samples: max(w.Samples, r.Totals[i].Samples), Period: r.Totals[i].Period}
		}
		add(&sum, w)
	}
	return sum
}

// An event is something that all runs counted.
type event struct {
	name     string
	counters []counter // by run
}

func (e event) in(run int) counter { return e.counters[run] }

// of returns the words that tie a sentence to the event.
func (e event) of() string {
	if e.name == "" {
		return ""
	}
	return " of " + e.name
}

// pairEvents returns the events to judge. A run that doesn't name its event is
// taken to have the only one that the others share.
func (c *comparison) pairEvents() ([]event, error) {
	have := make([][]counter, len(c.runs))
	var candidates []identity
	for i, r := range c.runs {
		have[i] = slices.DeleteFunc(r.counters(), func(k counter) bool { return !c.wants(k.identity) })
		if len(have[i]) == 0 {
			return nil, fmt.Errorf("--event: %s has no samples of %s, only of %s", r.Name, c.Event, r.eventNames())
		}
		for _, k := range have[i] {
			if k.what != "" && !slices.Contains(candidates, k.identity) {
				candidates = append(candidates, k.identity)
			}
		}
	}
	if len(candidates) == 0 {
		candidates = []identity{{}}
	}
	var events []event
	for _, id := range candidates {
		if e, lacking := pair(id, have); lacking < 0 {
			events = append(events, e)
		} else {
			c.note("The event %s is left out, since %s has no samples of it.", id, c.runs[lacking].Name)
		}
	}
	if len(events) == 0 {
		return nil, c.noCommonEvent(candidates[0], have)
	}
	if i := slices.IndexFunc(have, func(k []counter) bool { return k[0].what == "" }); i >= 0 && len(events) > 1 {
		return nil, fmt.Errorf("%s doesn't name its event, and the others have several: give --event, such as --event %s", c.runs[i].Name, events[0].name)
	}
	return events, nil
}

// wants reports whether --event allows an event. Without u or k it allows any scope.
func (c *comparison) wants(id identity) bool {
	wanted, _ := identify(c.Event)
	return c.Event == "" || id.what == "" || id.what == wanted.what && (wanted.scope == "" || id.scope == wanted.scope)
}

// pair finds an event in each run, or else returns the first run that lacks it.
func pair(id identity, have [][]counter) (e event, lacking int) {
	e.name = id.String()
	for run, counters := range have {
		i := slices.IndexFunc(counters, func(k counter) bool { return k.identity == id || k.what == "" })
		if i < 0 {
			return e, run
		}
		e.counters = append(e.counters, counters[i])
	}
	return e, -1
}

func (c *comparison) noCommonEvent(first identity, have [][]counter) error {
	with := slices.IndexFunc(have, func(k []counter) bool { return k[0].identity == first })
	_, without := pair(first, have)
	advice := "record all runs with the same -e"
	if slices.ContainsFunc(have[without], func(k counter) bool { return k.what == first.what }) {
		advice = "they differ in whether the kernel is counted, so record all runs with -e " + first.what + ":u"
	}
	a, b := c.runs[with], c.runs[without]
	return fmt.Errorf("the runs have different events: %s has %s, and %s has %s; %s", a.Name, a.eventNames(), b.Name, b.eventNames(), advice)
}

func (r *run) eventNames() string {
	var names []string
	for _, k := range r.counters() {
		names = append(names, r.Profile.Header.Events[k.indexes[0]].Name)
	}
	return strings.Join(names, ", ")
}

// unit returns what an event's costs can be compared in. Periods are best, since
// they don't depend on the rate of sampling, but folded stacks may lack them.
func (c *comparison) unit(e event) Unit {
	var bare []string
	for i, r := range c.runs {
		if w := e.in(i).sum(r.sums); r.Saved != "" && e.in(i).what == "" && w.Period == w.Samples {
			bare = append(bare, r.Name)
		}
	}
	if len(bare) > 0 && len(bare) < len(c.runs) {
		c.note("There are no periods in %s, so samples are compared: all runs must have been sampled at the same rate.", listRuns(bare))
	}
	id, _ := identify(e.name)
	switch {
	case len(bare) > 0:
		return Samples
	case id.what == "cpu-clock" || id.what == "task-clock":
		return Nanoseconds
	}
	return Events
}
