package script

import (
	"cmp"
	"fmt"
	"io"

	"github.com/perfrep/perfrep/internal/obj/memaccess"
	"github.com/perfrep/perfrep/internal/obj/tracefmt"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A textWriter writes the text of one recording.
type textWriter struct {
	lineBuffer
	*Options
	filter *report.SampleFilter
	stream *profile.Stream

	events          []eventText // by index in the header
	frames          frameCache[frameText]
	stackLines      []stackLine     // by a hash of the location
	threads         [256]threadText // by the low bits of the ID
	cgroups         map[uint64]string
	scratch         []byte
	dataSourceWidth int // the widest so far, as in perf
	clock           lineClock
}

// An eventText is how an event's samples are shown.
type eventText struct {
	*perfdata.Event
	fields    fieldSet
	name      string // padded, with its colon
	withStack bool
	trace     *tracefmt.Event

	// The period seldom changes, so its last text is kept.
	period     uint64
	periodText []byte
}

// WriteText writes those of a stream's samples that the filter keeps, as perf script does.
func WriteText(out io.Writer, stream *profile.Stream, filter *report.SampleFilter, opts *Options) error {
	if err := opts.Fields.check(stream.Header()); err != nil {
		return err
	}
	w := &textWriter{lineBuffer: lineBuffer{out: out}, Options: opts, filter: filter, stream: stream, cgroups: map[uint64]string{}}
	w.frames.describe = w.describeFrame
	if opts.Records != 0 || opts.Fields.asked().has(fieldCgroup) {
		stream.OnEveryRecord(w.addRecord)
	}
	for s := range stream.Samples() {
		if event := w.event(s.Event); event.fields != 0 && filter.Keeps(stream, s) {
			w.text = w.appendSample(w.text, s, event)
		}
		if w.flushIfFull(); w.err != nil {
			break
		}
	}
	w.flush()
	return w.err
}

func (w *textWriter) event(index int) *eventText {
	if index >= len(w.events) { // a pipe may tell of more events on the way
		w.describeEvents(w.stream.Header())
	}
	return &w.events[index]
}

func (w *textWriter) describeEvents(h *perfdata.Header) {
	width := 0
	for _, e := range h.Events {
		width = max(width, len(printable.String(e.Name)))
	}
	formats, _ := tracefmt.Parse(h.TracingData) // without them a tracepoint has no text
	if formats != nil {
		formats.KernelSymbol = w.kernelSymbol
	}
	w.events = nil
	for _, e := range h.Events {
		event := eventText{Event: e, name: fmt.Sprintf("%*s: ", width, printable.String(e.Name))}
		if w.shows(e) {
			event.fields = w.Fields.of(e, e.HasStacks() && !w.NoStacks)
		}
		event.withStack = e.HasStacks() && !w.NoStacks && event.fields.has(fieldIP)
		if formats != nil && e.Type == typeTracepoint {
			event.trace = formats.Event(e.Config)
		}
		w.events = append(w.events, event)
	}
}

func (w *textWriter) kernelSymbol(address uint64) (name string, start uint64) {
	at := w.stream.Locate(perfdata.Address(address))
	f := w.stream.Frame(at.Frame)
	if f.Mode != perfdata.ModeKernel {
		return "", 0
	}
	return f.Symbol, address - uint64(at.Offset-f.Offset)
}

func (w *textWriter) appendSample(b []byte, s *profile.ResolvedSample, event *eventText) []byte {
	fields, sample := event.fields, s.Sample
	b = w.appendStart(b, event, &lineStart{s.Comm, sample.PID, sample.TID, sample.CPU, sample.Time, uint16(sample.Mode), perfdata.TypeSample})
	if fields.has(fieldPeriod) {
		if event.period != s.Period || event.periodText == nil {
			event.period, event.periodText = s.Period, append(appendDecimal(event.periodText[:0], s.Period, 10), ' ')
		}
		b = append(b, event.periodText...)
	}
	if fields.has(fieldEvent) {
		b = append(b, event.name...)
	}
	if fields.has(fieldTrace) && event.trace != nil {
		w.scratch = event.trace.AppendText(w.scratch[:0], sample.Raw)
		b = append(b, printable.String(string(w.scratch))...)
	}
	if fields.has(fieldsBeforeCode) {
		b = w.appendBeforeCode(b, sample, event)
	}
	switch {
	case event.withStack:
		b = w.appendStack(append(b, '\n'), s.Stack, fields)
	case fields.has(fieldIP):
		b = appendLocation(append(b, ' '), s.Location, w.frames.get(s.Frame), fields)
	}
	if fields.has(fieldsAfterCode) {
		b = w.appendRegisters(b, sample, event)
		b = w.appendBranches(b, sample, fields)
		b = appendPages(b, sample, fields)
	}
	return append(b, '\n')
}

// appendBeforeCode appends the fields that come between the event and the code.
func (w *textWriter) appendBeforeCode(b []byte, s *perfdata.Sample, event *eventText) []byte {
	fields := event.fields
	if fields.has(fieldAddr) {
		if b = appendHex(b, uint64(s.Addr), 16); isPageFault(event.Event) {
			at := w.stream.Locate(s.Addr)
			b = appendNames(b, at, w.frames.get(at.Frame), fields)
		}
	}
	if fields.has(fieldDataSource) {
		start := len(b)
		b = memaccess.AppendText(append(appendHex(b, s.DataSource, 16), ' '), s.DataSource)
		w.dataSourceWidth = max(w.dataSourceWidth, len(b)-start)
		b = appendBlanks(b, w.dataSourceWidth-(len(b)-start))
	}
	if fields.has(fieldWeight) {
		b = appendDecimal(b, s.Weight, 16)
	}
	if fields.has(fieldInstructionLatency) {
		b = appendDecimal(b, uint64(s.Weight2), 16)
	}
	if fields.has(fieldRetireLatency) {
		b = appendDecimal(b, uint64(s.Weight3), 16)
	}
	if fields.has(fieldCgroup) {
		b = append(append(b, ' '), cmp.Or(w.cgroups[s.Cgroup], "unknown")...)
	}
	return b
}

func isPageFault(e *perfdata.Event) bool {
	const anyFault, minorFault, majorFault = 2, 5, 6
	return e.Type == typeSoftware && (e.Config == anyFault || e.Config == minorFault || e.Config == majorFault)
}

func appendPages(b []byte, s *perfdata.Sample, fields fieldSet) []byte {
	if fields.has(fieldPhysAddr) {
		b = appendHex(b, s.PhysAddr, 16)
	}
	if fields.has(fieldDataPageSize) {
		b = memaccess.AppendPageSize(append(b, ' '), s.DataPageSize)
	}
	if fields.has(fieldCodePageSize) {
		b = memaccess.AppendPageSize(append(b, ' '), s.CodePageSize)
	}
	return b
}
