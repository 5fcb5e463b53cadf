package live

import (
	"os"
	"runtime"

	"github.com/perfrep/perfrep/unwind"
)

// A position is where a function is, at the return of a call.
type position struct{ pc, sp, fp uint64 }

// belowSP is how much of a frame lies below its stack pointer: on arm64, Go
// saves the frame pointer there.
const belowSP = 8

// Callers is [Process.Unwind] for the calling goroutine, beginning with the
// function that calls it. It goes by CFI, or by Go's own tables in a program that
// was linked without DWARF. The End is [unwind.Unsupported] unless p is this
// process, on amd64 or arm64.
//
//go:noinline
func (p *Process) Callers(dst []Frame) ([]Frame, unwind.End) {
	arch, supported := unwind.ArchOf(runtime.GOARCH)
	if !supported || p.space.pid != os.Getpid() {
		return dst, unwind.Unsupported
	}
	w := p.beginWalk()
	defer p.endWalk(w)

	// The runtime may move a stack at any call, so the walk is over a copy.
	var at position
	stack := w.stack.Data[:cap(w.stack.Data)]
	size := capture(&at, stack)
	for size > len(stack) {
		stack = make([]byte, 2*size)
		size = capture(&at, stack)
	}
	w.stack = unwind.Snapshot{Base: unwind.Address(at.sp - belowSP), Data: stack[:size]}

	limit := p.options.MaxFrames
	if limit > 0 {
		limit++ // for this function's frame
	}
	regs := at.registers(arch)
	var end unwind.End
	w.frames, end = w.walker.Walk(w.frames[:0], &regs, &w.stack, w, limit)
	return p.appendFrames(dst, w, w.frames[1:]), end
}

func (at position) registers(arch unwind.Arch) unwind.Registers {
	pc, sp, fp := 16, 7, 6 // DWARF's numbers
	if arch == unwind.ARM64 {
		pc, sp, fp = 32, 31, 29
	}
	regs := unwind.NewRegisters(arch)
	regs.Set(pc, at.pc)
	regs.Set(sp, at.sp)
	regs.Set(fp, at.fp)
	return regs
}
