package reportcmd

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/format/timeline"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A timelineBuilder puts the samples and waits that pass the filters on a timeline.
type timelineBuilder struct {
	timeline  timeline.Timeline
	options   report.Options
	filter    *report.SampleFilter
	waiting   input.Waiting
	onlyEvent string

	// These are of the recording that is being read.
	stream *profile.Stream
	cpus   []int
	times  input.Ranges
	events []int         // by the header's index: the timeline's, or hiddenEvent
	frames []*namedFrame // by FrameID; nil until a sample has it
	join   *waits.Join
	waits  []pendingWait
	stack  []int32

	sampled                []*namedFrame // of all recordings
	hasOtherEvents         bool
	cutWaits, untimedWaits int
}

const hiddenEvent = -1

// A namedFrame is a frame of a stream, with what the options make of it.
type namedFrame struct {
	*profile.Frame
	function       timeline.Function // without the line that --sort srcline adds
	id             int32             // in the timeline
	ignoresCallees bool
	weights        []report.Weight // by the timeline's event: the samples that fell in it
}

func (b *timelineBuilder) addRecording(stream *profile.Stream, times input.Ranges) error {
	h := stream.Header()
	if !slices.ContainsFunc(h.Events, hasTimes) {
		return errNoTimes
	}
	if b.waiting.IsOn() && !waits.Recorded(h) {
		return errNoSwitches
	}
	b.stream, b.times, b.events, b.frames = stream, times, nil, nil
	for _, e := range h.Events {
		b.events = append(b.events, b.eventIndex(e))
	}
	b.cpus, b.join = stream.Options().CPUs, waits.NewJoin(stream, h)
	for span := range b.join.Spans() {
		thread := timeline.Thread{Host: h.Hostname, PID: span.PID, TID: span.TID, Comm: span.Comm}
		switch s := span.Sample; {
		case !b.showsState(span.State), !b.showsTimeOf(span):
		case s == nil && b.onlyEvent != "", s != nil && b.events[s.Event] == hiddenEvent:
			b.hasOtherEvents = true
		case span.State != waits.Running:
			b.addWait(thread, span)
		case !hasTimes(h.Events[s.Event]):
			return errNoTimes
		case b.filter.Keeps(stream, s):
			b.addSample(thread, s)
		}
	}
	b.finishWaits()
	return nil
}

func hasTimes(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleTime != 0 }

// eventIndex matches the events of several recordings by name.
func (b *timelineBuilder) eventIndex(e *perfdata.Event) int {
	if b.onlyEvent != "" && e.Name != b.onlyEvent {
		return hiddenEvent
	}
	event := timeline.Event{Name: e.Name, IsClock: e.IsClock() && b.stream.Options().Weigh == nil && b.options.Branches == profile.IgnoreBranches}
	if !slices.Contains(b.timeline.Events, event) {
		b.timeline.Events = append(b.timeline.Events, event)
	}
	return slices.Index(b.timeline.Events, event)
}

func (b *timelineBuilder) addSample(thread timeline.Thread, s *profile.ResolvedSample) {
	event, own := b.events[s.Event], b.frame(s.Frame)
	b.timeline.AddSample(thread, event, s.Sample.Time, s.Period, b.timeline.Stack(b.underKeys(s)))
	if own.weights == nil {
		b.sampled = append(b.sampled, own)
	}
	for len(own.weights) <= event {
		own.weights = append(own.weights, report.Weight{})
	}
	own.weights[event].Samples++
	own.weights[event].Period += s.Period
}

// underKeys is stackOf with a frame outside for each key that the sample carries, as in folded stacks.
func (b *timelineBuilder) underKeys(s *profile.ResolvedSample) []int32 {
	stack := b.stackOf(s)
	for i, label := range b.filter.Labels(b.stream, s) {
		stack = slices.Insert(stack, i, b.timeline.Frame(timeline.Frame{Function: timeline.Function{Name: cmp.Or(label.Value, "N/A")}}))
	}
	return stack
}

// stackOf returns a sample's frames, outermost first, as [report.BuildStacks] has them. They are valid until the next call.
func (b *timelineBuilder) stackOf(s *profile.ResolvedSample) []int32 {
	b.stack = b.stack[:0]
	var innermost *namedFrame // of those that aren't inlined
	for _, at := range slices.Backward(s.Stack) {
		f := b.frame(at.Frame)
		if f.Symbol == "" && b.options.DropUnresolved {
			continue
		}
		if b.stack = append(b.stack, f.id); f.ignoresCallees {
			return b.stack
		}
		if !f.Inlined {
			innermost = f
		}
	}
	// A chain may be empty, or start where the CPU had got to after the sampled instruction.
	if own := b.frame(s.Frame); innermost == nil || innermost.function != own.function {
		b.stack = append(b.stack, own.id)
	}
	return b.stack
}

func (b *timelineBuilder) frame(id profile.FrameID) *namedFrame {
	if missing := int(id) + 1 - len(b.frames); missing > 0 {
		b.frames = append(b.frames, make([]*namedFrame, missing)...)
	}
	if b.frames[id] == nil {
		b.frames[id] = b.name(b.stream.Frame(id))
	}
	return b.frames[id]
}

func (b *timelineBuilder) name(frame *profile.Frame) *namedFrame {
	symbol, file := b.filter.Name(frame)
	function := timeline.Function{Name: symbol.Name, DSO: file}
	if symbol.Level == 'k' || symbol.Level == 'g' {
		function.Category = timeline.Kernel
	}
	switch {
	case symbol.Name == "":
		function.Name = unnamedCodeOf(file)
	case symbol.Inlined:
		function.Name, function.InlinedFrom = symbol.Name+" (inlined)", frame.Source
	default:
		function.Offset = uint64(frame.Offset)
	}
	shown := timeline.Frame{Function: function, Source: frame.Source, Line: frame.Line, StartLine: frame.StartLine}
	if frame.Line > 0 && slices.Contains(b.options.Sort, report.SourceLine) {
		shown.Name, shown.StartLine = fmt.Sprintf("%s %s:%d", shown.Name, path.Base(frame.Source), frame.Line), frame.Line
	}
	ignored := b.options.IgnoreCallees
	return &namedFrame{
		Frame: frame, function: function, id: b.timeline.Frame(shown),
		ignoresCallees: ignored != nil && frame.Symbol != "" && ignored.MatchString(symbol.Name),
	}
}
