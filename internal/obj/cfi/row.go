package cfi

import (
	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/binread"
)

// Columns is the number of registers whose rules are kept: the integer ones of
// x86-64 and arm64, with the program counter, and arm64's VG.
const Columns = 34

// VG is the column of arm64's vector granule. It holds the size of an SVE
// vector, on which the size of a frame with such vectors depends.
const VG = Columns - 1

// Column returns the column of a register by its DWARF number, or Columns if it has none.
func Column(number uint64) uint8 {
	const dwarfVG = 46
	switch {
	case number < VG:
		return uint8(number)
	case number == dwarfVG:
		return VG
	}
	return Columns
}

// A Kind tells how a Rule finds the value that a register had in the caller.
type Kind uint8

// The kinds of rules. The CFA is the caller's stack pointer at the call.
const (
	Unspecified  Kind = iota
	Undefined         // it is lost
	Same              // it is unchanged
	AtOffset          // it is stored at CFA+Offset
	IsOffset          // it is CFA+Offset
	InRegister        // it is Register+Offset
	AtExpression      // it is stored where the expression points
	IsExpression      // it is the expression's result
)

// A Rule recovers one value.
type Rule struct {
	Kind     Kind
	Register uint8 // Columns for one that isn't kept
	Offset   int64 // of an expression, its position in the section
}

// A Row holds the rules for one instruction.
type Row struct {
	CFA       Rule // InRegister or IsExpression
	Registers [Columns]Rule
}

// The DW_CFA opcodes. The first three have an operand in their low six bits.
const (
	opAdvanceLoc = 0x40
	opOffset     = 0x80
	opRestore    = 0xc0

	opNop              = 0x00
	opSetLoc           = 0x01
	opAdvanceLoc1      = 0x02
	opAdvanceLoc2      = 0x03
	opAdvanceLoc4      = 0x04
	opOffsetExtended   = 0x05
	opRestoreExtended  = 0x06
	opUndefined        = 0x07
	opSameValue        = 0x08
	opRegister         = 0x09
	opRememberState    = 0x0a
	opRestoreState     = 0x0b
	opDefCFA           = 0x0c
	opDefCFARegister   = 0x0d
	opDefCFAOffset     = 0x0e
	opDefCFAExpression = 0x0f
	opExpression       = 0x10
	opOffsetExtendedSF = 0x11
	opDefCFASF         = 0x12
	opDefCFAOffsetSF   = 0x13
	opValOffset        = 0x14
	opValOffsetSF      = 0x15
	opValExpression    = 0x16
	opNegateRAStatePC  = 0x2c
	opNegateRAState    = 0x2d
	opArgsSize         = 0x2e
	opNegativeOffset   = 0x2f
)

// maxRemembered bounds the nesting of DW_CFA_remember_state. Compilers need 1.
const maxRemembered = 64

// maxInstructions bounds the bytes of an FDE's or a CIE's instructions, which are
// run anew for each address. A function takes a few for each change to its frame.
const maxInstructions = 1 << 20

// A Machine runs the instructions of FDEs. The zero value is ready, and reusing
// it saves allocations.
type Machine struct {
	Row

	// Deepest is the largest offset that the CFA has had from a register.
	Deepest int64

	// A bit for each column that has had a rule, and for each that the CFA has been relative to.
	described, bases uint64

	initial    Row
	remembered []Row
	register   uint8 // the CFA's last register and offset, which outlive an expression
	offset     int64
	location   addr.ELF
	discarded  Rule
}

// Run sets the Row to that of pc. It reports whether the instructions made sense.
func (m *Machine) Run(f *FDE, pc addr.ELF) bool {
	*m = Machine{remembered: m.remembered[:0], location: f.Start}
	if !m.run(f, f.CIE.Instructions, pc) {
		return false
	}
	m.initial = m.Row
	return m.run(f, f.Instructions, pc)
}

func (m *Machine) run(f *FDE, r binread.Reader, pc addr.ELF) bool {
	if r.Len() > maxInstructions {
		return false
	}
	for r.Len() > 0 && m.location <= pc {
		switch op := r.U8(); {
		case op >= opRestore:
			m.restore(uint64(op - opRestore))
		case op >= opOffset:
			*m.column(uint64(op - opOffset)) = Rule{Kind: AtOffset, Offset: int64(r.ULEB()) * f.CIE.DataAlign}
		case op >= opAdvanceLoc:
			m.location += addr.ELF(uint64(op-opAdvanceLoc) * f.CIE.CodeAlign)
		default:
			m.execute(f, op, &r)
		}
	}
	return !r.Bad
}

