package elffile

import (
	"bytes"
	"encoding/binary"
)

// An encoding is a file's class and byte order. It stands in for
// [binary.ByteOrder] where a call through an interface would cost too much.
type encoding struct{ wide, big bool }

// A recordSize is the size of a structure in each class.
type recordSize struct{ narrow, wide int }

var (
	fileHeaderSize    = recordSize{52, 64}
	sectionHeaderSize = recordSize{40, 64}
	programHeaderSize = recordSize{32, 56}
	symbolSize        = recordSize{16, 24}
)

func (e encoding) sizeOf(r recordSize) int {
	if e.wide {
		return r.wide
	}
	return r.narrow
}

func (e encoding) wordSize() int { return e.sizeOf(recordSize{4, 8}) }

func (e encoding) uint16(b []byte) uint16 {
	if e.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (e encoding) uint32(b []byte) uint32 {
	if e.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (e encoding) uint64(b []byte) uint64 {
	if e.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}

// A cursor reads the fields of a structure whose length has been checked.
type cursor struct {
	encoding
	rest []byte
}

func (e encoding) cursor(b []byte) *cursor { return &cursor{e, b} }

func (c *cursor) skip(n int) { c.rest = c.rest[n:] }

func (c *cursor) take(n int) []byte {
	field := c.rest[:n]
	c.skip(n)
	return field
}

func (c *cursor) half() uint16 { return c.uint16(c.take(2)) }

func (c *cursor) word32() uint32 { return c.uint32(c.take(4)) }

// word reads a field that is as wide as an address.
func (c *cursor) word() uint64 {
	if c.wide {
		return c.uint64(c.take(8))
	}
	return uint64(c.word32())
}

// stringAt returns up to limit bytes of the string at offset in a string table.
func stringAt(table []byte, offset uint32, limit int) []byte {
	if uint64(offset) >= uint64(len(table)) {
		return nil
	}
	rest := table[offset:]
	text, _, _ := bytes.Cut(rest[:min(len(rest), limit)], []byte{0})
	return text
}
