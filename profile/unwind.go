package profile

import (
	"math/bits"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// eventTraits says where an event's samples keep their user stack.
type eventTraits struct {
	dumpsStack       bool // perf record --call-graph dwarf
	branchesAreCalls bool // perf record --call-graph lbr
	hasLinkRegister  bool // perf record -g on arm64
	linkSlot         int  // in the sample's registers

	arch      unwind.Arch
	knownArch bool
	registers uint64
}

func traitsOf(h *perfdata.Header) []eventTraits {
	const (
		dump            = perfdata.SampleUserRegs | perfdata.SampleUserStack
		branchCallStack = 1 << 11
		linkRegister    = 1 << 30
	)
	arch, known := unwind.ArchOf(h.Arch)
	arm64, _ := unwind.ArchOf("aarch64")
	traits := make([]eventTraits, len(h.Events))
	for i, e := range h.Events {
		traits[i] = eventTraits{
			dumpsStack:       e.SampleFields&dump == dump,
			branchesAreCalls: e.SampleFields&perfdata.SampleBranchStack != 0 && e.BranchFields&branchCallStack != 0,
			hasLinkRegister:  known && arch == arm64 && e.SampleFields&perfdata.SampleUserRegs != 0 && e.UserRegs&linkRegister != 0,
			linkSlot:         bits.OnesCount64(e.UserRegs & (linkRegister - 1)),
			arch:             arch, knownArch: known, registers: e.UserRegs,
		}
	}
	return traits
}

// An unwinder is a tracer's state for walking stack dumps.
type unwinder struct {
	walker    unwind.Walker
	registers unwind.Registers
	memory    unwind.Snapshot
	code      taskCode
	frames    []unwind.Frame
	addresses []perfdata.Address
	ends      map[unwind.End]uint64
}

// taskCode is a task's mappings, as the walker asks for them.
type taskCode struct {
	worker *worker
	task   *task
}

func (c *taskCode) Find(pc unwind.Address) unwind.Region {
	win := c.worker.windowOf(c.task, perfdata.ModeUser, pc)
	source := c.worker.byID[win.region.sourceID()]
	if source.file == nil || source.file.Kind == dso.Anon {
		return unwind.Region{}
	}
	region := unwind.Region{Offset: win.offset + dso.Offset(pc-win.start), Executable: true}
	region.Table = source.rules()
	region.MissingFile = region.Table == nil && source.file.Kind != dso.JIT
	return region
}

// pushUnwound adds the frames of a sample's stack dump, and reports whether it could.
func (t *tracer) pushUnwound(s *perfdata.Sample, task *task, event *eventTraits) bool {
	u := &t.unwinder
	if !event.knownArch || s.User32 {
		u.ends[unwind.Unsupported]++
		return false
	}
	if t.depth >= t.limit {
		return true
	}
	u.registers = unwind.PerfRegisters(event.arch, event.registers, s.UserRegs)
	u.memory, u.code = unwind.Snapshot{Base: u.registers.SP(), Data: s.UserStack}, taskCode{t.worker, task}
	var end unwind.End
	u.frames, end = u.walker.Walk(u.frames[:0], &u.registers, &u.memory, &u.code, t.limit-t.depth)
	u.ends[end]++
	u.addresses = u.addresses[:0]
	for _, frame := range u.frames {
		if frame.Return {
			frame.PC--
		}
		u.addresses = append(u.addresses, frame.PC)
	}
	if len(u.addresses) > 0 {
		t.push(task, perfdata.ModeUser, u.addresses[0], exact)
		t.pushAll(task, perfdata.ModeUser, u.addresses[1:])
	}
	return true
}

// pushWithLink adds an arm64 frame-pointer chain, which misses the caller of a
// function that keeps its return address in the link register.
func (t *tracer) pushWithLink(task *task, chain []perfdata.Address, link perfdata.Address) {
	t.push(task, perfdata.ModeUser, chain[0], exact)
	t.unwinder.code = taskCode{t.worker, task}
	at := t.unwinder.code.Find(chain[0])
	if at.Table != nil && at.Table.ReturnInLinkRegister(at.Offset) {
		const addressBits = 1<<48 - 1 // above them may be a signature
		t.push(task, perfdata.ModeUser, link&addressBits, returned)
	}
	t.pushCallers(task, chain[1:])
}
