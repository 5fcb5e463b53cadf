package waits

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/internal/text/eventname"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// The names of the one event that a profile of waits has. Its periods are nanoseconds.
const (
	OffCPUEvent = "off-cpu"
	WallEvent   = "wall-clock"
)

// StateLabel is the name of the [profile.Label] that [Read] gives each span's [State] for.
const StateLabel = "state"

// Options says which spans to sum.
type Options struct {
	// Wall adds the running samples to the waits.
	Wall bool
	// States, unless empty, are the only ones to count.
	States []State
	// SliceLabel, unless empty, names a label that depends only on time, and NextSlice says when its value
	// next changes. A wait's length is then divided among the values, and its count goes to the first.
	SliceLabel string
	NextSlice  func(time uint64) uint64
}

// Event returns the name of the profile's event.
func (o Options) Event() string {
	if o.Wall {
		return WallEvent
	}
	return OffCPUEvent
}

const howToRecord = "record with perfrep record --off-cpu, or with perf record --switch-events -e cpu-clock -e context-switches/period=1/ -g"

// Read is [profile.Read] for the time that threads waited. A sample's count is of
// waits, and [profile.Options.Times] keeps the part of each that is within them.
// The warnings tell what the profile lacks.
func Read(r *perfdata.Reader, opts profile.Options, which Options) (p *profile.Profile, warnings []string, err error) {
	h := r.Header()
	clocks := clockEvents(h)
	switch {
	case !Recorded(h):
		return nil, nil, errors.New("it has no records of context switches, so waits can't be timed: " + howToRecord)
	case asksForSwitches(h) && !slices.ContainsFunc(h.Events, timesSwitches):
		return nil, nil, errors.New("its context switches lack their times or threads: " + howToRecord)
	case which.Wall && !slices.Contains(clocks, true):
		return nil, nil, errors.New("--wall needs samples of cpu-clock, or of cycles at a frequency, and it has neither: use --off-cpu, or " + howToRecord)
	}
	stream, err := profile.NewStream(r, streamOptions(opts))
	if err != nil {
		return nil, nil, err
	}
	join := NewJoin(stream, h)
	total := newSum(join, opts, which)
	for span := range join.Spans() {
		counts := span.State != Running || which.Wall && clocks[span.Sample.Event]
		if counts && (len(which.States) == 0 || slices.Contains(which.States, span.State)) {
			total.add(span)
		}
	}
	total.finish()
	if p, err = stream.Close(); p == nil {
		return nil, nil, err
	}
	total.fill(p)
	p.Header = withOneEvent(p.Header, which.Event())
	return p, total.warnings(h), err
}

func timesSwitches(e *perfdata.Event) bool {
	const needed = perfdata.SampleTime | perfdata.SampleTID
	return e.Flags&perfdata.FlagSampleIDAll != 0 && e.SampleFields&needed == needed
}

// clockEvents marks the event whose samples stand for the running time. A hybrid processor has one for each kind of core.
func clockEvents(h *perfdata.Header) []bool {
	marks := make([]bool, len(h.Events))
	if i := slices.IndexFunc(h.Events, (*perfdata.Event).IsClock); i >= 0 {
		marks[i] = true
		return marks
	}
	var pmus []string
	for i, e := range h.Events {
		if id, pmu := eventname.Identify(e.Name); id.What == "cycles" && nominalLength(e, 0) > 0 && !slices.Contains(pmus, pmu) {
			marks[i], pmus = true, append(pmus, pmu)
		}
	}
	return marks
}

// streamOptions asks for every sample, since a wait's may lie before the times that
// count, and for the callers that show where the scheduler was called from.
func streamOptions(opts profile.Options) profile.Options {
	const schedulerDepth = 8
	switch {
	case !opts.Stacks:
		opts.Inline, opts.MaxStack = false, schedulerDepth
	case opts.MaxStack > 0:
		opts.MaxStack += schedulerDepth
	}
	opts.Stacks, opts.Times, opts.CPUs, opts.Labels = true, nil, nil, nil
	return opts
}

// withOneEvent returns a header whose only event is a clock.
func withOneEvent(h *perfdata.Header, name string) *perfdata.Header {
	one := &perfdata.Event{Name: name, Type: software}
	for _, e := range h.Events {
		one.SampleFields |= e.SampleFields &^ perfdata.SampleRead
		one.UserStack = max(one.UserStack, e.UserStack)
	}
	h = new(*h)
	h.Events, h.Groups = []*perfdata.Event{one}, nil
	return h
}
