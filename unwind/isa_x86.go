package unwind

import "debug/elf"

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
