package disasm

import (
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

const maxX86Length = 15

// x86Encoding is what an instruction's form tells without a table of opcodes.
// It keeps the decoding in step after an instruction that x86asm doesn't know.
type x86Encoding struct {
	length   int        // 0 if the form doesn't tell
	prefixes int        // how many legacy prefixes come first
	vector   bool       // VEX or EVEX
	masked   bool       // by an opmask register
	segment  x86asm.Reg // FS or GS, if a prefix says so
	width    int        // of a vector, in bytes
	noBase   bool       // the operand is a displacement alone, which in 64-bit code counts from RIP
	extended bool       // in an EVEX opcode map that x86asm mistakes for another
}

// readX86Encoding needs twice maxX86Length bytes.
func readX86Encoding(code []byte, bits int) (e x86Encoding) {
	for e.prefixes < maxX86Length && strings.IndexByte("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", code[e.prefixes]) >= 0 {
		switch x86asm.Prefix(code[e.prefixes]) {
		case x86asm.PrefixFS:
			e.segment = x86asm.FS
		case x86asm.PrefixGS:
			e.segment = x86asm.GS
		}
		e.prefixes++
	}
	at := e.prefixes
	if bits == 64 && code[at]&0xf0 == 0x40 { // REX
		at++
	}
	// In 32-bit code the vector prefixes are also LES, LDS and BOUND, which take no register there.
	mayBeVector := at == e.prefixes && (bits == 64 || code[at+1] >= 0xc0)
	var opcodeMap byte
	switch first := code[at]; {
	case first == 0xc5 && mayBeVector:
		e.vector, e.width, opcodeMap, at = true, 16<<(code[at+1]>>2&1), 1, at+2
	case first == 0xc4 && mayBeVector:
		e.vector, e.width, opcodeMap, at = true, 16<<(code[at+2]>>2&1), code[at+1]&0x1f, at+3
	case first == 0x62 && mayBeVector:
		e.masked, e.extended = code[at+3]&7 != 0, code[at+1]&0xc != 0
		e.vector, e.width, opcodeMap, at = true, 16<<(code[at+3]>>5&3), code[at+1]&7, at+4
	case first == 0x0f && code[at+1] == 0x38:
		opcodeMap, at = 2, at+2
	case first == 0x0f && code[at+1] == 0x3a:
		opcodeMap, at = 3, at+2
	case first == 0x0f && strings.IndexByte("\x01\x0d\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f\xae\xb9\xc7\xff", code[at+1]) >= 0:
		opcodeMap, at = 1, at+1 // the groups to which new instructions are added
	default:
		return e
	}
	if opcodeMap == 0 || opcodeMap > 6 || bits == 32 && strings.Contains(string(code[:e.prefixes]), "\x67") {
		return e
	}
	e.length = at + 1 + e.readModRM(code[at+1:])
	if opcodeMap == 3 || opcodeMap == 1 && strings.IndexByte("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", code[at]) >= 0 {
		e.length++ // an immediate
	}
	return e
}

// readModRM returns the length of a ModRM byte with the SIB byte and displacement that it calls for.
func (e *x86Encoding) readModRM(code []byte) int {
	mod, base, length := code[0]>>6, code[0]&7, 1
	if mod == 3 {
		return length
	}
	e.noBase = mod == 0 && base == 5
	if base == 4 {
		base, length = code[1]&7, 2
	}
	switch {
	case mod == 1:
		length++
	case mod == 2 || base == 5:
		length += 4
	}
	return length
}
