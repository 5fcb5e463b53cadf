package unwind

import (
	"math/bits"

	"github.com/perfrep/perfrep/internal/obj/cfi"
)

// A method is a way to get from a frame to its caller's.
type method uint8

const (
	byFramePointer method = iota // nothing is known of the code
	byOffsets                    // the CFA is a register plus a constant, and registers are saved near it
	byRow                        // the CFI needs more than that
	bySignalContext
	byForeignFrame // the frame pointer is reliable, and leads to another stack
	outermost
	coroutineEnd // outermost, and its return address is its first instruction
	damaged
)

// maxSlots is the number of registers that an arm64 function may have to save.
const maxSlots = 12

// A rule tells how to unwind from one instruction. With its key it fills a cache line.
type rule struct {
	method     method
	guessed    bool  // it comes from reading code, so its result needs checking
	afterClone bool  // if rax is 0, this is a new thread, which has no caller
	base       uint8 // the CFA is this register plus offset
	offset     int32
	saved      uint32          // a bit for each register that has a slot
	slots      [maxSlots]int16 // offsets from the CFA, in order of register
	full       *fullRow        // for byRow
}

type fullRow struct {
	cfi.Row
	fde cfi.FDE
}

// slot returns where a register is saved, as an offset from the CFA.
func (r *rule) slot(register uint8) (offset int64, ok bool) {
	if r.method == byRow {
		column := r.full.Registers[register]
		return column.Offset, column.Kind == cfi.AtOffset
	}
	if r.saved>>register&1 == 0 {
		return 0, false
	}
	return int64(r.slots[bits.OnesCount32(r.saved&(1<<register-1))]), true
}

// save gives a register a slot, and reports whether the rule can hold that.
// Registers must be saved in ascending order.
func (r *rule) save(register uint8, offset int64) bool {
	n := bits.OnesCount32(r.saved)
	if n == maxSlots || register >= 32 || offset != int64(int16(offset)) {
		return false
	}
	r.saved |= 1 << register
	r.slots[n] = int16(offset)
	return true
}

// compile turns the row that m has reached into a rule.
func (a *isa) compile(m *cfi.Machine, fde *cfi.FDE) rule {
	switch ra := fde.CIE.ReturnAddress; {
	case ra >= cfi.Columns:
		return rule{method: damaged}
	case m.Registers[ra].Kind == cfi.Undefined:
		return rule{method: outermost}
	case m.CFA.Kind == cfi.Unspecified:
		return rule{method: damaged}
	}
	a.forgetPopped(m)
	if r, ok := a.compact(&m.Row); ok && !fde.CIE.Signal && fde.CIE.ReturnAddress == uint64(a.ra) {
		return r
	}
	return rule{method: byRow, full: &fullRow{m.Row, *fde}}
}

// forgetPopped corrects an epilogue's row. Compilers don't say that a popped
// register is back in place, since its slot still holds the value; but that is
// below the stack pointer, where a dump doesn't reach. A slot that the stack
// pointer has never covered is a leaf's, in the red zone, and stays.
func (a *isa) forgetPopped(m *cfi.Machine) {
	if m.CFA.Kind != cfi.InRegister || m.CFA.Register != a.sp {
		return
	}
	hadFramePointer := m.Registers[a.fp].Kind == cfi.AtOffset && -m.Registers[a.fp].Offset <= m.Deepest
	for i, column := range m.Registers {
		if depth := -column.Offset; column.Kind == cfi.AtOffset && depth > m.CFA.Offset && (depth <= m.Deepest || hadFramePointer) {
			m.Registers[i] = cfi.Rule{Kind: cfi.Same}
		}
	}
}

func (a *isa) compact(row *cfi.Row) (r rule, ok bool) {
	r = rule{method: byOffsets, base: row.CFA.Register, offset: int32(row.CFA.Offset)}
	if row.CFA.Kind != cfi.InRegister || int64(r.offset) != row.CFA.Offset {
		return r, false
	}
	for i, column := range row.Registers {
		switch register := uint8(i); {
		case column.Kind == cfi.Unspecified, column.Kind == cfi.Same:
		case register == a.sp && column == cfi.Rule{Kind: cfi.IsOffset}:
		case register == a.sp || column.Kind != cfi.AtOffset || !r.save(register, column.Offset):
			return r, false
		}
	}
	return r, true
}
