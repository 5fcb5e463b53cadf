package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/text/eventname"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/report"
)

// A counter is one of a run's events, by its indexes in the header. A hybrid
// processor has one for each kind of core, and a thread may move between them.
type counter struct {
	eventname.Identity
	indexes []int
	pmus    []string
}

// counters returns the events that have samples. With idle, it also returns those
// that have none, except the dummy event.
func (r *run) counters(idle bool) []counter {
	var all []counter
	for i, name := range r.events {
		id, pmu := eventname.Identify(name)
		if r.sums[i] == (report.Weight{}) && (!idle || id.What == "dummy") {
			continue
		}
		at := slices.IndexFunc(all, func(c counter) bool { return c.Identity == id })
		if at < 0 {
			all = append(all, counter{id, []int{i}, []string{pmu}})
		} else if c := &all[at]; !slices.Contains(c.pmus, pmu) { // else the same was counted twice
			c.indexes, c.pmus = append(c.indexes, i), append(c.pmus, pmu)
		}
	}
	return all
}

// only returns the counter's samples, which may be the same slice.
func (c counter) only(samples []sample) []sample {
	isOther := func(s sample) bool { return !slices.Contains(c.indexes, int(s.event)) }
	if !slices.ContainsFunc(samples, isOther) {
		return samples
	}
	return slices.DeleteFunc(slices.Clone(samples), isOther)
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
		if i < len(r.saved.Totals) && r.saved.Totals[i].Period > w.Period {
			w = report.Weight{Samples: max(w.Samples, r.saved.Totals[i].Samples), Period: r.saved.Totals[i].Period}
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

func (e event) isClock() bool {
	id, _ := eventname.Identify(e.name)
	return id.What == "cpu-clock" || id.What == "task-clock" || e.hasWaits()
}

// hasWaits reports whether the event's samples are waits, each of which was timed.
func (e event) hasWaits() bool { return e.name == waits.OffCPUEvent || e.name == waits.WallEvent }

func (e event) measuresTime() bool {
	id, _ := eventname.Identify(e.name)
	return e.isClock() || id.What == "cycles"
}

// of returns " of NAME" for use in a message, or "" if the event has no name.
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
	var candidates []eventname.Identity
	for i, r := range c.runs {
		have[i] = slices.DeleteFunc(r.counters(c.allowsShortRuns()), func(k counter) bool { return !c.wants(k.Identity) })
		if len(have[i]) == 0 {
			return nil, fmt.Errorf("--event: %s has no samples of %s, only of %s", r.name, c.Event, r.eventNames())
		}
		for _, k := range have[i] {
			if k.What != "" && !slices.Contains(candidates, k.Identity) {
				candidates = append(candidates, k.Identity)
			}
		}
	}
	if len(candidates) == 0 {
		candidates = []eventname.Identity{{}}
	}
	var events []event
	for _, id := range candidates {
		if e, lacking := pair(id, have); lacking < 0 {
			events = append(events, e)
		} else {
			c.note("The event %s is left out, since %s has no samples of it.", id, c.runs[lacking].name)
		}
	}
	if len(events) == 0 {
		return nil, c.noCommonEvent(candidates[0], have)
	}
	if i := slices.IndexFunc(have, func(k []counter) bool { return k[0].What == "" }); i >= 0 && len(events) > 1 {
		return nil, fmt.Errorf("%s doesn't name its event, and the others have several: give --event, such as --event %s", c.runs[i].name, events[0].name)
	}
	return events, nil
}

// wants reports whether --event allows an event.
func (c *comparison) wants(id eventname.Identity) bool {
	wanted, _ := eventname.Identify(c.Event)
	return c.Event == "" || id.What == "" || wanted.Covers(id)
}

// pair finds an event in each run, or else returns the first run that lacks it.
func pair(id eventname.Identity, have [][]counter) (e event, lacking int) {
	e.name = id.String()
	for run, counters := range have {
		i := slices.IndexFunc(counters, func(k counter) bool { return k.Identity == id || k.What == "" })
		if i < 0 {
			return e, run
		}
		e.counters = append(e.counters, counters[i])
	}
	return e, -1
}

func (c *comparison) noCommonEvent(first eventname.Identity, have [][]counter) error {
	with := slices.IndexFunc(have, func(k []counter) bool { return k[0].Identity == first })
	_, without := pair(first, have)
	advice := "record all runs with the same -e"
	if slices.ContainsFunc(have[without], func(k counter) bool { return k.What == first.What }) {
		advice = "they differ in whether the kernel is counted, so record all runs with -e " + first.What + ":u"
	}
	a, b := c.runs[with], c.runs[without]
	return fmt.Errorf("the runs have different events: %s has %s, and %s has %s; %s", a.name, a.eventNames(), b.name, b.eventNames(), advice)
}

func (r *run) eventNames() string {
	var names []string
	for _, k := range r.counters(false) {
		names = append(names, r.events[k.indexes[0]])
	}
	return strings.Join(names, ", ")
}

// unit returns what an event's costs can be compared in. Periods are best, since
// they don't depend on the rate of sampling, but folded stacks may lack them.
func (c *comparison) unit(e event) Unit {
	if c.FixedTime {
		return Percent
	}
	var withoutPeriods []string
	for i, r := range c.runs {
		if w := e.in(i).sum(r.sums); r.isSaved() && e.in(i).What == "" && w.Period == w.Samples {
			withoutPeriods = append(withoutPeriods, r.name)
		}
	}
	if len(withoutPeriods) > 0 && len(withoutPeriods) < len(c.runs) {
		c.note("There are no periods in %s, so samples are compared: all runs must have been sampled at the same rate.", listRuns(withoutPeriods))
	}
	switch {
	case len(withoutPeriods) > 0:
		return Samples
	case e.isClock():
		return Nanoseconds
	}
	return Events
}
