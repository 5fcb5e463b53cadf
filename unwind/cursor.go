package unwind

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/sys/prefetch"
)

// A cursor is the state of a walk: one frame, and its registers.
type cursor struct {
	registerFile
	isa   *isa
	frame Frame

	mem      Memory
	snapshot Snapshot      // mem, if it is one
	ahead    prefetch.Walk // in the snapshot
	buffer   [16]byte

	end    End   // why the last step failed
	doubt  End   // what to blame if this step leads to nonsense
	lacked uint8 // the last register that was asked for, but isn't known

	signaled bool // a signal interrupted the frame
	chained  bool // the frame was reached by a frame pointer

	switches   int
	switchedTo [32]uint64
}

// A registerFile holds registers. Few saved ones are ever needed, so they are read late.
type registerFile struct {
	value    [cfi.Columns]uint64
	known    uint64 // registers whose value is in value
	inMemory uint64 // registers whose address is; this overrides known
}

func (f *registerFile) set(register uint8, value uint64) {
	f.value[register] = value
	f.known |= 1 << register
	f.inMemory &^= 1 << register
}

func (f *registerFile) setAddress(register uint8, address uint64) {
	f.value[register] = address
	f.inMemory |= 1 << register
}

func (f *registerFile) forget(register uint8) {
	f.known &^= 1 << register
	f.inMemory &^= 1 << register
}

func (c *cursor) start(isa *isa, regs *Registers, mem Memory) {
	c.value, c.known, c.inMemory = regs.value, regs.known, 0
	c.isa, c.frame, c.mem = isa, Frame{PC: regs.PC()}, mem
	c.signaled, c.chained, c.switches = false, false, 0
	if s, ok := mem.(*Snapshot); ok {
		c.snapshot, c.mem, c.ahead = *s, nil, prefetch.Jump(s.Data)
	}
}

func (c *cursor) fail(end End) bool {
	c.end = end
	return false
}

// read returns what there is of size bytes, or more. They are valid until the next call.
func (c *cursor) read(address uint64, size int) []byte {
	if c.mem == nil {
		rest := c.snapshot.from(Address(address))
		c.ahead.At(rest)
		return rest
	}
	n, _ := c.mem.Read(c.buffer[:size], Address(address)) // the count tells enough
	return c.buffer[:max(n, 0)]
}

func (c *cursor) word(address uint64) (uint64, bool) {
	if b := c.read(address, 8); len(b) >= 8 {
		return binary.LittleEndian.Uint64(b), true
	}
	return 0, c.fail(c.whyUnreadable(address))
}

const (
	redZoneSize = 128
	// maxDumpSize is the most stack that fits in a sample.
	maxDumpSize = 65528
	// maxStackSize is the usual limit of a thread's stack.
	maxStackSize = 8 << 20
)

// whyUnreadable tells whether a larger dump could have held an address.
func (c *cursor) whyUnreadable(address uint64) End {
	base := uint64(c.snapshot.Base)
	switch distance := address - base; {
	case c.mem != nil, distance <= maxDumpSize-8, -distance <= redZoneSize:
		return Unreadable
	case distance > maxStackSize, c.signaled && c.value[c.isa.sp]-base > maxDumpSize:
		return OtherStack
	}
	return OutOfReach
}

// Load implements cfi.Frame.
func (c *cursor) Load(address uint64, size int) (uint64, bool) {
	var word [8]byte
	if copy(word[:size], c.read(address, size)) < size {
		return 0, c.fail(c.whyUnreadable(address))
	}
	return binary.LittleEndian.Uint64(word[:]), true
}

// Register implements cfi.Frame.
func (c *cursor) Register(column uint8) (uint64, bool) {
	switch {
	case c.inMemory>>column&1 != 0:
		return c.word(c.value[column])
	case c.known>>column&1 != 0:
		return c.value[column], true
	}
	c.lacked = column
	return 0, c.fail(c.doubt)
}

// step moves to the caller's frame. If there is none, it sets end.
func (c *cursor) step(r *rule) bool {
	switch r.method {
	case byOffsets:
		if r.afterClone && c.known&1 != 0 && c.value[amd64AX] == 0 {
			return c.fail(Complete)
		}
		return c.stepByOffsets(r)
	case byRow:
		return c.stepByRow(r)
	case bySignalContext:
		return c.stepBySignalContext()
	case byFramePointer, byForeignFrame:
		return c.stepByFramePointer(r.method == byForeignFrame)
	case outermost, coroutineEnd:
		return c.fail(Complete)
	default:
		return c.fail(BadFrame)
	}
}

// cfa computes a CFA that is a register plus a constant.
func (c *cursor) cfa(r *rule, base uint8, offset int64) (uint64, bool) {
	if c.chained && c.isa.ra != c.isa.pc && base == c.isa.sp {
		// An arm64 frame record may be anywhere in its frame, so the stack pointer
		// isn't known after one. But the frame pointer points to this frame's record.
		slot, ok := r.slot(c.isa.fp)
		if !ok {
			return 0, c.fail(NoRules)
		}
		base, offset = c.isa.fp, -slot
	}
	value, ok := c.Register(base)
	return value + uint64(offset), ok
}

func (c *cursor) stepByOffsets(r *rule) bool {
	cfa, ok := c.cfa(r, r.base, int64(r.offset))
	if !ok {
		return false
	}
	if r.saved>>c.isa.ra&1 == 0 && !c.hasLinkRegister() {
		return c.fail(c.doubt)
	}
	for i, rest := 0, r.saved; rest != 0; i, rest = i+1, rest&(rest-1) {
		c.value[bits.TrailingZeros32(rest)] = cfa + uint64(r.slots[i])
	}
	c.inMemory |= uint64(r.saved)
	return c.enter(c.isa.ra, cfa, false)
}