func (m *Machine) execute(f *FDE, op uint8, r *binread.Reader) {
	switch op {
	case opNop, opNegateRAState, opNegateRAStatePC: // a signature is stripped whether announced or not
	case opArgsSize:
		r.ULEB()
	case opSetLoc:
		m.location = f.section.pointer(r, f.CIE.encoding)
	case opAdvanceLoc1, opAdvanceLoc2, opAdvanceLoc4:
		m.location += addr.ELF(r.Uint(1<<(op-opAdvanceLoc1)) * f.CIE.CodeAlign)
	case opRestoreExtended:
		m.restore(r.ULEB())
	case opRememberState:
		if len(m.remembered) == maxRemembered {
			r.Fail()
			return
		}
		m.remembered = append(m.remembered, m.Row)
	case opRestoreState:
		m.restoreState(r)
	case opDefCFA:
		m.defineCFA(register(r), int64(r.ULEB()))
	case opDefCFASF:
		m.defineCFA(register(r), r.SLEB()*f.CIE.DataAlign)
	case opDefCFARegister:
		m.defineCFA(register(r), m.offset)
	case opDefCFAOffset:
		m.moveCFA(int64(r.ULEB()))
	case opDefCFAOffsetSF:
		m.moveCFA(r.SLEB() * f.CIE.DataAlign)
	case opDefCFAExpression:
		m.CFA = expression(IsExpression, r)
	default:
		column := m.column(r.ULEB())
		*column = readRule(op, r, f.CIE.DataAlign)
	}
}

// readRule reads the rest of an instruction that sets one register's rule.
func readRule(op uint8, r *binread.Reader, align int64) Rule {
	switch op {
	case opUndefined:
		return Rule{Kind: Undefined}
	case opSameValue:
		return Rule{Kind: Same}
	case opRegister:
		return Rule{Kind: InRegister, Register: register(r)}
	case opOffsetExtended:
		return Rule{Kind: AtOffset, Offset: int64(r.ULEB()) * align}
	case opOffsetExtendedSF:
		return Rule{Kind: AtOffset, Offset: r.SLEB() * align}
	case opNegativeOffset:
		return Rule{Kind: AtOffset, Offset: -int64(r.ULEB()) * align}
	case opValOffset:
		return Rule{Kind: IsOffset, Offset: int64(r.ULEB()) * align}
	case opValOffsetSF:
		return Rule{Kind: IsOffset, Offset: r.SLEB() * align}
	case opExpression:
		return expression(AtExpression, r)
	case opValExpression:
		return expression(IsExpression, r)
	}
	r.Fail()
	return Rule{}
}

func register(r *binread.Reader) uint8 { return Column(r.ULEB()) }

func expression(kind Kind, r *binread.Reader) Rule {
	rule := Rule{Kind: kind, Offset: int64(r.Pos)}
	r.Bytes(r.ULEB())
	return rule
}

func (m *Machine) column(number uint64) *Rule {
	column := Column(number)
	if column == Columns {
		return &m.discarded
	}
	m.described |= 1 << column
	return &m.Registers[column]
}

func (m *Machine) restore(number uint64) {
	if column := Column(number); column < Columns {
		m.Registers[column] = m.initial.Registers[column]
	}
}

func (m *Machine) restoreState(r *binread.Reader) {
	last := len(m.remembered) - 1
	if last < 0 {
		r.Fail()
		return
	}
	m.Row, m.remembered = m.remembered[last], m.remembered[:last]
	if m.CFA.Kind == InRegister {
		m.register, m.offset = m.CFA.Register, m.CFA.Offset
	}
}

func (m *Machine) defineCFA(register uint8, offset int64) {
	m.register, m.offset, m.Deepest = register, offset, max(m.Deepest, offset)
	m.CFA, m.bases = Rule{InRegister, register, offset}, m.bases|1<<register
}

// moveCFA leaves an expression in force, as libgcc does.
func (m *Machine) moveCFA(offset int64) {
	if m.offset = offset; m.CFA.Kind != IsExpression {
		m.defineCFA(m.register, offset)
	}
}
