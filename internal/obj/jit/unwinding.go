package jit

import (
	"debug/elf"
	"encoding/binary"

	"github.com/perfrep/perfrep/internal/addr"
)

// An Unwinding is the call frame information that a runtime gave for one function.
type Unwinding struct {
	Start, End addr.Offset // of the function's code in the file
	EHFrame    []byte      // part of the file
	Distance   uint64      // from the code to the EHFrame, as its relative addresses assume
}

// ParseUnwinding returns a jitdump file's machine, and its functions that have
// call frame information, in the order of the file.
func ParseUnwinding(data []byte) (elf.Machine, []Unwinding, error) {
	r, err := newDumpReader(data)
	if err != nil || r.order != binary.LittleEndian { // no other machine's stacks are unwound
		return elf.EM_NONE, nil, err
	}
	var all []Unwinding
	var next Unwinding // a record describes the load that follows it
	for r.next() {
		switch r.kind {
		case typeUnwinding:
			next.EHFrame, next.Distance = r.ehFrame()
		case typeLoad:
			if _, next.Start, next.End = r.code(); len(next.EHFrame) > 0 && next.Start < next.End {
				next.Distance += (uint64(next.End-next.Start) + 7) &^ 7 // the data follows the code, aligned
				all = append(doubleIfFull(all), next)
			}
			next = Unwinding{}
		}
	}
	return elf.Machine(r.order.Uint32(data[12:])), all, nil
}

// ehFrame returns the .eh_frame in an unwinding record's data, and where in the data it begins.
func (r *dumpReader) ehFrame() (frames []byte, at uint64) {
	if len(r.body) <= unwindingSize {
		return nil, 0
	}
	size, header, data := r.order.Uint64(r.body), r.order.Uint64(r.body[8:]), r.body[unwindingSize:]
	if size > uint64(len(data)) || header > size {
		return nil, 0
	}
	// The specification has .eh_frame_hdr first; V8 and CPython put it last. It
	// begins with its version, and an entry of .eh_frame with an even length.
	const headerVersion = 1
	if data[0] == headerVersion {
		return data[header:size], header
	}
	return data[:size-header], 0
}
