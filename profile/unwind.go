package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// An unwinder is a stackResolver's state for walking stack dumps.
type unwinder struct {
	walker    unwind.Walker
	registers unwind.Registers
	memory    unwind.Snapshot
	code      taskCode
	frames    []unwind.Frame
	addresses []perfdata.Address
}

// taskCode is a task's mappings, as the walker asks for them.
type taskCode struct {
	resolver *resolver
	task     *task
}

func (c *taskCode) Find(pc unwind.Address) unwind.Region {
	mapping := c.resolver.mappingOf(c.task, perfdata.ModeUser, pc)
	mapped := c.resolver.fileOf(mapping.region)
	if mapped.file == nil || mapped.file.Kind == dso.Anon {
		return unwind.Region{}
	}
	region := unwind.Region{Offset: mapping.fileOffset(pc), Executable: true}
	region.Table = mapped.rules()
	region.MissingFile = region.Table == nil && mapped.file.Kind != dso.JIT
	return region
}

// pushUnwound adds the frames of a sample's stack dump, and reports whether it could.
func (sr *stackResolver) pushUnwound(s *perfdata.Sample, task *task, event *stackFormat) bool {
	u := &sr.unwinder
	if !event.knownArch || s.User32 {
		sr.unwinds[unwind.Unsupported]++
		return false
	}
	if sr.depth >= sr.limit {
		return true
	}
	u.registers = unwind.PerfRegisters(event.arch, event.registers, s.UserRegs)
	u.memory, u.code = unwind.Snapshot{Base: u.registers.SP(), Data: s.UserStack}, taskCode{sr.resolver, task}
	var end unwind.End
	u.frames, end = u.walker.Walk(u.frames[:0], &u.registers, &u.memory, &u.code, sr.limit-sr.depth)
	if end == unwind.Unreadable && len(s.UserStack) < event.dumpSize {
		end = unwind.OutOfReach // the kernel stopped at a page that wasn't in memory, and would again
	}
	sr.unwinds[end]++
	u.addresses = u.addresses[:0]
	for _, frame := range u.frames {
		if frame.Return {
			frame.PC--
		}
		u.addresses = append(u.addresses, frame.PC)
	}
	if len(u.addresses) > 0 {
		sr.push(task, perfdata.ModeUser, u.addresses[0], exact)
		sr.pushAll(task, perfdata.ModeUser, u.addresses[1:])
	}
	return true
}

// pushWithLink adds an arm64 frame-pointer chain, which misses the caller of a
// function that keeps its return address in the link register.
func (sr *stackResolver) pushWithLink(task *task, chain []perfdata.Address, link perfdata.Address) {
	sr.push(task, perfdata.ModeUser, chain[0], exact)
	sr.unwinder.code = taskCode{sr.resolver, task}
	at := sr.unwinder.code.Find(chain[0])
	if at.Table != nil && at.Table.ReturnInLinkRegister(at.Offset) {
		const addressBits = 1<<48 - 1 // above them may be a signature
		sr.push(task, perfdata.ModeUser, link&addressBits, returnAddress)
	}
	sr.pushCallers(task, chain[1:])
}
