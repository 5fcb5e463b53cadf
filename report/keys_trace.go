package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/tracefmt"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// traceKeys returns the keys of tracepoints.
func traceKeys() []fieldInfo {
	return []fieldInfo{{name: "trace", title: "Trace output", label: func(o *Options) profile.Label { return traceLabel(o, tracefmt.Key{}) }}}
}

// TraceField returns the key for a field of tracepoints. Its name is FIELD, or
// SYSTEM:EVENT.FIELD for one event's; after either, /raw leaves out the print format.
//
// A new name joins [Fields] for good, and there is room for about 170. A name that is
// a field's already, such as "pid", gives that field. It is safe for concurrent use.
func TraceField(name string) (Field, error) {
	name, key := printable.String(name), tracefmt.ParseKey(name) // an event's name comes from the recording
	addingField.Lock()
	defer addingField.Unlock()
	if f, known := FieldNamed(name); known {
		return f, nil
	}
	if len(knownFields()) == maxFields {
		return 0, fmt.Errorf("there is no room for a column %q: name fewer fields, or use the key trace", name)
	}
	return addField(fieldInfo{
		name: name, title: printable.String(key.Field), ofTracepoint: true,
		label: func(o *Options) profile.Label { return traceLabel(o, key) },
	}), nil
}

var addingField sync.Mutex

// notTraced is a key's value for an event that lacks it.
const notTraced = "N/A"

// lacks reports whether f is a field of tracepoints that none of t's events has. perf leaves such a column out.
func (t *Table) lacks(f Field) bool {
	if !fieldInfos[f].ofTracepoint {
		return false
	}
	var scratch Row
	for i := range t.rowCount() {
		if t.row(i, &scratch).Text(f) != notTraced {
			return false
		}
	}
	return true
}

// A payloadSet numbers the distinct values of a tracepoint's key, so that each is put into words once.
type payloadSet struct {
	options  *Options
	key      tracefmt.Key // without a Field for the whole text
	events   []tracedEvent
	timeline atomic.Pointer[dso.Timeline]

	mu       sync.Mutex // for payloads, and for adding to an event's numbers
	payloads []payload  // the first stands for samples that lack the key
}

type tracedEvent struct {
	format  *tracefmt.Event // nil if the event lacks the key
	field   *tracefmt.Field
	numbers *sync.Map // from the key's bytes, as a string, to an index in payloads
}

type payload struct {
	event *tracedEvent
	raw   []byte
}

func traceLabel(o *Options, key tracefmt.Key) profile.Label {
	set := &payloadSet{options: o, key: key, payloads: make([]payload, 1)}
	return profile.Label{Start: set.start, Value: set.number, Text: set.text}
}

func (p *payloadSet) start(h *perfdata.Header) error {
	const typeTracepoint = 2
	formats, err := tracefmt.Parse(h.TracingData)
	if formats != nil {
		formats.KernelSymbol = p.kernelSymbol
	}
	p.events = make([]tracedEvent, len(h.Events))
	traced, found := false, false
	for i, e := range h.Events {
		if e.Type != typeTracepoint || e.SampleFields&perfdata.SampleRaw == 0 {
			continue
		}
		if traced = true; formats == nil || p.key.Event != "" && p.key.Event != e.Name {
			continue
		}
		event := tracedEvent{format: formats.Event(e.Config), numbers: new(sync.Map)}
		if event.format == nil {
			continue
		}
		if event.field = event.format.Field(p.key.Field); event.field != nil || p.key.Field == "" {
			p.events[i], found = event, true
		}
	}
	switch {
	case found:
		return nil
	case !traced:
		return errors.New("the recording has no tracepoint's data: record one that perf list tracepoint shows, as with perf record -e sched:sched_switch")
	case p.key.Field != "" && err == nil:
		return fmt.Errorf("no tracepoint of the recording has the field %q", p.key)
	}
	return fmt.Errorf("the formats of the recording's tracepoints can't be read: %w", cmp.Or(err, errors.New("it has none")))
}

func (p *payloadSet) number(s *perfdata.Sample) uint64 {
	if s.Event >= len(p.events) || p.events[s.Event].format == nil {
		return 0
	}
	event, data := &p.events[s.Event], s.Raw
	if event.field != nil {
		data = event.field.Data(data)
	}
	// A value that was met before costs neither a lock nor a copy.
	if n, known := event.numbers.Load(unsafe.String(unsafe.SliceData(data), len(data))); known {
		return n.(uint64)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	raw := slices.Clone(s.Raw) // first, since reading a mapped file may fault
	n, known := event.numbers.LoadOrStore(string(data), uint64(len(p.payloads)))
	if !known {
		p.payloads = append(p.payloads, payload{event, raw})
	}
	return n.(uint64)
}

func (p *payloadSet) text(number uint64, timeline *dso.Timeline) string {
	p.timeline.Store(timeline)
	p.mu.Lock()
	event, raw := p.payloads[number].event, p.payloads[number].raw
	p.mu.Unlock()
	switch unformatted := p.key.Raw || p.options.RawTrace; {
	case event == nil:
		return notTraced
	case event.field == nil && unformatted:
		return string(event.format.AppendFields(nil, raw))
	case event.field == nil:
		return string(event.format.AppendText(nil, raw))
	case unformatted:
		return string(event.field.AppendText(nil, raw))
	}
	return string(event.format.AppendShown(nil, event.field, raw))
}

func (p *payloadSet) kernelSymbol(address uint64) (name string, start uint64) {
	timeline := p.timeline.Load()
	if p.options.Symbols == nil || timeline == nil { // a stream has none
		return "", 0
	}
	view := timeline.At(0, 0, perfdata.Moment{Time: math.MaxUint64}, math.MaxInt)
	mapping := view.Find(perfdata.ModeKernel, perfdata.Address(address))
	offset := mapping.OffsetOf(perfdata.Address(address))
	symbol, _ := p.options.Symbols.Table(mapping.File).Lookup(offset)
	return symbol.Name, address - uint64(offset-symbol.Start)
}
