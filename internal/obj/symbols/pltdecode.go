package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math/bits"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// A stubFormat describes the PLT stubs of one machine.
type stubFormat struct {
	// decode returns the GOT slot that a stub at the start of code jumps
	// through, and the length of what it recognised: 0 if that is no stub.
	decode  func(code []byte, pc addr.ELF) (slot addr.ELF, length int)
	align   int
	maxSize uint64
}

func stubFormatOf(f *elffile.File) (stubFormat, bool) {
	switch f.Machine {
	case elf.EM_X86_64:
		return stubFormat{decodeAMD64, 8, 16}, true
	case elf.EM_386:
		return stubFormat{decoder386(f), 8, 16}, true
	case elf.EM_AARCH64:
		return stubFormat{decodeARM64, 4, 24}, true
	case elf.EM_ARM:
		return stubFormat{decodeARM, 4, 20}, true
	case elf.EM_RISCV:
		return stubFormat{decodeRISCV, 16, 16}, true
	default:
		return stubFormat{}, false
	}
}

// pltSizes returns the sizes of the header and of one stub, for a machine
// without a stubFormat.
func pltSizes(machine elf.Machine, entrySize uint64) (header, size uint64) {
	switch machine {
	case elf.EM_LOONGARCH, elf.EM_MIPS:
		return 32, 16
	case elf.EM_S390:
		return 32, 32
	case elf.EM_SPARC:
		return 48, 12
	case elf.EM_SPARCV9:
		return 128, 32
	default:
		return entrySize, entrySize
	}
}

// The ModR/M bytes of x86's indirect jump.
const (
	jumpDirect = 0x25 // *disp(%rip), or *disp in 32-bit code
	jumpEBX    = 0xa3 // *disp(%ebx)
)

// x86Jump decodes "[endbr] [mov $index, %r11d] [bnd] jmp *operand". The move is mold's.
func x86Jump(code []byte) (mode byte, displacement int32, length int) {
	rest := code
	if len(rest) >= 4 && bytes.HasPrefix(rest, []byte{0xf3, 0x0f, 0x1e}) {
		rest = rest[4:]
	}
	if len(rest) >= 6 && bytes.HasPrefix(rest, []byte{0x41, 0xbb}) {
		rest = rest[6:]
	}
	rest = bytes.TrimPrefix(rest, []byte{0xf2})
	if len(rest) < 6 || rest[0] != 0xff {
		return 0, 0, 0
	}
	return rest[1], int32(binary.LittleEndian.Uint32(rest[2:])), len(code) - len(rest) + 6
}

func decodeAMD64(code []byte, pc addr.ELF) (addr.ELF, int) {
	mode, displacement, length := x86Jump(code)
	if mode != jumpDirect {
		return 0, 0
	}
	return pc + addr.ELF(length) + addr.ELF(displacement), length
}

// decoder386 needs the file, since position-independent stubs expect the
// address of its GOT in %ebx.
func decoder386(f *elffile.File) func([]byte, addr.ELF) (addr.ELF, int) {
	got := f.Section(".got.plt")
	if got == nil {
		got = f.Section(".got")
	}
	return func(code []byte, _ addr.ELF) (addr.ELF, int) {
		switch mode, displacement, length := x86Jump(code); {
		case mode == jumpDirect:
			return addr.ELF(uint32(displacement)), length
		case mode == jumpEBX && got != nil:
			return got.Addr + addr.ELF(displacement), length
		default:
			return 0, 0
		}
	}
}

// instruction returns the 32-bit instruction at a position in code, or 0.
func instruction(code []byte, at int) uint32 {
	if at+4 > len(code) {
		return 0
	}
	return binary.LittleEndian.Uint32(code[at:])
}

// decodeARM64 decodes "[bti c] adrp x16, page; ldr x17, [x16, #offset]".
func decodeARM64(code []byte, pc addr.ELF) (addr.ELF, int) {
	const btiC = 0xd503245f
	at := 0
	if instruction(code, 0) == btiC {
		at = 4
	}
	adrp, ldr := instruction(code, at), instruction(code, at+4)
	if adrp&0x9f00001f != 0x90000010 || ldr&0xffc003ff != 0xf9400211 {
		return 0, 0
	}
	pages := int32(adrp>>5<<13)>>11 | int32(adrp>>29&3)
	page := (pc+addr.ELF(at))&^0xfff + addr.ELF(pages)<<12
	return page + addr.ELF(ldr>>10&0xfff)*8, at + 16
}

// decodeARM decodes "[bx pc; nop] add ip, pc, #a; add ip, ip, #b ...;
// ldr pc, [ip, #c]!". The first pair is the way in from Thumb code.
func decodeARM(code []byte, pc addr.ELF) (addr.ELF, int) {
	const (
		thumbBX   = 0x4778
		addFromPC = 0xe28fc000
		addFromIP = 0xe28cc000
		loadPC    = 0xe5bcf000
		operand   = 0xfff
	)
	at := 0
	if instruction(code, 0)&0xffff == thumbBX {
		at = 4
	}
	slot := uint32(pc) + uint32(at) + 8 // pc reads two instructions ahead
	for add := uint32(addFromPC); instruction(code, at)&^operand == add && at < 16; add = addFromIP {
		i := instruction(code, at)
		slot += bits.RotateLeft32(i&0xff, -2*int(i>>8&0xf))
		at += 4
		if load := instruction(code, at); load&^operand == loadPC {
			return addr.ELF(slot + load&operand), at + 4
		}
	}
	return 0, 0
}

// decodeRISCV decodes "auipc t3, high; ld t3, low(t3)", or lw for ld.
func decodeRISCV(code []byte, pc addr.ELF) (addr.ELF, int) {
	auipc, load := instruction(code, 0), instruction(code, 4)
	if auipc&0xfff != 0xe17 || load&0xfefff != 0xe2e03 {
		return 0, 0
	}
	return pc + addr.ELF(int32(auipc&^0xfff)) + addr.ELF(int32(load)>>20), 16
}
