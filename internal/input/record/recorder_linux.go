package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"runtime"
	"slices"
	"strconv"

	"github.com/elastic/go-perf"

	"github.com/perfrep/perfrep/perfdata"
)

// A Recorder makes recordings with options that were fitted to this machine.
type Recorder struct {
	// Notes tells the user where it departs from what was asked.
	Notes []string

	options     Options
	cpus        []int
	groups      [][]perf.Attr    // an event outside of braces is alone in one
	namedGroups []perfdata.Group // for the header: those of several events
	tracingData []byte           // describes the tracepoints, if there are any
	kernel      []*perfdata.Mmap // its text and modules, if it is sampled
}

// New decides how to sample here, or explains why that can't be done.
func New(options Options) (*Recorder, error) {
	cpus, err := cpuList("online")
	if err != nil {
		return nil, err
	}
	if options.CallGraph.StackSize > 0 && !HasDWARFStacks() {
		return nil, fmt.Errorf("--call-graph dwarf needs amd64 or arm64, not %s", runtime.GOARCH)
	}
	const restOfSample = 2048 // registers, the kernel's callers and all else
	if least := int(options.CallGraph.StackSize) + restOfSample; options.BufferSize != 0 && options.BufferSize < least {
		return nil, fmt.Errorf("a buffer of %dK can't hold one sample with its stack; use -m %dK or more", options.BufferSize>>10, 1<<bits.Len(uint(least))>>10)
	}
	r := &Recorder{options: options, cpus: cpus}
	if err := cmp.Or(r.limitFrequency(), r.findTracepoints(), r.prepareOffCPU()); err != nil {
		return nil, err
	}
	if err := r.chooseEvents(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(r.groups...), func(a perf.Attr) bool { return !a.Options.ExcludeKernel }) {
		if r.kernel = kernelMappings(); r.kernel == nil {
			r.note("kernel code will have no names: %s", whyKernelIsHidden(sysctl("kptr_restrict"), sysctl("perf_event_paranoid")))
		}
	}
	return r, nil
}

func (r *Recorder) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Recorder) limitFrequency() error {
	o := &r.options
	limit, err := strconv.ParseUint(sysctl("perf_event_max_sample_rate"), 10, 64)
	switch {
	case err != nil || o.Period > 0 || o.Frequency <= limit:
		return nil
	case o.Frequency == MaxFrequency:
		r.note("sampling at %d Hz, the limit in kernel.perf_event_max_sample_rate", limit)
	case o.StrictFrequency:
		return fmt.Errorf("%d Hz is over the limit of %d in kernel.perf_event_max_sample_rate; use --freq max", o.Frequency, limit)
	default:
		r.note("sampling at %d Hz, not %d: that is the limit in kernel.perf_event_max_sample_rate", limit, o.Frequency)
	}
	o.Frequency = limit
	return nil
}

func (r *Recorder) chooseEvents() error {
	events := r.options.Events
	if len(events) == 0 {
		known := counters()
		if r.add([]Event{{name: "cycles", counter: known["cycles"]}}) == nil {
			return nil
		}
		return r.add([]Event{{name: "cpu-clock", counter: known["cpu-clock"]}})
	}
	for len(events) > 0 {
		size := 1
		for size < len(events) && events[0].group != nil && events[size].group == events[0].group {
			size++
		}
		if err := r.add(events[:size]); err != nil {
			return err
		}
		events = events[size:]
	}
	return nil
}

// add takes a group, or a single event as a group of one.
func (r *Recorder) add(events []Event) error {
	var attrs []perf.Attr
	notes := len(r.Notes)
	for _, event := range events {
		attr, err := r.fit(event, attrs)
		if err != nil && len(events) > 1 && event.has("W") {
			r.Notes = r.Notes[:notes]
			return r.addApart(events)
		} else if err != nil {
			return err
		}
		attrs = append(attrs, attr)
	}
	if len(attrs) > 1 {
		r.namedGroups = append(r.namedGroups, perfdata.Group{Name: events[0].group.name, Leader: len(slices.Concat(r.groups...)), Size: len(attrs)})
	}
	r.groups = append(r.groups, attrs)
	return nil
}

// addApart breaks up a weak group.
func (r *Recorder) addApart(events []Event) error {
	r.note("the group of %s can't be counted together, so its events are sampled apart", events[0].name)
	for i := range events {
		if err := r.add(events[i : i+1]); err != nil {
			return err
		}
	}
	return nil
}

// fit returns an attr that the kernel accepts after the earlier ones of its group.
// It is for user code only if no modifier says where, and the kernel allows no more.
func (r *Recorder) fit(event Event, earlier []perf.Attr) (perf.Attr, error) {
	attr, err := r.mostPrecise(event, earlier)
	if errors.Is(err, fs.ErrPermission) && !event.has("ukh") {
		limited := event.inUserCode()
		if attr, err = r.mostPrecise(limited, earlier); err == nil {
			r.note("%s samples user code only, since kernel.perf_event_paranoid is %s", limited.name, sysctl("perf_event_paranoid"))
		}
	}
	if err != nil {
		return attr, cmp.Or(r.blameSetting(attr, err), explain(event, err, sysctl("perf_event_paranoid")))
	}
	return attr, nil
}

// mostPrecise probes an event, and for the modifier P each precision from the highest down.
func (r *Recorder) mostPrecise(event Event, earlier []perf.Attr) (perf.Attr, error) {
	attr := r.attr(event, earlier)
	for {
		err := r.probe(earlier, attr)
		if err == nil || !event.has("P") || attr.Options.PreciseIP == 0 {
			return attr, err
		}
		attr.Options.PreciseIP--
	}
}

// probe tries every CPU, since those of a hybrid processor differ.
func (r *Recorder) probe(earlier []perf.Attr, attr perf.Attr) error {
	for _, cpu := range r.cpus {
		events, err := openGroup(append(slices.Clip(earlier), attr), perf.CallingThread, cpu)
		if err != nil {
			return err
		}
		closeAll(events)
	}
	return nil
}
