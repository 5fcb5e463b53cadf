// Package unwind walks the stacks of x86-64 and arm64 Linux threads, on any host.
//
// A [Walker] starts from a thread's [Registers], and reads its [Memory], which
// may be a sample's dump or a live process. It follows the call frame
// information (CFI) in the [Table] of each mapped file or jitdump file, and the
// frame sizes in Go's own tables. Where there are neither it recognizes signal
// trampolines, PLT stubs, prologues and epilogues, and otherwise follows frame
// pointers, for as long as they lead to calls.
package unwind

import (
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Frame is one function's activation.
type Frame struct {
	PC Address

	// Return tells that PC follows a call, so that PC-1 is the address to look up.
	// It is false for the first frame, for a signal trampoline, for the frame that
	// the signal interrupted, and for the function that a coroutine returns to.
	Return bool
}

// maxFrames ends a walk whose rules make up frames without reading memory.
const maxFrames = 1 << 20

// A Walker walks stacks. It caches the rules that it meets by file, so one
// Walker serves any number of processes. The zero value is ready to use. It is
// not safe for concurrent use.
type Walker struct {
	cache   cache
	machine cfi.Machine
	cursor  cursor
}

// Walk appends a thread's frames to dst, innermost first, and tells why there
// are no more. It appends at most limit frames, if that is positive. A walk that
// fails keeps the frames that it has found. It allocates only for rules that it
// meets for the first time, and to grow dst.
func (w *Walker) Walk(dst []Frame, regs *Registers, mem Memory, code Code, limit int) ([]Frame, End) {
	isa := regs.arch.isa()
	if isa == nil {
		return dst, Unsupported
	}
	if regs.known>>isa.pc&1 == 0 {
		return dst, BadFrame
	}
	if limit <= 0 {
		limit = maxFrames
	}
	if w.cache.entries == nil {
		w.cache.makeRoom()
	}
	w.cursor.start(isa, regs, mem)
	var end End
	first := w.cursor.frame
	if mmap.Guard(func() error { dst, end = w.walk(dst, code, limit); return nil }) != nil {
		dst, end = append(dst, first), BadFrame // a file changed under a rule that was in use
	}
	w.cursor.mem, w.cursor.snapshot = nil, Snapshot{}
	return dst, end
}

func (w *Walker) walk(dst []Frame, code Code, limit int) ([]Frame, End) {
	c := &w.cursor
	region := code.Find(c.frame.PC)
	for {
		if region.Table != nil && region.Table.isa != c.isa {
			return append(dst, c.frame), Unsupported // such as a 32-bit process
		}
		r := w.rule(region)
		if r.isSignal() || r.method == coroutineEnd {
			c.frame.Return = false
		}
		dst = append(dst, c.frame)
		if c.doubt = BadFrame; r.guessed {
			c.doubt = region.withoutRules()
		}
		if !c.step(r) {
			return dst, c.end
		}
		region = c.locate(code)
		if c.frame.Return && (!region.Executable || r.guessed && !c.isPlausibleReturn(region)) {
			return dst, c.doubt
		}
		if limit--; limit == 0 {
			return dst, Limit
		}
	}
}

func (r Region) withoutRules() End {
	switch {
	case r.MissingFile:
		return MissingFile
	case r.Executable:
		return NoRules
	}
	return BadFrame
}

func (r *rule) isSignal() bool {
	return r.method == bySignalContext || r.method == byRow && r.full.fde.CIE.Signal
}

var (
	framePointerRule = rule{method: byFramePointer, guessed: true}
	signalRule       = rule{method: bySignalContext}
)

// rule returns the rule for the cursor's frame, which is valid until the next call.
func (w *Walker) rule(region Region) *rule {
	c := &w.cursor
	if region.Table == nil {
		return c.ruleWithoutTable(region)
	}
	k := keyOf(region, c.frame.Return)
	if e := w.cache.probe(k); e.table != nil {
		return &e.rule
	}
	found := mmap.OrElse(rule{method: damaged}, func() rule { return region.Table.rule(&w.machine, region.Offset, c.frame.Return) })
	return w.cache.add(k, found)
}

func (c *cursor) ruleWithoutTable(region Region) *rule {
	if !region.Executable && c.signaled {
		return &c.isa.atEntry // the signal came from a call through a bad pointer
	}
	isTrampoline := func(back int) bool {
		return c.isa.inTrampoline(c.read(uint64(c.frame.PC)-uint64(back), len(c.buffer)), back)
	}
	if isTrampoline(0) || !c.frame.Return && isTrampoline(len(c.isa.trampolines[0].load)) {
		return &signalRule
	}
	return &framePointerRule
}

// locate finds the code of a frame that was just reached. It strips a return
// address of its signature, whose size depends on how the kernel was built.
func (c *cursor) locate(code Code) (region Region) {
	if !c.frame.Return {
		return code.Find(c.frame.PC)
	}
	if len(c.isa.addressBits) == 0 {
		return findCall(code, c.frame.PC)
	}
	signed := c.frame.PC
	for _, width := range c.isa.addressBits {
		c.frame.PC = signed & (1<<width - 1)
		if region = findCall(code, c.frame.PC); region.Executable {
			break
		}
	}
	c.value[c.isa.pc] = uint64(c.frame.PC)
	return region
}

// findCall finds the code before a return address. There is none before a signal
// trampoline that has a page to itself, as under qemu.
func findCall(code Code, pc Address) Region {
	if pc%pageSize == 0 {
		if region := code.Find(pc); region.Executable && region.Table == nil {
			return region
		}
	}
	return code.Find(pc - 1)
}

// isPlausibleReturn checks a return address that wasn't found by CFI.
func (c *cursor) isPlausibleReturn(region Region) bool {
	return region.Table == nil || region.Table.isa == c.isa && region.Table.canBeReturnedTo(region.Offset)
}
