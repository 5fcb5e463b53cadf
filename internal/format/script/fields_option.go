package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/text/suggest"
	"github.com/perfrep/perfrep/perfdata"
)

// Values of [perfdata.Event.Type].
const (
	typeHardware = iota
	typeSoftware
	typeTracepoint
	typeCache
	typeRaw
	typeBreakpoint
)

var eventTypes = map[string]uint32{"hw": typeHardware, "sw": typeSoftware, "trace": typeTracepoint, "raw": typeRaw, "break": typeBreakpoint}

// Fields is the uses of --fields, in order. The zero value gives perf's defaults.
type Fields struct{ edits []fieldEdit }

// A fieldEdit is one use of --fields.
type fieldEdit struct {
	typed       bool // it is only for events of one type
	eventType   uint32
	replaces    bool
	add, remove fieldSet
}

// Add takes a value of --fields, such as "comm,ip", "+pid,-period" or "trace:time,trace".
func (f *Fields) Add(text string) error {
	var edit fieldEdit
	if name, rest, ok := strings.Cut(text, ":"); ok {
		if edit.eventType, edit.typed = eventTypes[name]; !edit.typed {
			return fmt.Errorf("%q is not one of the types hw, sw, trace, raw and break", name)
		}
		text = rest
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if len(words) == 0 && !edit.typed {
		return errors.New("the list is empty")
	}
	edit.replaces = !slices.ContainsFunc(words, isSigned)
	for _, word := range words {
		field, err := fieldNamed(strings.TrimLeft(word, "+-"))
		switch {
		case err != nil:
			return err
		case isSigned(word) == edit.replaces:
			return fmt.Errorf("%s needs a + or a -, since another field has one", word)
		case word[0] == '-':
			edit.remove |= field
		default:
			edit.add |= field
		}
	}
	f.edits = append(f.edits, edit)
	return nil
}

func isSigned(word string) bool { return word[0] == '+' || word[0] == '-' }

func fieldNamed(name string) (fieldSet, error) {
	if i := slices.IndexFunc(fieldInfos, func(info fieldInfo) bool { return info.name == name }); i >= 0 {
		return fieldInfos[i].field, nil
	}
	if slices.Contains(strings.Fields(lackingFields), name) {
		return 0, fmt.Errorf("perf's field %s is not supported; use perf script for it", name)
	}
	if meant, ok := suggest.Typo(name, FieldNames()); ok {
		return 0, fmt.Errorf("unknown field %q; did you mean %s?", name, meant)
	}
	return 0, fmt.Errorf("unknown field %q; the fields are %s", name, strings.Join(FieldNames(), ", "))
}

// asked returns the fields that were named for any event.
func (f *Fields) asked() (all fieldSet) {
	for _, edit := range f.edits {
		all = (all | edit.add) &^ edit.remove
	}
	return all
}

// of returns the fields of an event's lines, which are none that its samples lack.
func (f *Fields) of(e *perfdata.Event, withStack bool) fieldSet {
	const code = fieldIP | fieldSymbol | fieldSymbolOffset | fieldDSO
	set := fieldComm | fieldTID | fieldCPU | fieldTime | fieldEvent
	switch {
	case e.Type == typeTracepoint && withStack:
		set |= fieldTrace | code
	case e.Type == typeTracepoint:
		set |= fieldTrace
	case e.Type == typeRaw:
		set |= fieldPeriod | code | fieldAddr | fieldDataSource | fieldWeight | fieldInstructionLatency | fieldRetireLatency |
			fieldPhysAddr | fieldDataPageSize | fieldCodePageSize
	default:
		set |= fieldPeriod | code
	}
	for _, edit := range f.edits {
		if edit.typed && edit.eventType != typeForFields(e) {
			continue
		}
		if edit.replaces {
			set = 0
		}
		set = (set | edit.add) &^ edit.remove
	}
	for _, info := range fieldInfos {
		if info.needs != 0 && e.SampleFields&info.needs == 0 {
			set &^= info.field
		}
	}
	if e.Type != typeTracepoint {
		set &^= fieldTrace
	}
	return set
}

// typeForFields counts the events of caches and of other PMUs as hardware events.
func typeForFields(e *perfdata.Event) uint32 {
	if e.Type == typeCache || e.Type > typeBreakpoint {
		return typeHardware
	}
	return e.Type
}

// check returns an error if a field that was named is in none of a recording's samples.
func (f *Fields) check(h *perfdata.Header) error {
	asked := f.asked()
	if asked.has(fieldTimeOfDay) && h.ClockWall.IsZero() {
		return errors.New("--fields: the recording doesn't relate its clock to the time of day: record with -k mono")
	}
	for _, info := range fieldInfos {
		recorded := func(e *perfdata.Event) bool { return e.SampleFields&info.needs != 0 }
		switch {
		case !asked.has(info.field) || info.needs == 0 || slices.ContainsFunc(h.Events, recorded):
		case info.option == "":
			return fmt.Errorf("--fields: the samples have no %s", info.name)
		default:
			return fmt.Errorf("--fields: the samples have no %s: record with perf record %s", info.name, info.option)
		}
	}
	return nil
}
