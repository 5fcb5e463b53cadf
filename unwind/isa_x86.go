package unwind

import (
	"debug/elf"
	"encoding/binary"
)

// DWARF's numbers for x86-64. Those of r8 to r15 are 8 to 15.
const (
	amd64AX = iota
	amd64DX
	amd64CX
	amd64BX
	amd64SI
	amd64DI
	amd64BP
	amd64SP
	amd64PC = 16
)

var amd64 = isa{
	machine: elf.EM_X86_64,
	pc:      amd64PC, sp: amd64SP, fp: amd64BP, ra: amd64PC,
	fromPerf: []uint8{
		amd64AX, amd64BX, amd64CX, amd64DX, amd64SI, amd64DI, amd64BP, amd64SP, amd64PC,
		untracked, untracked, untracked, untracked, untracked, untracked, untracked, // flags and segments
		8, 9, 10, 11, 12, 13, 14, 15,
	},
	atEntry:   rule{method: byOffsets, guessed: true, base: amd64SP, offset: 8, saved: 1 << amd64PC, slots: [maxSlots]int16{-8}},
	entrySize: 72,
	trampolines: []trampoline{
		{"\x48\xc7\xc0\x0f\x00\x00\x00", "\x0f\x05"}, // mov $15,%rax; syscall
		{"\xb8\x0f\x00\x00\x00", "\x0f\x05"},         // mov $15,%eax; syscall
	},
	signalOffset: 40, // of uc_mcontext
	signalContext: []uint8{
		8, 9, 10, 11, 12, 13, 14, 15, amd64DI, amd64SI, amd64BP, amd64BX, amd64DX, amd64AX, amd64CX, amd64SP, amd64PC,
	},
	stub: amd64Stub, infer: amd64Infer, afterCall: amd64AfterCall,
}

// amd64Rule is the rule where the return address is depth bytes up the stack, and
// the caller's frame pointer savedFP bytes up, or still in place if that is negative.
func amd64Rule(depth, savedFP int) rule {
	r := rule{method: byOffsets, base: amd64SP, offset: int32(depth + 8)}
	if depth < 0 || savedFP >= 0 && !r.save(amd64BP, int64(savedFP-depth-8)) {
		return rule{}
	}
	r.save(amd64PC, -8)
	return r
}

// amd64Stub counts what lazy binding has pushed: a stub pushes its number and
// jumps to the first one, which pushes the library's.
func amd64Stub(plt []byte, at int) rule {
	const stubSize, pushGOT, pushNumber = 16, "\xff\x35", "\x68"
	switch first := at < stubSize && hasCode(plt, 0, pushGOT); {
	case first && at > 0:
		return amd64Rule(16, -1)
	case first, hasCode(plt, at-5, pushNumber) && (at%stubSize == 9 || at%stubSize == 11):
		return amd64Rule(8, -1)
	}
	return amd64Rule(0, -1)
}

func amd64AfterCall(before []byte) bool {
	n := len(before)
	if n >= 5 && before[n-5] == 0xe8 {
		return true
	}
	for size := 2; size <= min(n, 7); size++ {
		if call := before[n-size:]; call[0] == 0xff && call[1]>>3&7 == 2 && 1+operandSize(call[1:]) == size {
			return true
		}
	}
	return false
}

// operandSize returns the size of a ModRM byte with its index and displacement.
func operandSize(b []byte) int {
	mod, base, size := b[0]>>6, b[0]&7, 1
	if mod != 3 && base == 4 {
		if size++; len(b) > 1 {
			base = b[1] & 7
		}
	}
	switch {
	case mod == 1:
		size++
	case mod == 2, mod == 0 && base == 5:
		size += 4
	}
	return size
}

// maxInferred is the number of instructions that are read to find a rule.
const maxInferred = 64

// amd64Infer follows the code to a return or to a prologue, counting what it does
// to the stack. That covers _init and the other stubs that the C runtime links in
// without CFI, and the places where a function's frame pointer isn't yet or is no
// longer its own. It gives up on any instruction that it doesn't know.
func amd64Infer(text []byte, at int, returned bool) rule {
	const endbr, pushFP, setFP = "\xf3\x0f\x1e\xfa", "\x55", "\x48\x89\xe5"
	depth, savedFP := 0, -1
	for range maxInferred {
		if at < 0 || at > len(text) {
			break
		}
		var code [16]byte
		copy(code[:], text[at:])
		size := 1
		switch op := code[0]; {
		case op == 0xc3, op == 0xf3 && code[1] == 0xc3: // ret
			return amd64Rule(depth, savedFP)
		case hasCode(code[:], 0, pushFP+setFP) && !returned:
			return amd64Rule(depth, savedFP)
		case hasCode(code[:], 0, setFP) && !returned && hasCode(text, at-1, pushFP):
			return amd64Rule(depth+8, depth)
		case hasCode(code[:], 0, endbr) && !returned:
			size = len(endbr)
		case op == 0x5d: // pop %rbp
			savedFP, depth = depth, depth+8
		case op == 0x5b: // pop %rbx
			depth += 8
		case op == 0x41 && code[1]&0xf8 == 0x58: // pop %r8 and up
			size, depth = 2, depth+8
		case hasCode(code[:], 0, "\x48\x83\xc4"): // add $n,%rsp
			size, depth = 4, depth+int(int8(code[3]))
		case hasCode(code[:], 0, "\x48\x83\xec") && !returned: // sub $n,%rsp
			size, depth = 4, depth-int(int8(code[3]))
		case op == 0xeb: // jmp
			size = 2 + int(int8(code[1]))
		case op == 0xe9:
			size = 5 + int(int32(binary.LittleEndian.Uint32(code[1:])))
		case op&0xf0 == 0x70: // a conditional jump: both ways have the same stack
			size = 2 + max(0, int(int8(code[1])))
		case op == 0x0f && code[1]&0xf0 == 0x80:
			size = 6
		default:
			if size = amd64Harmless(code[:]); size == 0 {
				return rule{}
			}
		}
		at += size
	}
	return rule{}
}

// amd64Harmless returns the size of a common instruction that leaves the stack
// and frame pointers alone, or 0.
func amd64Harmless(code []byte) int {
	var rex byte
	size := 1
	if code[0]&0xf0 == 0x40 {
		rex, code, size = code[0], code[1:], 2
	}
	op, modRM := code[0], code[1]
	isPointer := func(register, extension byte) bool { return register&6 == 4 && rex&extension == 0 }
	toRM, toReg := modRM>>6 == 3 && isPointer(modRM&7, 1), isPointer(modRM>>3&7, 4)
	operand := operandSize(code[1:])
	switch {
	case op == 0x84, op == 0x85, op >= 0x38 && op <= 0x3b: // test, cmp
		return size + operand
	case (op < 0x38 && op&7 < 2 || op == 0x88 || op == 0x89 || op == 0xd1 || op == 0xd3) && !toRM:
		return size + operand
	case (op < 0x38 && op&6 == 2 || op == 0x8a || op == 0x8b || op == 0x8d || op == 0x63) && !toReg:
		return size + operand
	case (op == 0x80 || op == 0x83 || op == 0xc1 || op == 0xc6) && !toRM:
		return size + operand + 1
	case (op == 0x81 || op == 0xc7) && !toRM:
		return size + operand + 4
	case op < 0x40 && op&7 == 5, op&0xf8 == 0xb8 && rex&8 == 0 && !isPointer(op&7, 1): // with a constant
		return size + 4
	case op == 0x0f && modRM == 0x05: // syscall
		return size + 1
	}
	return 0
}
