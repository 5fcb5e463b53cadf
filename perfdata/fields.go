package perfdata

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// byteOrder decodes integers. Unlike binary.ByteOrder it costs no interface call.
type byteOrder struct{ big bool }

func (o byteOrder) u16(b []byte) uint16 {
	v := binary.LittleEndian.Uint16(b)
	if o.big {
		return bits.ReverseBytes16(v)
	}
	return v
}

func (o byteOrder) u32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if o.big {
		return bits.ReverseBytes32(v)
	}
	return v
}

func (o byteOrder) u64(b []byte) uint64 {
	v := binary.LittleEndian.Uint64(b)
	if o.big {
		return bits.ReverseBytes64(v)
	}
	return v
}

// kind returns the type of the record that data starts with.
func (o byteOrder) kind(data []byte) RecordType { return RecordType(o.u32(data)) }

// record returns the record that data starts with. Its size has been validated, but a mapped file can change.
func (o byteOrder) record(data []byte) []byte {
	return data[:min(max(int(o.u16(data[6:])), recordHeaderSize), len(data))]
}

// bitField converts between a 64-bit C bit-field as read in this byte order and
// the layout that has its first member in bit 0. Big-endian compilers fill
// bit-fields from the top down.
func (o byteOrder) bitField(v uint64) uint64 {
	if o.big {
		return bits.Reverse64(v)
	}
	return v
}

// fields reads consecutive values from untrusted bytes. A read past the end
// yields zeros and sets short, so that callers need check only once.
type fields struct {
	order byteOrder
	rest  []byte
	short bool
}

// array returns the bytes of count elements of the given size.
func (f *fields) array(count, size uint64) []byte {
	overflow, n := bits.Mul64(count, size)
	if overflow != 0 || n > uint64(len(f.rest)) {
		f.rest, f.short = nil, true
		return nil
	}
	b := f.rest[:n]
	f.rest = f.rest[n:]
	return b
}

func (f *fields) bytes(n uint64) []byte { return f.array(n, 1) }

func (f *fields) u16() uint16 {
	if b := f.bytes(2); b != nil {
		return f.order.u16(b)
	}
	return 0
}

func (f *fields) u32() uint32 {
	if b := f.bytes(4); b != nil {
		return f.order.u32(b)
	}
	return 0
}

func (f *fields) i32() int32 { return int32(f.u32()) }

func (f *fields) u64() uint64 {
	if b := f.bytes(8); b != nil {
		return f.order.u64(b)
	}
	return 0
}

// u64If reads a value that is there only when present is set.
func (f *fields) u64If(present bool) uint64 {
	if present {
		return f.u64()
	}
	return 0
}

// cString reads up to and including a NUL.
func (f *fields) cString() string {
	text, rest, found := bytes.Cut(f.rest, []byte{0})
	f.rest, f.short = rest, f.short || !found
	return string(text)
}

// sizedString reads a header string: a length, then that many padded bytes.
func (f *fields) sizedString() string { return untilNUL(f.bytes(uint64(f.u32()))) }

// appendWords reads count 64-bit values onto dst.
func appendWords[T ~uint64](dst []T, f *fields, count uint64) []T {
	b, start := f.array(count, 8), len(dst)
	dst = slices.Grow(dst, len(b)/8)[:start+len(b)/8]
	words := dst[start:]
	// Call chains make this hot, and in this machine's byte order it is a plain copy.
	copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(b)), b)
	if nativeIsBig := binary.NativeEndian.Uint16([]byte{0, 1}) == 1; f.order.big != nativeIsBig {
		for i, word := range words {
			words[i] = T(bits.ReverseBytes64(uint64(word)))
		}
	}
	return dst
}

func untilNUL(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}
