package record

import (
	"runtime"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// attr returns what to ask of the kernel for an event that follows the earlier ones of its group.
func (r *Recorder) attr(event Event, earlier []perf.Attr) perf.Attr {
	o := &r.options
	dwarf, leads := o.CallGraph.StackSize > 0, len(earlier) == 0
	attr := perf.Attr{
		Label: event.name, Type: perf.EventType(event.kind), Config: event.config, ClockID: o.Clock.id,
		SampleFormat: perf.SampleFormat{
			Identifier: len(o.Events) > 1, IP: true, Tid: true, Time: true, CPU: o.SampleCPU, Raw: event.kind == tracepoint,
			Callchain: o.CallGraph.Enabled, UserRegisters: dwarf, UserStack: dwarf,
		},
		CountFormat: perf.CountFormat{Running: true},
		Options: perf.Options{
			Disabled: leads, // the others count whenever their leader does
			Inherit:  !o.NoInherit, SampleIDAll: true, UseClockID: o.Clock.chosen, ExcludeUserCallchain: dwarf,
			ExcludeUser: event.excludes("u", "ukh"), ExcludeKernel: event.excludes("k", "ukh"), ExcludeHypervisor: event.excludes("h", "ukh"),
			ExcludeHost: event.excludes("H", "GH"), ExcludeGuest: event.excludes("G", "GHpP"), // some processors are precise only in the host
			ExcludeIdle: event.has("I"), Pinned: leads && event.has("D"), Exclusive: leads && event.has("e"),
			PreciseIP: perf.Skid(event.precision()),
		},
	}
	attr.Options.ContextSwitch = o.OffCPU && leads && len(r.groups) == 0
	if event.has("P") {
		attr.Options.PreciseIP = maxPrecision
	}
	// Recent kernels refuse an ordinary user's call chains unless they leave the kernel out in so many words.
	attr.Options.ExcludeKernelCallchain = o.CallGraph.Enabled && attr.Options.ExcludeKernel
	if dwarf {
		attr.SampleRegistersUser, attr.SampleStackUser = unwindRegisters(), o.CallGraph.StackSize
	}
	r.setRate(&attr)
	switch {
	case !leads && earlier[0].SampleFormat.Count:
		// Only the leader samples. perf reads its samples as each member's, so all describe them alike.
		attr.SampleFormat, attr.CountFormat = earlier[0].SampleFormat, earlier[0].CountFormat
		attr.SetSamplePeriod(0)
	case event.has("S"):
		attr.SampleFormat.Count, attr.CountFormat.ID, attr.CountFormat.Group = true, true, event.group != nil && leads
	}
	return attr
}

func (r *Recorder) setRate(attr *perf.Attr) {
	switch o := &r.options; {
	case o.OffCPU && (counter{uint32(attr.Type), attr.Config}) == contextSwitches:
		attr.SetSamplePeriod(1)
	case attr.Type == tracepoint && (o.Period == 1 || o.Period == 0 && !o.FrequencyGiven):
		attr.SetSamplePeriod(1)
		attr.SampleFormat.Period = true // a hit may count for more than one, as those of sched_stat_runtime do
	case o.Period > 0:
		attr.SetSamplePeriod(o.Period) // with a field for the period, software events would ignore this
	default:
		attr.SetSampleFreq(o.Frequency)
		attr.SampleFormat.Period = true
	}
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
	const preciseShift = 15
	format, read, o := a.SampleFormat, a.CountFormat, a.Options
	kernelBits := uint64(o.PreciseIP)<<preciseShift | bitIf[uint64](o.Pinned, unix.PerfBitPinned) |
		bitIf[uint64](o.Exclusive, unix.PerfBitExclusive) | bitIf[uint64](o.ExcludeIdle, unix.PerfBitExcludeIdle) |
		bitIf[uint64](o.ExcludeKernelCallchain, unix.PerfBitExcludeCallchainKernel)
	return &perfdata.Event{
		Name: a.Label, Type: uint32(a.Type), Config: a.Config, Period: a.Sample, ClockID: a.ClockID,
		UserRegs: a.SampleRegistersUser, UserStack: a.SampleStackUser,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleTime |
			bitIf(format.Identifier, perfdata.SampleIdentifier) | bitIf(format.Period, perfdata.SamplePeriod) |
			bitIf(format.Callchain, perfdata.SampleCallchain) | bitIf(format.CPU, perfdata.SampleCPU) |
			bitIf(format.Raw, perfdata.SampleRaw) | bitIf(format.Count, perfdata.SampleRead) |
			bitIf(format.UserStack, perfdata.SampleUserRegs|perfdata.SampleUserStack),
		ReadFields: bitIf(read.Running, perfdata.ReadTimeRunning) | bitIf(read.ID, perfdata.ReadID) | bitIf(read.Group, perfdata.ReadGroup),
		Flags: perfdata.EventFlag(kernelBits) | perfdata.FlagSampleIDAll | bitIf(o.Inherit, perfdata.FlagInherit) |
			bitIf(o.Freq, perfdata.FlagFreq) | bitIf(o.ContextSwitch, perfdata.FlagContextSwitch) | bitIf(o.UseClockID, perfdata.FlagUseClockID) |
			bitIf(o.ExcludeUser, perfdata.FlagExcludeUser) | bitIf(o.ExcludeKernel, perfdata.FlagExcludeKernel) |
			bitIf(o.ExcludeHost, perfdata.FlagExcludeHost) | bitIf(o.ExcludeGuest, perfdata.FlagExcludeGuest) |
			bitIf(o.ExcludeHypervisor, perfdata.FlagExcludeHV) | bitIf(o.ExcludeUserCallchain, perfdata.FlagExcludeUserChain),
	}
}

func bitIf[T ~uint64](set bool, bit T) T {
	if set {
		return bit
	}
	return 0
}
