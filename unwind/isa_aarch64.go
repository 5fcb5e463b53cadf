package unwind

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
)

// DWARF's numbers for arm64, which perf and the signal context share.
const (
	arm64FP = 29
	arm64LR = 30
	arm64SP = 31
	arm64PC = 32
	arm64VG = 46
)

var arm64Registers = []uint8{
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
	arm64FP, arm64LR, arm64SP, arm64PC,
}

var arm64 = isa{
	machine: elf.EM_AARCH64,
	pc:      arm64PC, sp: arm64SP, fp: arm64FP, ra: arm64LR,
	fromPerf:      slices.Concat(arm64Registers, slices.Repeat([]uint8{untracked}, arm64VG-arm64PC-1), []uint8{cfi.VG}),
	atEntry:       rule{method: byOffsets, guessed: true, base: arm64SP},
	entrySize:     80,
	recordBelowSP: 8,                                                      // where Go keeps it
	trampolines:   []trampoline{{"\x68\x11\x80\xd2", "\x01\x00\x00\xd4"}}, // mov x8,#139; svc #0
	signalOffset:  128 + 176 + 8,                                          // siginfo, ucontext up to uc_mcontext, fault_address
	signalContext: arm64Registers,
	addressBits:   []uint8{48, 52, 47, 42, 39},
	stub:          arm64Stub, infer: arm64Infer, afterCall: arm64AfterCall,
}

// An instruction is one of arm64's. The zero instruction is undefined.
type instruction uint32

func instructionAt(text []byte, at int) instruction {
	if at < 0 || at > len(text)-4 {
		return 0
	}
	return instruction(binary.LittleEndian.Uint32(text[at:]))
}

// signed returns a field of the instruction.
func (i instruction) signed(low, width int) int {
	return int(int32(i) << (32 - low - width) >> (32 - width))
}

func (i instruction) isCall() bool {
	return i&0xfc000000 == 0x94000000 || i&0xfefff000 == 0xd63f0000 // bl; blr, also authenticating
}
func (i instruction) isReturn() bool       { return i == 0xd65f03c0 || i&0xfffffbff == 0xd65f0bff }
func (i instruction) isJump() bool         { return i&0xfc000000 == 0x14000000 }
func (i instruction) isIndirectJump() bool { return i&0xfffffc1f == 0xd61f0000 }
func (i instruction) isHint() bool         { return i&0xfffff01f == 0xd503201f } // nop, bti, paciasp, ...
func (i instruction) pushesRecord() bool   { return i&0xffc07fff == 0xa9807bfd } // stp x29,x30,[sp,#n]!
func (i instruction) movesRecord() bool    { return i&0xfe007fff == 0xa8007bfd } // any stp or ldp of x29,x30 at sp
func (i instruction) setsFP() bool         { return i&0xffc003ff == 0x910003fd } // add x29,sp,#n

func (i instruction) isConditional() bool {
	return i&0xff000010 == 0x54000000 || i&0x7c000000 == 0x34000000 // b.cond; cbz, tbz
}

// preservesFrame reports whether the instruction goes on to the next, and leaves
// x29, x30 and sp alone.
func (i instruction) preservesFrame() bool {
	low := i&31 < arm64FP
	switch {
	case i.isHint(), i.isConditional():
		return true
	case i&0x1c000000 == 0x10000000, i&0x0e000000 == 0x0a000000: // arithmetic
		return low || i&0x3f00001f == 0x3100001f || i&0x3f00001f == 0x2b00001f // or a comparison
	case i&0x3b000000 == 0x39000000: // a load or store at an offset
		return low || i&0x00c00000 == 0
	}
	return false
}

// arm64Stub knows that the first stub, which binds lazily, pushes x16 and x30.
func arm64Stub(plt []byte, at int) rule {
	const firstStubSize, push = 32, 0xa9bf7bf0
	r := rule{method: byOffsets, base: arm64SP}
	if at < firstStubSize && (at > 0 && instructionAt(plt, 0) == push || at > 4 && instructionAt(plt, 4) == push) {
		r.offset = 16
	}
	return r
}

// isLazyBinder recognizes glibc's _dl_runtime_resolve, whose CFI leaves out the
// 16 bytes that the PLT has pushed, and so has x30 saved above the CFA.
func isLazyBinder(m *cfi.Machine, fde *cfi.FDE) bool {
	return m.Run(fde, fde.Start+4) && m.Registers[arm64LR] == cfi.Rule{Kind: cfi.AtOffset, Offset: 8}
}

func lazyBinderRule(m *cfi.Machine, fde *cfi.FDE, pc addr.ELF) rule {
	if !m.Run(fde, pc) || m.CFA.Kind != cfi.InRegister {
		return rule{method: damaged}
	}
	r := rule{method: byOffsets, base: m.CFA.Register, offset: int32(m.CFA.Offset + 16)}
	if r.offset > 0 {
		r.save(arm64LR, -8)
	}
	return r
}

func arm64AfterCall(before []byte) bool { return instructionAt(before, len(before)-4).isCall() }

// arm64Infer is like amd64Infer. A function that has made a call has a frame record.
func arm64Infer(text []byte, at int, returned bool) rule {
	if returned {
		return rule{}
	}
	if before := instructionAt(text, at-4); before.pushesRecord() {
		return rule{method: byOffsets, base: arm64SP, offset: int32(-8 * before.signed(15, 7))}
	}
	depth := 0
	for range maxInferred {
		switch i := instructionAt(text, at); {
		case i.isReturn(), i.pushesRecord(), i.isIndirectJump() && i>>5&30 == 16: // a tail call uses x16 or x17
			return rule{method: byOffsets, base: arm64SP, offset: int32(depth)}
		case i&0xffc003ff == 0x910003ff: // add sp,sp,#n
			at, depth = at+4, depth+int(i>>10&0xfff)
		case i&0xffc003ff == 0xd10003ff: // sub sp,sp,#n
			at, depth = at+4, depth-int(i>>10&0xfff)
		case i.isJump():
			at += 4 * i.signed(0, 26)
		case i.preservesFrame():
			at += 4
		default:
			return rule{}
		}
	}
	return rule{}
}

// outsideFrameRecord reports whether an instruction lies where CFI says that x30
// is saved, but x29 isn't set yet or has been restored.
func (t *Table) outsideFrameRecord(off Offset) bool {
	for back := 1; back <= maxInferred; back++ {
		switch i := instructionAt(t.image, int(off)-4*back); {
		case i.movesRecord():
			return true
		case i.setsFP(), i.isCall(), i.isReturn(), i.isJump():
			return false
		}
	}
	return false
}
