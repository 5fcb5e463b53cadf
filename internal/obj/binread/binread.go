// Package binread reads the integers and strings that DWARF and its relatives
// are made of, from untrusted bytes.
package binread

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A Reader is a position in a slice. A read past the end yields zeros and sets
// Bad, so that callers need check only once.
type Reader struct {
	Data      []byte
	Pos       int
	BigEndian bool
	Bad       bool
}

// New returns a Reader that is at an offset in data.
func New(data []byte, offset uint64, order binary.ByteOrder) Reader {
	r := Reader{Data: data, BigEndian: order == binary.BigEndian}
	r.Seek(offset)
	return r
}

// Seek moves to an offset from the start.
func (r *Reader) Seek(offset uint64) {
	if offset > uint64(len(r.Data)) {
		r.Fail()
	} else {
		r.Pos = int(offset)
	}
}

// Fail sets Bad and moves to the end.
func (r *Reader) Fail() { r.Pos, r.Bad = len(r.Data), true }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.Data) - r.Pos }

// Bytes reads n bytes, which stay part of Data.
func (r *Reader) Bytes(n uint64) []byte {
	if n > uint64(r.Len()) {
		r.Fail()
		return nil
	}
	r.Pos += int(n)
	return r.Data[r.Pos-int(n) : r.Pos]
}

// U8 reads a byte.
func (r *Reader) U8() uint8 {
	if uint(r.Pos) >= uint(len(r.Data)) {
		r.Bad = true
		return 0
	}
	r.Pos++
	return r.Data[r.Pos-1]
}

// Uint reads an unsigned integer of 1 to 8 bytes.
func (r *Reader) Uint(size int) uint64 {
	var word [8]byte
	if size < 1 || size > len(word) || size > r.Len() {
		r.Fail()
		return 0
	}
	source := r.Data[r.Pos:]
	if len(source) < len(word) {
		copy(word[:], source)
		source = word[:]
	}
	r.Pos += size
	value, surplus := binary.LittleEndian.Uint64(source), uint(64-8*size)
	if r.BigEndian {
		return bits.ReverseBytes64(value) >> surplus
	}
	return value << surplus >> surplus
}

// Int reads a signed integer of 1 to 8 bytes.
func (r *Reader) Int(size int) int64 {
	surplus := uint(64 - 8*size)
	return int64(r.Uint(size)<<surplus) >> surplus
}

// ULEB reads an unsigned LEB128 number. Bits beyond 64 are dropped.
func (r *Reader) ULEB() uint64 {
	value, _ := r.leb()
	return value
}

// SLEB reads a signed LEB128 number.
func (r *Reader) SLEB() int64 {
	value, width := r.leb()
	surplus := 64 - min(width, 64)
	return int64(value<<surplus) >> surplus
}

// maxLEB is the length in bytes of the longest number: ten hold 64 bits, and
// assemblers may pad. Without it, entries that share one endless number would
// take quadratic time.
const maxLEB = 32

func (r *Reader) leb() (value uint64, width uint) {
	for width < 7*maxLEB {
		b := r.U8()
		value |= uint64(b&0x7f) << width
		if width += 7; b < 0x80 {
			return value, width
		}
	}
	r.Fail()
	return 0, width
}

// CString reads up to and including a NUL, and returns what came before it.
func (r *Reader) CString() []byte {
	n := bytes.IndexByte(r.Data[r.Pos:], 0)
	if n < 0 {
		r.Fail()
		return nil
	}
	return r.Bytes(uint64(n) + 1)[:n]
}

// Unit reads DWARF's initial length. It returns a Reader that is at the content
// and ends with it, and the size of offsets there; r moves past it.
func (r *Reader) Unit() (content Reader, offsetSize int) {
	length, offsetSize := r.Uint(4), 4
	if length == 1<<32-1 {
		length, offsetSize = r.Uint(8), 8
	}
	content = *r
	r.Bytes(length)
	if content.Data = r.Data[:r.Pos]; r.Bad {
		content.Fail()
	}
	return content, offsetSize
}
