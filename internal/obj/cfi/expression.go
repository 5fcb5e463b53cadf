package cfi

import "github.com/perfrep/perfrep/internal/obj/binread"

// A Frame is what an expression can read.
type Frame interface {
	Register(column uint8) (uint64, bool)
	Load(address uint64, size int) (uint64, bool)
}

// The DW_OP opcodes that mean something in call frame information.
const (
	exprDeref      = 0x06
	exprConst1U    = 0x08
	exprConst8S    = 0x0f
	exprConstU     = 0x10
	exprConstS     = 0x11
	exprDup        = 0x12
	exprDrop       = 0x13
	exprOver       = 0x14
	exprPick       = 0x15
	exprSwap       = 0x16
	exprRot        = 0x17
	exprAbs        = 0x19
	exprAnd        = 0x1a
	exprDiv        = 0x1b
	exprMinus      = 0x1c
	exprMod        = 0x1d
	exprMul        = 0x1e
	exprNeg        = 0x1f
	exprNot        = 0x20
	exprOr         = 0x21
	exprPlus       = 0x22
	exprPlusUconst = 0x23
	exprShl        = 0x24
	exprShr        = 0x25
	exprShra       = 0x26
	exprXor        = 0x27
	exprBra        = 0x28
	exprEq         = 0x29
	exprGe         = 0x2a
	exprGt         = 0x2b
	exprLe         = 0x2c
	exprLt         = 0x2d
	exprNe         = 0x2e
	exprSkip       = 0x2f
	exprLit0       = 0x30
	exprReg0       = 0x50
	exprBreg0      = 0x70
	exprRegX       = 0x90
	exprBregX      = 0x92
	exprDerefSize  = 0x94
	exprNop        = 0x96
)

// maxSteps ends an expression that loops.
const maxSteps = 1000

// Evaluate returns the result of a rule's expression, which starts with the
// given values on its stack.
func (f *FDE) Evaluate(rule Rule, frame Frame, initial ...uint64) (uint64, bool) {
	r := f.section.reader(uint64(rule.Offset))
	e := evaluator{Reader: binread.New(r.Bytes(r.ULEB()), 0, f.section.order)}
	for _, value := range initial {
		e.push(value)
	}
	for steps := 0; e.Len() > 0; steps++ {
		if steps == maxSteps {
			return 0, false
		}
		e.step(e.U8(), frame, f.section.wordSize)
	}
	return e.pop(), !e.Bad
}

// An evaluator is a stack machine. Any fault fails its Reader.
type evaluator struct {
	binread.Reader
	stack [32]uint64
	depth int
}

func (e *evaluator) push(value uint64) {
	if e.depth == len(e.stack) {
		e.Fail()
		return
	}
	e.stack[e.depth] = value
	e.depth++
}

func (e *evaluator) pick(below int) uint64 {
	if below >= e.depth {
		e.Fail()
		return 0
	}
	return e.stack[e.depth-1-below]
}

func (e *evaluator) pop() uint64 {
	value := e.pick(0)
	e.depth = max(e.depth-1, 0)
	return value
}

func (e *evaluator) must(value uint64, ok bool) uint64 {
	if !ok {
		e.Fail()
	}
	return value
}

func (e *evaluator) register(frame Frame, number uint64) uint64 {
	return e.must(frame.Register(Column(number)))
}

func (e *evaluator) step(op uint8, frame Frame, wordSize int) {
	switch {
	case op >= exprConst1U && op <= exprConst8S:
		if size := 1 << ((op - exprConst1U) / 2); op%2 == 0 {
			e.push(e.Uint(size))
		} else {
			e.push(uint64(e.Int(size)))
		}
	case op >= exprLit0 && op < exprReg0:
		e.push(uint64(op - exprLit0))
	case op >= exprReg0 && op < exprBreg0:
		e.push(e.register(frame, uint64(op-exprReg0)))
	case op >= exprBreg0 && op < exprRegX:
		e.push(e.register(frame, uint64(op-exprBreg0)) + uint64(e.SLEB()))
	case op == exprRegX:
		e.push(e.register(frame, e.ULEB()))
	case op == exprBregX:
		e.push(e.register(frame, e.ULEB()) + uint64(e.SLEB()))
	case op == exprDeref:
		e.push(e.must(frame.Load(e.pop(), wordSize)))
	case op == exprDerefSize:
		if size := int(e.U8()); size < 1 || size > wordSize {
			e.Fail()
		} else {
			e.push(e.must(frame.Load(e.pop(), size)))
		}
	default:
		e.compute(op)
	}
}

// compute runs an instruction that doesn't read the frame.
func (e *evaluator) compute(op uint8) {
	switch op {
	case exprNop:
	case exprConstU:
		e.push(e.ULEB())
	case exprConstS:
		e.push(uint64(e.SLEB()))
	case exprDup:
		e.push(e.pick(0))
	case exprOver:
		e.push(e.pick(1))
	case exprPick:
		e.push(e.pick(int(e.U8())))
	case exprDrop:
		e.pop()
	case exprSwap:
		top, second := e.pop(), e.pop()
		e.push(top)
		e.push(second)
	case exprRot:
		top, second, third := e.pop(), e.pop(), e.pop()
		e.push(top)
		e.push(third)
		e.push(second)
	case exprAbs:
		value := int64(e.pop())
		e.push(uint64(max(value, -value)))
	case exprNeg:
		e.push(-e.pop())
	case exprNot:
		e.push(^e.pop())
	case exprPlusUconst:
		e.push(e.pop() + e.ULEB())
	case exprSkip, exprBra:
		if distance := e.Int(2); (op == exprSkip || e.pop() != 0) && !e.Bad {
			e.Seek(uint64(int64(e.Pos) + distance))
		}
	default:
		right, left := e.pop(), e.pop()
		e.push(e.must(combine(op, left, right)))
	}
}

func combine(op uint8, a, b uint64) (result uint64, ok bool) {
	switch op {
	case exprAnd:
		return a & b, true
	case exprOr:
		return a | b, true
	case exprXor:
		return a ^ b, true
	case exprPlus:
		return a + b, true
	case exprMinus:
		return a - b, true
	case exprMul:
		return a * b, true
	case exprShl:
		return a << b, true
	case exprShr:
		return a >> b, true
	case exprShra:
		return uint64(int64(a) >> b), true
	case exprDiv, exprMod:
		if b == 0 {
			return 0, false
		}
		if op == exprMod {
			return a % b, true
		}
		return uint64(int64(a) / int64(b)), true
	}
	if compare(op, int64(a), int64(b)) {
		result = 1
	}
	return result, op >= exprEq && op <= exprNe
}

func compare(op uint8, a, b int64) bool {
	switch op {
	case exprEq:
		return a == b
	case exprGe:
		return a >= b
	case exprGt:
		return a > b
	case exprLe:
		return a <= b
	case exprLt:
		return a < b
	}
	return a != b
}
