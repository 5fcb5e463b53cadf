package perfdata

import (
	"encoding/binary"
	"iter"
)

// A protoField is a field of a protocol buffer message.
type protoField struct {
	number uint64
	value  uint64 // of a varint
	data   []byte // of any other type
}

// protoFields reads all the rest as a message, up to any flaw.
func (f *fields) protoFields() iter.Seq[protoField] {
	const varint, fixed64, delimited, fixed32 = 0, 1, 2, 5
	return func(yield func(protoField) bool) {
		for len(f.rest) > 0 {
			tag := f.varint()
			field := protoField{number: tag >> 3}
			switch tag & 7 {
			case varint:
				field.value = f.varint()
			case fixed64:
				field.data = f.bytes(8)
			case delimited:
				field.data = f.bytes(f.varint())
			case fixed32:
				field.data = f.bytes(4)
			default:
				f.short = true
			}
			if f.short || !yield(field) {
				return
			}
		}
	}
}

// nestedProtoFields reads a message inside f's. A flaw in it is one in f.
func (f *fields) nestedProtoFields(message []byte) iter.Seq[protoField] {
	return func(yield func(protoField) bool) {
		inner := fields{rest: message}
		inner.protoFields()(yield)
		f.short = f.short || inner.short
	}
}

func (f *fields) varint() uint64 {
	value, size := binary.Uvarint(f.rest)
	if size <= 0 {
		f.rest, f.short = nil, true
		return 0
	}
	f.rest = f.rest[size:]
	return value
}
