package unwind

import (
	"errors"

	"github.com/perfrep/perfrep/internal/addr"
)

// An Address is a virtual address in the unwound process: a uint64 with a type
// of its own, which the Address of every other package shares.
type Address = addr.Virtual

// An Offset is a position in a mapped file: a uint64 with a type of its own,
// which the Offset of every other package shares.
type Offset = addr.Offset

// Memory is the memory of a process, or as much of it as was kept.
type Memory interface {
	// Read fills p with the bytes at an address. If it can't fill all of p, it
	// returns how many bytes it did read, and an error.
	Read(p []byte, at Address) (int, error)
}

// A Snapshot is a copy of one range of memory, such as a sample's stack dump.
type Snapshot struct {
	Base Address // of Data[0]
	Data []byte
}

var errOutsideSnapshot = errors.New("address outside the snapshot")

// Read implements [Memory].
func (s *Snapshot) Read(p []byte, at Address) (int, error) {
	n := copy(p, s.from(at))
	if n < len(p) {
		return n, errOutsideSnapshot
	}
	return n, nil
}

func (s *Snapshot) from(at Address) []byte {
	return s.Data[min(uint64(at-s.Base), uint64(len(s.Data))):]
}

// Code tells what a process has mapped.
type Code interface {
	Find(pc Address) Region
}

// A Region describes the mapping at an address. The zero Region is unmapped memory.
type Region struct {
	Table       *Table // nil for JIT code, and for a file that isn't at hand
	Offset      Offset // of the address, in the Table's file
	Executable  bool
	MissingFile bool // a file is mapped, but isn't at hand
}
