package perfdata

import (
	"encoding/binary"
	"fmt"
)

// An encoder is the inverse of [fields]: it appends values in a byte order.
type encoder struct {
	order byteOrder
	data  []byte
}

func (e *encoder) appender() binary.AppendByteOrder {
	if e.order.big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (e *encoder) u16(values ...uint16) {
	for _, v := range values {
		e.data = e.appender().AppendUint16(e.data, v)
	}
}

func (e *encoder) u32(values ...uint32) {
	for _, v := range values {
		e.data = e.appender().AppendUint32(e.data, v)
	}
}

func (e *encoder) i32(values ...int32) {
	for _, v := range values {
		e.u32(uint32(v))
	}
}

func (e *encoder) u64(values ...uint64) {
	for _, v := range values {
		e.data = e.appender().AppendUint64(e.data, v)
	}
}

func (e *encoder) u64If(present bool, values ...uint64) {
	if present {
		e.u64(values...)
	}
}

func (e *encoder) addresses(chain []Address) {
	e.u64(uint64(len(chain)))
	for _, address := range chain {
		e.u64(uint64(address))
	}
}

// padded appends b and zeros, size bytes in all.
func (e *encoder) padded(b []byte, size int) {
	e.data = append(append(e.data, b...), make([]byte, size-len(b))...)
}

func (e *encoder) name(text string) { e.padded([]byte(text), roundUp(len(text)+1, 8)) }

func (e *encoder) sizedString(text string) {
	size := roundUp(len(text)+1, 64)
	e.u32(uint32(size))
	e.padded([]byte(text), size)
}

// record appends a header and the body that the function appends.
func (e *encoder) record(kind RecordType, misc uint16, body func()) error {
	start := len(e.data)
	e.u32(uint32(kind))
	e.u16(misc, 0)
	body()
	size := len(e.data) - start
	if size > maxRecordSize {
		e.data = e.data[:start]
		return fmt.Errorf("a %v record of %d bytes is over the format's limit of %d", kind, size, maxRecordSize)
	}
	e.appender().AppendUint16(e.data[:start+6], uint16(size))
	return nil
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

func bitIf[T uint16 | uint32](set bool, bit T) T {
	if set {
		return bit
	}
	return 0
}
