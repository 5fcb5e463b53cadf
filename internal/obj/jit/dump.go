package jit

import (
	"bytes"
	"cmp"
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

	headerSize    = 40 // magic, version, size, machine, padding, pid; time, flags
	prefixSize    = 16 // of each record: type, size; time
	loadSize      = 40 // pid, tid; vma, address, size, index. The name and the code follow.
	moveSize      = 48 // pid, tid; vma, old address, new address, size, index
	unwindingSize = 24 // the sizes of the data, of its .eh_frame_hdr, and of what is mapped

	typeLoad      = 0
	typeMove      = 1
	typeUnwinding = 4
)

// ParseDump reads a jitdump file of either byte order, as far as its records
// are whole: the runtime may have been killed, or may still be writing.
func ParseDump(data []byte) (*Dump, error) {
	r, err := newDumpReader(data)
	if err != nil {
		return nil, err
	}
	p := dumpParser{dumpReader: r, byIndex: map[uint64]int{}}
	for p.next() {
		switch {
		case p.kind == typeLoad:
			p.load()
		case p.kind == typeMove && len(p.body) >= moveSize:
			p.move()
		}
	}
	if len(bytes.TrimLeft(data[p.at:], "\x00")) > 0 { // some runtimes grow the file ahead of its records
		p.Damage = fmt.Errorf("the record at byte %d of %d is broken or cut short", p.at, len(data))
	}
	// Threads take the time before they take their turn at the file.
	slices.SortStableFunc(p.Loads, func(a, b Load) int { return cmp.Compare(a.Time, b.Time) })
	p.Cycles = p.order.Uint64(data[32:])&flagCycles != 0
	p.setOpened(p.order.Uint64(data[24:]))
	return &p.Dump, nil
}

type dumpParser struct {
	Dump
	dumpReader
	indexes []uint64 // the runtime's number for each function
	// byIndex leads back, for the first indexed functions. Most dumps have no move, and never need it.
	byIndex map[uint64]int
	indexed int
}

func (p *dumpParser) load() {
	name, start, end := p.code()
	if start == end {
		return
	}
	p.indexes = append(doubleIfFull(p.indexes), p.order.Uint64(p.body[32:]))
	p.Functions = append(doubleIfFull(p.Functions), Function{Name: string(name), Start: start, End: end})
	p.place(p.order.Uint64(p.body[16:]), len(p.Functions)-1)
}

func (p *dumpParser) move() {
	for ; p.indexed < len(p.indexes); p.indexed++ {
		p.byIndex[p.indexes[p.indexed]] = p.indexed
	}
	if function, known := p.byIndex[p.order.Uint64(p.body[40:])]; known {
		p.place(p.order.Uint64(p.body[24:]), function)
	}
}

func (p *dumpParser) place(start uint64, function int) {
	f := p.Functions[function]
	if end := start + uint64(f.End-f.Start); end > start {
		p.Loads = append(doubleIfFull(p.Loads), Load{p.time, addr.Virtual(start), addr.Virtual(end), function})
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
