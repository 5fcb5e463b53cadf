package record

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strconv"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// A Recorder makes recordings with options that were fitted to this machine.
type Recorder struct {
	// Notes tells the user where it departs from what was asked.
	Notes []string

	options Options
	cpus    []int
	attrs   []perf.Attr
	kernel  []*perfdata.Mmap // its text and modules, if it is sampled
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
	r := &Recorder{options: options, cpus: cpus}
	r.limitFrequency()
	if err := r.chooseEvents(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(r.attrs, func(a perf.Attr) bool { return !a.Options.ExcludeKernel }) {
		if r.kernel = kernelMappings(); r.kernel == nil {
			r.note("kernel code will have no names: /proc/kallsyms hides its addresses (see kernel.kptr_restrict)")
		}
	}
	return r, nil
}

func (r *Recorder) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Recorder) limitFrequency() {
	limit, err := strconv.ParseUint(sysctl("perf_event_max_sample_rate"), 10, 64)
	if o := &r.options; err == nil && o.Period == 0 && o.Frequency > limit {
		r.note("sampling at %d Hz, not %d: that is the limit in kernel.perf_event_max_sample_rate", limit, o.Frequency)
		o.Frequency = limit
	}
}

func (r *Recorder) chooseEvents() error {
	for _, event := range r.options.Events {
		if err := r.add(event); err != nil {
			return err
		}
	}
	if len(r.attrs) > 0 {
		return nil
	}
	known := counters()
	if r.add(Event{name: "cycles", counter: known["cycles"]}) == nil {
		return nil
	}
	return r.add(Event{name: "cpu-clock", counter: known["cpu-clock"]})
}

// add takes an event, for user code only if it has no modifier and the kernel allows no more.
func (r *Recorder) add(event Event) error {
	attr := r.attr(event)
	err := r.probe(&attr)
	if errors.Is(err, fs.ErrPermission) && !event.user && !event.kernel {
		event.name, event.user = event.name+":u", true
		attr = r.attr(event)
		if err = r.probe(&attr); err == nil {
			r.note("%s samples user code only, since kernel.perf_event_paranoid is %s", event.name, sysctl("perf_event_paranoid"))
		}
	}
	if err != nil {
		return explain(event, err, sysctl("perf_event_paranoid"))
	}
	r.attrs = append(r.attrs, attr)
	return nil
}

// probe tries every CPU, since those of a hybrid processor differ.
func (r *Recorder) probe(attr *perf.Attr) error {
	for _, cpu := range r.cpus {
		event, err := perf.Open(attr, perf.CallingThread, cpu, nil)
		if err != nil {
			return err
		}
		event.Close()
	}
	return nil
}

// explain says why an event didn't open, and what to change.
func explain(event Event, err error, paranoid string) error {
	needed := 2
	if event.kernel {
		needed = 1
	}
	level, unknown := strconv.Atoi(paranoid)
	switch denied := errors.Is(err, fs.ErrPermission); {
	case denied && unknown == nil && level > needed:
		return fmt.Errorf("can't sample %s: kernel.perf_event_paranoid is %d; allow it with: sudo sysctl kernel.perf_event_paranoid=%d",
			event.name, level, needed)
	case denied:
		return fmt.Errorf("can't sample %s (%w), though kernel.perf_event_paranoid doesn't forbid it; "+
			"a container's seccomp filter may, unless it has CAP_PERFMON", event.name, err)
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.EOPNOTSUPP), errors.Is(err, unix.ENODEV):
		return fmt.Errorf("this machine can't sample %s on all of its CPUs; cpu-clock needs no hardware counter", event.name)
	}
	return fmt.Errorf("can't sample %s: %w", event.name, err)
}

func (r *Recorder) attr(event Event) perf.Attr {
	o := &r.options
	dwarf, limited := o.CallGraph.StackSize > 0, event.user || event.kernel
	attr := perf.Attr{
		Label: event.name, Type: perf.EventType(event.kind), Config: event.config,
		SampleFormat: perf.SampleFormat{
			Identifier: len(o.Events) > 1, IP: true, Tid: true, Time: true,
			Period:    o.Period == 0, // with this field, software events would ignore a fixed period
			Callchain: o.CallGraph.Enabled, UserRegisters: dwarf, UserStack: dwarf,
		},
		Options: perf.Options{
			Disabled: true, Inherit: true, SampleIDAll: true, ExcludeUserCallchain: dwarf,
			ExcludeUser: limited && !event.user, ExcludeKernel: limited && !event.kernel, ExcludeHypervisor: limited,
		},
	}
	// Recent kernels refuse an ordinary user's call chains unless they leave the kernel out in so many words.
	attr.Options.ExcludeKernelCallchain = o.CallGraph.Enabled && attr.Options.ExcludeKernel
	if dwarf {
		attr.SampleRegistersUser, attr.SampleStackUser = unwindRegisters(), o.CallGraph.StackSize
	}
	if o.Period > 0 {
		attr.SetSamplePeriod(o.Period)
	} else {
		attr.SetSampleFreq(o.Frequency)
	}
	return attr
}

// HasDWARFStacks reports whether [CallGraph.StackSize] can be used on this architecture.
func HasDWARFStacks() bool { return unwindRegisters() != 0 }

// unwindRegisters is the mask of the registers that call frame information may refer to.
func unwindRegisters() uint64 {
	switch runtime.GOARCH {
	case "amd64":
		return 0xff0fff // all but ds, es, fs and gs, which the kernel refuses
	case "arm64":
		return 1<<33 - 1 // x0 to x30, sp, pc
	}
	return 0
}

// describe restates an attr for the header, since go-perf keeps its encoding to itself.
func describe(a *perf.Attr) *perfdata.Event {
	format, o := a.SampleFormat, a.Options
	return &perfdata.Event{
		Name: a.Label, Type: uint32(a.Type), Config: a.Config, Period: a.Sample,
		UserRegs: a.SampleRegistersUser, UserStack: a.SampleStackUser,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime |
			bitIf(format.Identifier, perfdata.SampleIdentifier) | bitIf(format.Period, perfdata.SamplePeriod) |
			bitIf(format.Callchain, perfdata.SampleCallchain) |
			bitIf(format.UserStack, perfdata.SampleUserRegs|perfdata.SampleUserStack),
		Flags: perfdata.FlagInherit | perfdata.FlagSampleIDAll | bitIf(o.Freq, perfdata.FlagFreq) |
			bitIf(o.ExcludeUser, perfdata.FlagExcludeUser) | bitIf(o.ExcludeKernel, perfdata.FlagExcludeKernel) |
			bitIf(o.ExcludeHypervisor, perfdata.FlagExcludeHV) | bitIf(o.ExcludeUserCallchain, perfdata.FlagExcludeUserChain) |
			bitIf[perfdata.EventFlag](o.ExcludeKernelCallchain, unix.PerfBitExcludeCallchainKernel),
	}
}

func bitIf[T ~uint64](set bool, bit T) T {
	if set {
		return bit
	}
	return 0
}
