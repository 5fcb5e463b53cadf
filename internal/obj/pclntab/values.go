package pclntab

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/perfrep/perfrep/internal/addr"
)

// steps yields a table of values by program counter: each value, after the
// distance from the function's entry at which it ends.
func (t *Table) steps(offset uint32) iter.Seq2[uint64, int32] {
	return func(yield func(uint64, int32) bool) {
		end, value := uint64(0), int32(-1)
		for rest := from(t.values, uint64(offset)); offset != 0; {
			change, n := binary.Varint(rest)
			if n <= 0 || change == 0 && end > 0 {
				return
			}
			distance, m := binary.Uvarint(rest[n:])
			if m <= 0 || distance == 0 || distance > math.MaxUint32 {
				return
			}
			end, value, rest = end+distance*t.quantum, value+int32(change), rest[n+m:]
			if !yield(end, value) {
				return
			}
		}
	}
}

// valueAt returns what the table at an offset has for a distance from the entry, or -1.
func (t *Table) valueAt(offset uint32, distance uint64) int32 {
	for end, value := range t.steps(offset) {
		if distance < end {
			return value
		}
	}
	return -1
}

// FrameSize returns by how much the function at pc has lowered the stack pointer there.
func (t *Table) FrameSize(pc addr.ELF) (size int64, ok bool) {
	if !t.Holds(pc) {
		return 0, false
	}
	i := t.Index(pc)
	record := t.record(i, spField+4)
	if record == nil {
		return 0, false
	}
	size = int64(t.valueAt(t.order.Uint32(record[spField:]), uint64(pc-t.Entry(i))))
	return size, size >= 0
}
