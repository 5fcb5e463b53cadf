package tracefmt

import (
	"cmp"
)

// An expr is a node of an argument of a print format.
type expr struct {
	op      op
	kind    kind
	ctype   // of a number, or of an array's elements if that is known
	x, y, z *expr
	field   *Field
	number  uint64
	text    string // a string, or a separator
	symbols []symbol
}

type symbol struct {
	value uint64
	name  string
}

type kind uint8

const (
	kindNumber kind = iota
	kindArray       // always a field
	kindText
)

type op uint8

const (
	opNumber op = iota
	opString
	opField
	opLength // of field, in bytes
	opIndex  // field[x]
	opCast
	opChoose // x ? y : z
	opToText // x, as %s prints it
	opSymbolic
	opFlags
	opHex     // y bytes of x
	opArray   // y elements of x, of z bytes each
	opCPUMask // of field

	opAdd
	opSubtract
	opMultiply
	opDivide
	opRemainder
	opAnd
	opOr
	opXor
	opShiftLeft
	opShiftRight

	// These give 0 or 1.
	opEqual
	opUnequal
	opLess
	opLessOrEqual
	opGreater
	opGreaterOrEqual
	opLogicalAnd
	opLogicalOr
)

func intConstant(n int) *expr { return &expr{op: opNumber, ctype: cInt, number: uint64(n)} }

// folded returns the value of an operation on constants, and any other as it is.
func (e *expr) folded() *expr {
	if e.x.op != opNumber || e.y != nil && e.y.op != opNumber {
		return e
	}
	var s sample
	if n := s.number(e); !s.bad {
		return &expr{op: opNumber, ctype: e.ctype, number: n}
	}
	return e
}

// A sample evaluates expressions on its raw data.
type sample struct {
	formats *Formats
	raw     []byte
	bad     bool // an expression had no value, as after a read outside raw
}

func (s *sample) bytes(f *Field) []byte {
	data, ok := f.bytes(s.raw)
	s.bad = s.bad || !ok
	return data
}

// elements returns the first count elements of an array, each of size bytes.
func (s *sample) elements(f *Field, count, size uint64) []byte {
	data := s.bytes(f)
	if !isIntegerSize(int(size)) || size > 8 || count > uint64(len(data))/size {
		s.bad = true
		return nil
	}
	return data[:count*size]
}

func (s *sample) number(e *expr) uint64 {
	switch e.op {
	case opNumber:
		return e.number
	case opField:
		return e.convert(s.formats.integer(s.bytes(e.field)))
	case opLength:
		return uint64(len(s.bytes(e.field)))
	case opIndex:
		data := s.elements(e.field, s.number(e.x)+1, uint64(e.size))
		if len(data) == 0 {
			s.bad = true
			return 0
		}
		return e.convert(s.formats.integer(data[len(data)-e.size:]))
	case opCast:
		return e.convert(s.number(e.x))
	case opChoose:
		return e.convert(s.number(s.choice(e)))
	case opLogicalAnd:
		return truth(s.number(e.x) != 0 && s.number(e.y) != 0)
	case opLogicalOr:
		return truth(s.number(e.x) != 0 || s.number(e.y) != 0)
	}
	x, y := s.number(e.x), s.number(e.y)
	if e.op >= opEqual {
		return truth(compare(e.op, commonType(e.x.ctype, e.y.ctype), x, y))
	}
	return e.convert(s.arithmetic(e.op, e.signed, e.convert(x), e.convert(y)))
}

func (s *sample) choice(e *expr) *expr {
	if s.number(e.x) != 0 {
		return e.y
	}
	return e.z
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func compare(op op, t ctype, x, y uint64) bool {
	order := cmp.Compare(t.convert(x), t.convert(y))
	if t.signed {
		order = cmp.Compare(int64(x), int64(y))
	}
	switch op {
	case opEqual:
		return order == 0
	case opUnequal:
		return order != 0
	case opLess:
		return order < 0
	case opLessOrEqual:
		return order <= 0
	case opGreater:
		return order > 0
	default:
		return order >= 0
	}
}

func (s *sample) arithmetic(op op, signed bool, x, y uint64) uint64 {
	switch op {
	case opAdd:
		return x + y
	case opSubtract:
		return x - y
	case opMultiply:
		return x * y
	case opAnd:
		return x & y
	case opOr:
		return x | y
	case opXor:
		return x ^ y
	case opShiftLeft:
		return x << y
	case opShiftRight:
		if signed {
			return uint64(int64(x) >> y)
		}
		return x >> y
	}
	if y == 0 {
		s.bad = true
		return 0
	}
	quotient := x / y
	if signed {
		quotient = uint64(int64(x) / int64(y))
	}
	if op == opRemainder {
		return x - quotient*y
	}
	return quotient
}