// hasLinkRegister reports whether a register may still hold the return address.
func (c *cursor) hasLinkRegister() bool { return c.isa.ra != c.isa.pc && !c.frame.Return }

func (c *cursor) stepByRow(r *rule) (ok bool) {
	var cfa uint64
	row := r.full
	if row.CFA.Kind == cfi.IsExpression {
		c.end, c.lacked = c.doubt, cfi.Columns // unless a read fails
		cfa, ok = row.fde.Evaluate(row.CFA, c)
		if !ok && c.lacked == cfi.VG {
			return c.stepWithoutVG(row)
		}
	} else {
		cfa, ok = c.cfa(r, row.CFA.Register, row.CFA.Offset)
	}
	if !ok {
		return false
	}
	ra := uint8(row.fde.CIE.ReturnAddress)
	if kind := row.Registers[ra].Kind; (kind == cfi.Unspecified || kind == cfi.Same) && (ra == c.isa.pc || ra == c.isa.ra && c.frame.Return) {
		return c.fail(BadFrame)
	}
	caller := c.registerFile
	caller.set(c.isa.sp, cfa)
	for i, column := range row.Registers {
		if column.Kind != cfi.Unspecified && column.Kind != cfi.Same {
			c.restore(&caller, uint8(i), column, cfa, &row.fde)
		}
	}
	below := c.value[c.isa.sp]
	c.registerFile = caller
	sp, ok := c.Register(c.isa.sp)
	c.value[c.isa.sp] = below
	return ok && c.enter(ra, sp, row.fde.CIE.Signal)
}

// stepWithoutVG passes a frame whose size depends on a vector length that wasn't
// recorded. A function that has saved x29 and has made a call has a frame record.
func (c *cursor) stepWithoutVG(row *fullRow) bool {
	if saved := row.Registers[c.isa.fp].Kind; c.frame.Return && (saved == cfi.AtOffset || saved == cfi.AtExpression) {
		return c.stepByFramePointer(false)
	}
	return c.fail(BadFrame)
}

// restore applies one register's rule. If that fails, the register is unknown.
func (c *cursor) restore(caller *registerFile, register uint8, rule cfi.Rule, cfa uint64, fde *cfi.FDE) {
	value, ok := cfa+uint64(rule.Offset), rule.Kind != cfi.Undefined
	switch rule.Kind {
	case cfi.InRegister:
		value, ok = c.Register(rule.Register)
	case cfi.AtExpression, cfi.IsExpression:
		value, ok = fde.Evaluate(rule, c, cfa)
	default:
	}
	switch {
	case !ok:
		caller.forget(register)
	case rule.Kind == cfi.AtOffset || rule.Kind == cfi.AtExpression:
		caller.setAddress(register, value)
	default:
		caller.set(register, value)
	}
}

func (c *cursor) stepBySignalContext() bool {
	below := c.value[c.isa.sp]
	for i, register := range c.isa.signalContext {
		c.setAddress(register, below+c.isa.signalOffset+8*uint64(i))
	}
	sp, ok := c.Register(c.isa.sp)
	c.value[c.isa.sp] = below
	return ok && c.enter(c.isa.pc, sp, true)
}

// maxFrameSize tells a frame pointer beyond a dump's end from some other number.
const maxFrameSize = 1 << 20

// stepByFramePointer reads a frame record: the caller's frame pointer, then the
// return address. Unless it is trusted, the register may hold anything.
func (c *cursor) stepByFramePointer(trusted bool) bool {
	record, ok := c.Register(c.isa.fp)
	switch sp := c.value[c.isa.sp]; {
	case !ok:
		return false
	case record == 0 && (c.chained || trusted):
		return c.fail(Complete)
	case record%8 != 0 || record+c.isa.recordBelowSP < sp && !trusted:
		return c.fail(c.doubt)
	}
	pc, ok := c.word(record + 8)
	if !ok {
		if trusted && c.mem == nil {
			c.end = OtherStack
		} else if !trusted && (!c.chained || record-c.value[c.isa.sp] > maxFrameSize) {
			c.end = c.doubt
		}
		return false
	}
	if pc == 0 && !c.chained {
		return c.fail(c.doubt)
	}
	c.known, c.inMemory = c.known&(1<<cfi.VG), c.inMemory&(1<<cfi.VG) // a call keeps the vector length
	c.setAddress(c.isa.fp, record)
	c.set(c.isa.ra, pc)
	ok = c.enter(c.isa.ra, record+16, false)
	c.chained = true
	return ok
}

// enter finishes a step, given the caller's stack pointer and the column that
// holds its program counter.
func (c *cursor) enter(column uint8, sp uint64, signaled bool) bool {
	pc, ok := c.Register(column)
	switch below := c.value[c.isa.sp]; {
	case !ok:
		return false
	case pc == 0 && !signaled:
		return c.fail(Complete)
	case sp == below && (c.frame.Return || Address(pc) == c.frame.PC):
		return c.fail(c.doubt)
	case sp < below && !c.switchStack(sp):
		return c.fail(c.doubt)
	}
	c.set(c.isa.sp, sp)
	c.set(c.isa.pc, pc)
	c.frame, c.signaled, c.chained = Frame{Address(pc), !signaled}, signaled, false
	return true
}

// switchStack notes a step that doesn't lead up the stack, and reports whether
// it is the first to that place. Every loop has such a step.
func (c *cursor) switchStack(to uint64) bool {
	if c.switches == len(c.switchedTo) || slices.Contains(c.switchedTo[:c.switches], to) {
		return false
	}
	c.switchedTo[c.switches] = to
	c.switches++
	return true
}
