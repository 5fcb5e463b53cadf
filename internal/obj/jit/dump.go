package jit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/perfrep/perfrep/internal/addr"
)

// A Dump is the content of a jitdump file.
type Dump struct {
	// Opened is the header's time on the clock of the loads. V8 and its imitators
	// write the time of day there instead, which is then in OpenedWall.
	Opened     uint64
	OpenedWall time.Time
	// Cycles means that times count CPU cycles, not nanoseconds of CLOCK_MONOTONIC.
	Cycles bool

	Functions []Function // by the offsets of their code in the file
	Loads     []Load     // in order of time

	// Damage says where reading stopped, if that was before the end.
	Damage error
}

// A Load says that a function was put, or moved, to a range of addresses.
type Load struct {
	Time       uint64
	Start, End addr.Virtual
	Function   int // index in [Dump.Functions]
}

const (
	dumpMagic  = 0x4A695444
	flagCycles = 1

	headerSize = 40 // magic, version, size, machine, padding, pid; time, flags
	prefixSize = 16 // of each record: type, size; time
	loadSize   = 40 // pid, tid; vma, address, size, index. The name and the code follow.
	moveSize   = 48 // pid, tid; vma, old address, new address, size, index

	typeLoad = 0
	typeMove = 1
)

// ParseDump reads a jitdump file of either byte order, as far as its records
// are whole: the runtime may have been killed, or may still be writing.
func ParseDump(data []byte) (*Dump, error) {
	if len(data) < headerSize {
		return nil, errors.New("too short for a jitdump file")
	}
	p := dumpParser{order: binary.LittleEndian, byIndex: map[uint64]int{}}
	if p.order.Uint32(data) != dumpMagic {
		p.order = binary.BigEndian
	}
	if p.order.Uint32(data) != dumpMagic {
		return nil, errors.New("not a jitdump file")
	}
	size := uint64(p.order.Uint32(data[8:]))
	if size < headerSize || size > uint64(len(data)) {
		return nil, fmt.Errorf("a jitdump header of %d bytes", size)
	}
	p.records(data, int(size))
	// Threads take the time before they take their turn at the file.
	slices.SortStableFunc(p.Loads, func(a, b Load) int { return cmp.Compare(a.Time, b.Time) })
	p.Cycles = p.order.Uint64(data[32:])&flagCycles != 0
	p.setOpened(p.order.Uint64(data[24:]))
	return &p.Dump, nil
}

type dumpParser struct {
	Dump
	order   binary.ByteOrder
	indexes []uint64 // the runtime's number for each function
	// byIndex leads back, for the first indexed functions. Most dumps have no move, and never need it.
	byIndex map[uint64]int
	indexed int
}

func (p *dumpParser) records(data []byte, at int) {
	for len(data)-at >= prefixSize {
		record := data[at:]
		size := uint64(p.order.Uint32(record[4:]))
		if size < prefixSize || size > uint64(len(record)) {
			break
		}
		when, body := p.order.Uint64(record[8:]), record[prefixSize:size]
		switch kind := p.order.Uint32(record); {
		case kind == typeLoad && len(body) >= loadSize:
			p.load(when, body, at+prefixSize)
		case kind == typeMove && len(body) >= moveSize:
			p.move(when, body)
		}
		at += int(size)
	}
	if len(bytes.TrimLeft(data[at:], "\x00")) > 0 { // some runtimes grow the file ahead of its records
		p.Damage = fmt.Errorf("the record at byte %d of %d is broken or cut short", at, len(data))
	}
}

func (p *dumpParser) load(when uint64, body []byte, bodyOffset int) {
	start, size, index := p.order.Uint64(body[16:]), p.order.Uint64(body[24:]), p.order.Uint64(body[32:])
	name, code, _ := bytes.Cut(body[loadSize:], []byte{0})
	if size == 0 || size > uint64(len(code)) {
		return
	}
	offset := addr.Offset(bodyOffset + len(body) - len(code))
	p.indexes = append(doubleIfFull(p.indexes), index)
	p.Functions = append(doubleIfFull(p.Functions), Function{Name: string(name), Start: offset, End: offset + addr.Offset(size)})
	p.place(when, start, len(p.Functions)-1)
}

func (p *dumpParser) move(when uint64, body []byte) {
	for ; p.indexed < len(p.indexes); p.indexed++ {
		p.byIndex[p.indexes[p.indexed]] = p.indexed
	}
	if function, known := p.byIndex[p.order.Uint64(body[40:])]; known {
		p.place(when, p.order.Uint64(body[24:]), function)
	}
}

func (p *dumpParser) place(when, start uint64, function int) {
	f := p.Functions[function]
	if end := start + uint64(f.End-f.Start); end > start {
		p.Loads = append(doubleIfFull(p.Loads), Load{when, addr.Virtual(start), addr.Virtual(end), function})
	}
}

// doubleIfFull doubles a full slice. append's small steps would copy a large one five times over.
func doubleIfFull[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

// setOpened works out which clock the header's time is on.
func (d *Dump) setOpened(stamp uint64) {
	const (
		longestWait        = uint64(time.Hour) // for the first load
		year2010, year2100 = 1262304000e6, 4102444800e6
	)
	switch {
	case len(d.Loads) > 0 && stamp <= d.Loads[0].Time && d.Loads[0].Time-stamp < longestWait:
		d.Opened = stamp
	case !d.Cycles && year2010 < stamp && stamp < year2100:
		d.OpenedWall = time.UnixMicro(int64(stamp))
	}
}
