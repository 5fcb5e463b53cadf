// Package disasm turns machine code into instructions, written as GNU objdump writes them.
package disasm

import (
	"debug/elf"
	"fmt"
	"strings"
)

// Syntax is a way to write x86 instructions. Other machines have only one.
type Syntax uint8

// The syntaxes.
const (
	ATT Syntax = iota
	Intel
)

// Flow says where execution goes after an instruction.
type Flow uint8

// The kinds of flow.
const (
	Next Flow = iota
	Jump
	ConditionalJump
	Call
	Return
)

// An Instruction is one decoded instruction, or some bytes that could not be decoded.
type Instruction struct {
	Address uint64
	Bytes   []byte // part of the code that was given
	Text    string // without symbols or comments; a direct target comes last, in bare hex
	Flow    Flow

	Target    uint64 // of a direct jump or call
	HasTarget bool
	Data      uint64 // the fixed address that an operand refers to
	HasData   bool

	Undecoded bool // Text only lists the bytes
}

// A Decoder decodes code that starts at an address. Each byte is in exactly one of the instructions.
type Decoder interface {
	Decode(code []byte, address uint64) ([]Instruction, error)
}

// New returns the built-in decoder for a machine, or false if there is none.
func New(machine elf.Machine, syntax Syntax) (Decoder, bool) {
	switch machine {
	case elf.EM_X86_64:
		return x86{bits: 64, syntax: syntax}, true
	case elf.EM_386:
		return x86{bits: 32, syntax: syntax}, true
	case elf.EM_AARCH64:
		return arm64{}, true
	}
	return nil, false
}

func undecoded(code []byte, address uint64) Instruction {
	list := strings.ReplaceAll(fmt.Sprintf("% #x", code), " ", ",")
	return Instruction{Address: address, Bytes: code, Text: padded(".byte", list), Undecoded: true}
}

// padded lines operands up as objdump does for x86.
func padded(mnemonic, operands string) string {
	if operands == "" {
		return mnemonic
	}
	return fmt.Sprintf("%-6s %s", mnemonic, operands)
}
