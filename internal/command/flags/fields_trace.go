package flags

import (
	"fmt"
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/obj/tracefmt"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

// unboundField stands in a [FieldList] for a word that only a recording can explain.
const unboundField = report.Field(math.MaxUint8)

// IsTraced reports whether an event is a tracepoint whose samples have its fields.
func IsTraced(e *perfdata.Event) bool {
	const typeTracepoint = 2
	return e.Type == typeTracepoint && e.SampleFields&perfdata.SampleRaw != 0
}

// Bind turns the words that are no keys into fields of the recording's tracepoints.
// It fails for one that isn't that either, in the name of option.
func (l *FieldList) Bind(option string, h *perfdata.Header) error {
	if len(l.unbound) == 0 {
		return nil
	}
	var levels [][]report.Field
	for _, level := range l.Levels {
		var bound []report.Field
		for _, f := range level {
			if f != unboundField {
				bound = append(bound, f)
				continue
			}
			fields, err := traceFields(l.unbound[0], h)
			if err != nil {
				return fmt.Errorf("%s: %w", option, err)
			}
			bound, l.unbound = append(bound, fields...), l.unbound[1:]
		}
		levels = append(levels, bound)
	}
	l.Levels = levels
	return nil
}

// traceFields returns the keys for a word in one of perf's forms, where * and trace_fields stand for all fields.
func traceFields(word string, h *perfdata.Header) (fields []report.Field, err error) {
	formats, _ := tracefmt.Parse(h.TracingData) // it has those that precede any damage
	events, key := h.Events, tracefmt.ParseKey(word)
	if key.Event == "" && key.Field == "trace_fields" {
		key.Field = "*"
	}
	if formats == nil || !slices.ContainsFunc(events, IsTraced) {
		if key.Field == "*" {
			return nil, fmt.Errorf("%s needs a tracepoint's data: record one, as with perf record -e sched:sched_switch", word)
		}
		return nil, unknownKey(word, nil)
	}
	if key.Event != "" {
		names := make([]string, len(events))
		for i, e := range events {
			names[i] = e.Name
		}
		i, err := key.FindEvent(names)
		if err != nil {
			return nil, err
		}
		events, key.Event = events[i:i+1], names[i]
	}

	var keys []tracefmt.Key
	var known []string
	for _, e := range events {
		format := formats.Event(e.Config)
		if !IsTraced(e) || format == nil {
			continue
		}
		if format.Field(key.Field) != nil {
			keys = []tracefmt.Key{key}
		}
		for _, field := range format.Fields {
			if known = append(known, field.Name); key.Field == "*" {
				keys = append(keys, tracefmt.Key{Event: e.Name, Field: field.Name, Raw: key.Raw})
			}
		}
	}
	if len(keys) == 0 {
		slices.Sort(known)
		return nil, unknownKey(word, slices.Compact(known))
	}
	fields = make([]report.Field, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		fields[i], err = report.TraceField(keys[i].String())
	}
	return fields, err
}
