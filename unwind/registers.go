package unwind

import (
	"debug/elf"
	"math/bits"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/text/enum"
)

// An Arch is a processor architecture. The zero Arch is one that isn't supported.
type Arch uint8

// The supported architectures, both little-endian and with 64-bit addresses.
const (
	AMD64 Arch = iota + 1
	ARM64
)

// String returns Go's name for the architecture.
func (a Arch) String() string { return enum.Name(a, "unsupported", "amd64", "arm64") }

// ArchOf returns the architecture that uname, perf or Go calls by a name.
func ArchOf(uname string) (Arch, bool) {
	switch uname {
	case "x86_64", "x86-64", "amd64":
		return AMD64, true
	case "aarch64", "arm64":
		return ARM64, true
	}
	return 0, false
}

// An isa holds all that differs between architectures. Registers have DWARF's numbers.
type isa struct {
	machine    elf.Machine
	pc, sp, fp uint8
	ra         uint8   // the usual column of the return address
	fromPerf   []uint8 // columns, by perf's number

	atEntry   rule     // holds at any function's first instruction
	entrySize addr.ELF // covers the code at the dynamic linker's entry point

	recordBelowSP uint64 // how far below the stack pointer a frame record may begin

	// trampolines lists the ways to write the code that a signal handler returns
	// to, and signalContext the registers at signalOffset from its stack pointer.
	trampolines   []trampoline
	signalOffset  uint64
	signalContext []uint8

	// addressBits lists the sizes that an address may have, commonest first, if a
	// return address can carry a signature above it.
	addressBits []uint8

	stub      func(code []byte, at int) rule                // the rule in a PLT
	infer     func(text []byte, at int, returned bool) rule // by reading code, or the zero rule
	afterCall func(before []byte) bool                      // whether the code ends with a call
}

// A trampoline is two instructions: one loads rt_sigreturn's number, one calls it.
type trampoline struct{ load, call string }

const untracked = cfi.Columns

func (a Arch) isa() *isa {
	switch a {
	case AMD64:
		return &amd64
	case ARM64:
		return &arm64
	}
	return nil
}

// Registers are a thread's integer registers, each known or not.
type Registers struct {
	arch  Arch
	known uint64
	value [cfi.Columns]uint64
}

// NewRegisters returns registers of which none is known yet.
func NewRegisters(arch Arch) Registers { return Registers{arch: arch} }

// PerfRegisters decodes registers as a sample stores them: one value for each
// bit of the event's sample_regs_user mask, lowest first.
func PerfRegisters(arch Arch, mask uint64, values []uint64) Registers {
	r := Registers{arch: arch}
	if isa := arch.isa(); isa != nil {
		for _, value := range values {
			number := bits.TrailingZeros64(mask)
			if number >= len(isa.fromPerf) {
				break
			}
			r.setColumn(isa.fromPerf[number], value)
			mask &= mask - 1
		}
	}
	return r
}

// Set sets a register by its DWARF number, and ignores one that unwinding has no
// use for. The program counter is 16 on x86-64 and 32 on arm64, whose VG is 46.
func (r *Registers) Set(number int, value uint64) { r.setColumn(cfi.Column(uint64(number)), value) }

func (r *Registers) setColumn(column uint8, value uint64) {
	if column < cfi.Columns {
		r.value[column] = value
		r.known |= 1 << column
	}
}

// Get returns a register by its DWARF number, and whether it is known.
func (r *Registers) Get(number int) (uint64, bool) {
	column := cfi.Column(uint64(number))
	if column == cfi.Columns {
		return 0, false
	}
	return r.value[column], r.known>>column&1 != 0
}

// PC returns the program counter, or 0 if it isn't known.
func (r *Registers) PC() Address {
	if isa := r.arch.isa(); isa != nil {
		return Address(r.value[isa.pc])
	}
	return 0
}

// SP returns the stack pointer, or 0 if it isn't known.
func (r *Registers) SP() Address {
	if isa := r.arch.isa(); isa != nil {
		return Address(r.value[isa.sp])
	}
	return 0
}
