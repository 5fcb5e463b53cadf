package dwarf

import (
	"slices"

	"github.com/perfrep/perfrep/internal/obj/binread"
)

// A Place is a line of source. File is empty, or Line 0, where that is unknown.
type Place struct {
	File string
	Line int
	// Discriminator tells the basic blocks of one line apart.
	Discriminator uint32
}

// A lineTable is the result of running a unit's line program.
type lineTable struct {
	files     []string          // full paths, by the numbers that rows and calls use
	checksums map[string]md5Sum // by path

	spans     spanMap // into sequences
	sequences []sequence
	addresses []uint64 // of the rows
	rows      []row
}

// A sequence is a run of rows with ascending addresses.
type sequence struct{ from, to int }

type row struct{ file, line, discriminator uint32 }

func (t *lineTable) place(r row) Place {
	p := Place{Line: int(r.line), Discriminator: r.discriminator}
	if uint64(r.file) < uint64(len(t.files)) {
		p.File = t.files[r.file]
	}
	return p
}

func (t *lineTable) placeAt(address uint64) (Place, bool) {
	i := t.spans.at(address)
	if i == nowhere {
		return Place{}, false
	}
	s := t.sequences[i]
	found := t.rows[s.from+max(countUpTo(t.addresses[s.from:s.to], address)-1, 0)]
	return t.place(found), true
}

func (u *unit) lines() *lineTable { return u.lineTable.get(u.readLines) }

func (u *unit) readLines() *lineTable {
	p := lineProgram{unit: u, table: new(lineTable)}
	if list := u.root[slotStmtList]; list.present() {
		r, offsetSize := u.contribution(u.line, list.n)
		if u.chargeBudget(r.Len()) && p.readHeader(&r, offsetSize) {
			p.run(&r)
		}
	}
	return p.table
}

// The opcodes that matter: standard (DW_LNS_*), then extended (DW_LNE_*).
const (
	opExtended       = 0
	opCopy           = 1
	opAdvancePC      = 2
	opAdvanceLine    = 3
	opSetFile        = 4
	opConstAddPC     = 8
	opFixedAdvancePC = 9

	opEndSequence      = 1
	opSetAddress       = 2
	opDefineFile       = 3
	opSetDiscriminator = 4
)

// A lineProgram is the state machine that makes a lineTable.
type lineProgram struct {
	lineHeader
	unit  *unit
	table *lineTable

	address uint64
	row     row
	from    int // the first row of the current sequence
	spans   []span
}

func (p *lineProgram) run(r *binread.Reader) {
	p.row = row{file: 1, line: 1}
	for r.Len() > 0 {
		switch op := r.U8(); {
		case op >= p.opcodeBase:
			special := op - p.opcodeBase
			p.address += uint64(special/p.lineRange) * p.instructionSize
			p.row.line += uint32(int32(p.lineBase) + int32(special%p.lineRange))
			p.emit()
		case op == opExtended:
			p.runExtended(p.unit.reader(r.Bytes(r.ULEB()), 0))
		case op == opCopy:
			p.emit()
		case op == opAdvancePC:
			p.address += r.ULEB() * p.instructionSize
		case op == opAdvanceLine:
			p.row.line += uint32(r.SLEB())
		case op == opSetFile:
			p.row.file = uint32(r.ULEB())
		case op == opConstAddPC:
			p.address += uint64((255-p.opcodeBase)/p.lineRange) * p.instructionSize
		case op == opFixedAdvancePC:
			p.address += r.Uint(2)
		default:
			for range p.operandCounts[op-1] {
				r.ULEB()
			}
		}
	}
	// Where sequences overlap, the first is for the copy that the linker kept.
	slices.Reverse(p.table.sequences)
	for i := range p.spans {
		p.spans[i].index = int32(len(p.spans) - 1 - i)
	}
	p.table.spans = flatten(p.spans)
}

func (p *lineProgram) runExtended(r binread.Reader) {
	switch r.U8() {
	case opEndSequence:
		p.endSequence()
	case opSetAddress:
		p.address = r.Uint(r.Len())
	case opDefineFile:
		p.readOldFile(&r)
	case opSetDiscriminator:
		p.row.discriminator = uint32(r.ULEB())
	}
}

// emit adds a row. Of several for one address, the last is for its instruction.
func (p *lineProgram) emit() {
	t := p.table
	switch last := len(t.rows) - 1; {
	case last >= p.from && t.addresses[last] == p.address:
		t.rows[last] = p.row
	case last < p.from || t.rows[last] != p.row:
		t.addresses, t.rows = append(t.addresses, p.address), append(t.rows, p.row)
	}
	p.row.discriminator = 0
}

func (p *lineProgram) endSequence() {
	t := p.table
	if p.from < len(t.rows) && p.unit.data.isCode(t.addresses[p.from]) {
		p.spans = append(p.spans, span{low: t.addresses[p.from], high: p.address})
		t.sequences = append(t.sequences, sequence{p.from, len(t.rows)})
	} else {
		t.addresses, t.rows = t.addresses[:p.from], t.rows[:p.from]
	}
	p.address, p.row, p.from = 0, row{file: 1, line: 1}, len(t.rows)
}
