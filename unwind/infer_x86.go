package unwind

import (
	"bytes"
	"encoding/binary"
)

// maxInferred is the number of instructions that are read to find a rule.
const maxInferred = 64

// amd64Infer follows the code to a return or to a prologue, counting what it does
// to the stack. That covers _init and the other stubs that the C runtime links in
// without CFI, and the places where a function's frame pointer isn't yet or is no
// longer its own. It gives up on a path with an instruction that it doesn't know.
func amd64Infer(text []byte, at int, returned bool) rule {
	paths := []amd64Path{{at: at, savedFP: -1}}
	for budget := maxInferred; budget > 0 && len(paths) > 0; budget-- {
		p := &paths[len(paths)-1]
		var code [16]byte
		if p.at >= 0 && p.at < len(text) {
			copy(code[:], text[p.at:])
		}
		if r, found := p.ruleIfDecided(text, returned); found {
			r.afterClone = isAfterClone(text, at)
			return r
		}
		switch size, target := amd64Branch(code[:]); {
		case size > 0 && target > 0: // try falling through first
			next := *p
			p.at, next.at = p.at+size+target, p.at+size
			paths = append(paths, next)
		case size > 0:
			p.at += size
		case code == [16]byte{} || !p.advance(code[:], returned):
			paths = paths[:len(paths)-1]
		}
	}
	return rule{}
}

// isAfterClone recognizes the code in which glibc's clone tells the new thread
// from the old: syscall; test %rax,%rax; jl; je.
func isAfterClone(text []byte, at int) bool {
	const test = "\x0f\x05\x48\x85\xc0\x7c"
	for _, back := range [...]int{2, 5, 7} {
		if hasCode(text, at-back, test) && hasCode(text, at-back+len(test)+1, "\x74") {
			return true
		}
	}
	return false
}

// An amd64Path is one way through the code.
type amd64Path struct {
	at       int
	depth    int  // how far the stack pointer has risen
	savedFP  int  // the depth from which the frame pointer was popped, or -1
	pushedFP bool // the path has pushed it instead
}

// ruleIfDecided returns the rule for the path's start, if the next instruction settles it.
func (p *amd64Path) ruleIfDecided(text []byte, returned bool) (r rule, found bool) {
	const pushFP, setFP, prologueSize = 0x55, "\x48\x89\xe5", 16
	switch {
	case hasCode(text, p.at, "\xc3"), hasCode(text, p.at, "\xf3\xc3"): // ret
		return amd64Rule(p.depth, p.savedFP), true
	case returned || !hasCode(text, p.at, setFP):
	case p.pushedFP:
		return amd64Rule(p.depth+8, p.savedFP), true
	case bytes.IndexByte(text[max(0, p.at-prologueSize):p.at], pushFP) >= 0:
		return amd64Rule(p.depth+8, p.depth), true
	}
	return rule{}, false
}

// amd64Branch decodes a conditional jump. For other instructions size is 0.
func amd64Branch(code []byte) (size, distance int) {
	switch {
	case code[0]&0xf0 == 0x70:
		return 2, int(int8(code[1]))
	case code[0] == 0x0f && code[1]&0xf0 == 0x80:
		return 6, int(int32(binary.LittleEndian.Uint32(code[2:])))
	}
	return 0, 0
}

// advance moves past an instruction, if it is a known one. A call may not return,
// so after one it refuses what could be the start of the next function.
func (p *amd64Path) advance(code []byte, returned bool) bool {
	size := 1
	switch op := code[0]; {
	case hasCode(code, 0, "\xf3\x0f\x1e\xfa") && !returned: // endbr64
		size = 4
	case op == 0x55 && !returned && !p.pushedFP: // push %rbp
		p.pushedFP, p.depth = true, p.depth-8
	case op == 0x5d: // pop %rbp
		if !p.pushedFP {
			p.savedFP = p.depth
		}
		p.pushedFP, p.depth = false, p.depth+8
	case op == 0x5b: // pop %rbx
		p.depth += 8
	case op == 0x41 && code[1]&0xf8 == 0x58: // pop %r8 and up
		size, p.depth = 2, p.depth+8
	case hasCode(code, 0, "\x48\x83\xc4"): // add $n,%rsp
		size, p.depth = 4, p.depth+int(int8(code[3]))
	case hasCode(code, 0, "\x48\x83\xec") && !returned: // sub $n,%rsp
		size, p.depth = 4, p.depth-int(int8(code[3]))
	case op == 0xeb: // jmp
		size = 2 + int(int8(code[1]))
	case op == 0xe9:
		size = 5 + int(int32(binary.LittleEndian.Uint32(code[1:])))
	default:
		size = amd64FramePreservingSize(code)
	}
	p.at += size
	return size != 0
}

// amd64FramePreservingSize returns the size of a common instruction that leaves the stack
// and frame pointers alone, or 0.
func amd64FramePreservingSize(code []byte) int {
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
