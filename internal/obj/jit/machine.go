package jit

import (
	"debug/elf"
	"encoding/binary"
)

// Machine returns what a jitdump file's code runs on, or EM_NONE for any other file.
func Machine(data []byte) (_ elf.Machine, bigEndian bool) {
	r, err := newDumpReader(data)
	if err != nil {
		return elf.EM_NONE, false
	}
	return elf.Machine(r.order.Uint32(data[12:])), r.order == binary.BigEndian
}
