package jit

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/addr"
)

// A dumpReader steps through the whole records of a jitdump file.
type dumpReader struct {
	data  []byte
	order binary.ByteOrder
	at    int // of the next record

	kind uint32
	time uint64
	body []byte
}

func newDumpReader(data []byte) (dumpReader, error) {
	r := dumpReader{data: data, order: binary.LittleEndian}
	if len(data) < headerSize {
		return r, errors.New("too short for a jitdump file")
	}
	if r.order.Uint32(data) != dumpMagic {
		r.order = binary.BigEndian
	}
	if r.order.Uint32(data) != dumpMagic {
		return r, errors.New("not a jitdump file")
	}
	size := uint64(r.order.Uint32(data[8:]))
	if size < headerSize || size > uint64(len(data)) {
		return r, fmt.Errorf("a jitdump header of %d bytes", size)
	}
	r.at = int(size)
	return r, nil
}

func (r *dumpReader) next() bool {
	record := r.data[r.at:]
	if len(record) < prefixSize {
		return false
	}
	size := uint64(r.order.Uint32(record[4:]))
	if size < prefixSize || size > uint64(len(record)) {
		return false
	}
	r.kind, r.time, r.body = r.order.Uint32(record), r.order.Uint64(record[8:]), record[prefixSize:size]
	r.at += int(size)
	return true
}

// code returns a load's name, and where its code is in the file. A broken load has no code.
func (r *dumpReader) code() (name []byte, start, end addr.Offset) {
	if len(r.body) < loadSize {
		return nil, 0, 0
	}
	name, code, _ := bytes.Cut(r.body[loadSize:], []byte{0})
	size := r.order.Uint64(r.body[24:])
	if size > uint64(len(code)) {
		return nil, 0, 0
	}
	start = addr.Offset(r.at - len(code))
	return name, start, start + addr.Offset(size)
}
