package perfdata

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A protoValue is a varint, or the bytes of a string or nested message.
type protoValue struct {
	integer uint64
	bytes   []byte
}

// protoFields yields the fields of a protocol buffer message that is part of f.
// If the message is malformed, it sets f.short.
func (f *fields) protoFields(message []byte) iter.Seq2[protowire.Number, protoValue] {
	return func(yield func(protowire.Number, protoValue) bool) {
		for len(message) > 0 {
			number, kind, size := protowire.ConsumeField(message)
			if size < 0 {
				f.short = true
				return
			}
			var value protoValue
			switch _, _, tagSize := protowire.ConsumeTag(message); kind {
			case protowire.VarintType:
				value.integer, _ = protowire.ConsumeVarint(message[tagSize:])
			case protowire.BytesType:
				value.bytes, _ = protowire.ConsumeBytes(message[tagSize:])
			}
			if message = message[size:]; !yield(number, value) {
				return
			}
		}
	}
}
