package unwind

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// Function returns the extent of the function that holds off, as the binary's own
// CFI has it. That needs no symbols, and works for any architecture.
func (t *Table) Function(off Offset) (start, end Offset, ok bool) {
	if t.jit != nil {
		code, ok := t.jitFunction(off)
		return code.Start, code.End, ok
	}
	pc, ok := t.file.Loads.Address(off)
	ok = ok && mmap.OrElse(false, func() bool {
		fde, found := t.frames.FindInBinary(pc)
		start, end = off-Offset(pc-fde.Start), off+Offset(fde.End-pc)
		return found
	})
	if !ok {
		return 0, 0, false
	}
	return start, end, true
}

// EndsInCall reports whether a function ends just before off, with a call. A
// return address there belongs to that function, not to the one that follows.
func (t *Table) EndsInCall(off Offset) bool {
	const longest = 6
	if off < longest || off > Offset(len(t.image)) {
		return false
	}
	if _, end, _ := t.Function(off - 1); end != off {
		return false
	}
	b := mmap.OrElse([longest]byte{}, func() [longest]byte { return [longest]byte(t.image[off-longest:]) })
	switch t.machine() {
	case elf.EM_X86_64, elf.EM_386: // call rel32; call *disp32(%rip); call *%reg
		return b[1] == 0xe8 || b[0] == 0xff && b[1] == 0x15 || b[4] == 0xff && b[5]&^7 == 0xd0
	case elf.EM_AARCH64:
		return arm64AfterCall(b[:])
	}
	return false
}

func (t *Table) machine() elf.Machine {
	if t.jit != nil {
		return t.isa.machine
	}
	return t.file.Machine
}
