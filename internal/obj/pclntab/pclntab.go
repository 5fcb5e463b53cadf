// Package pclntab reads, in place, the table of functions that the Go runtime
// needs for its tracebacks, and that therefore survives stripping.
package pclntab

import (
	"bytes"
	"encoding/binary"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/once"
)

// A format is a layout of the table, named after the release that brought it.
type format uint8

const (
	go12 format = iota + 1
	go116
	go118
	go120
)

func formatOf(magic uint32) format {
	switch magic {
	case 0xfffffffb:
		return go12
	case 0xfffffffa:
		return go116
	case 0xfffffff0:
		return go118
	case 0xfffffff1:
		return go120
	default:
		return 0
	}
}

const (
	prefixSize = 8 // magic, two zeros, instruction size, pointer size
	maxName    = 1 << 20
	absent     = 1<<32 - 1 // in place of an offset
)

// A Table lists the functions of a Go program in order of address.
type Table struct {
	format  format
	order   binary.ByteOrder
	quantum uint64 // the unit of distances in code
	word    int    // the size of a pointer
	field   int    // the size of a function's entry point, and of the fields of index

	count   int
	index   []byte // count pairs of entry point and place in records, then the end of the code
	records []byte
	names   []byte
	values  []byte // the tables of values by program counter
	units   []byte // for each compilation unit, the places of its files' names
	files   []byte

	namesAt uint64   // the distance of names from the header
	base    addr.ELF // what entry points are relative to
	twoABIs bool     // whether the linker tells ABI0 functions by a suffix

	file         *elffile.File
	funcdataBase addr.ELF                // since Go 1.18, what funcdata is relative to
	texts        once.Map[*byte, string] // the names that have been copied

	functionsOnce sync.Once
	functions     []atomic.Pointer[function] // those that have been decoded
}

// parse returns the table at the start of data, or nil.
func parse(data []byte, order binary.ByteOrder) *Table {
	if len(data) < prefixSize+8*8 || data[4] != 0 || data[5] != 0 {
		return nil
	}
	t := &Table{format: formatOf(order.Uint32(data)), order: order, quantum: uint64(data[6]), word: int(data[7])}
	if t.format == 0 || t.quantum == 0 || t.word != 4 && t.word != 8 {
		return nil
	}
	header := func(i int) uint64 { return t.uint(data[prefixSize+i*t.word:], t.word) }
	t.field = t.word
	if t.format == go12 {
		t.index, t.records, t.names, t.values = data[prefixSize+t.word:], data, data, data
	} else {
		first := 2 // the offsets follow the numbers of functions and of files
		if t.format >= go118 {
			first, t.field = 3, 4 // and the start of the text, which Go 1.26 leaves unset
		}
		t.namesAt = header(first)
		t.names, t.values, t.records = from(data, t.namesAt), from(data, header(first+3)), from(data, header(first+4))
		t.index, t.units, t.files = t.records, from(data, header(first+1)), from(data, header(first+2))
	}
	count, fields := header(0), len(t.index)/t.field
	if count == 0 || count >= uint64(fields+1)/2 {
		return nil
	}
	t.count = int(count)
	return t
}

func from(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

func (t *Table) uint(data []byte, size int) uint64 {
	if size == 8 {
		return t.order.Uint64(data)
	}
	return uint64(t.order.Uint32(data))
}

// Len returns the number of functions.
func (t *Table) Len() int { return t.count }

// Entry returns the address of function i. Entry(Len()) is the end of the last.
func (t *Table) Entry(i int) addr.ELF {
	return t.base + addr.ELF(t.uint(t.index[2*i*t.field:], t.field))
}

// Holds reports whether pc is in one of the functions.
func (t *Table) Holds(pc addr.ELF) bool { return t.Entry(0) <= pc && pc < t.Entry(t.count) }

// Index returns the function at pc, which t must hold.
func (t *Table) Index(pc addr.ELF) int {
	return sort.Search(t.count, func(i int) bool { return t.Entry(i+1) > pc })
}

func (t *Table) isOrdered() bool {
	for i := range t.count {
		if t.Entry(i) > t.Entry(i+1) {
			return false
		}
	}
	return true
}

// The places of the fields in a function's record, counted from after the entry point.
const (
	nameField      = 0
	spField        = 12
	fileField      = 16
	lineField      = 20
	pcdataField    = 24 // how many offsets lie between the fixed fields and those of funcdata
	unitField      = 28
	startLineField = 32 // since Go 1.20
	go118Flags     = 33
	go120Flags     = 37
	flagAssembly   = 4
)

// record returns function i's record, or nil if it lacks the first size bytes.
func (t *Table) record(i, size int) []byte {
	record := from(t.records, t.uint(t.index[(2*i+1)*t.field:], t.field))
	if len(record) < t.field+size {
		return nil
	}
	return record[t.field:]
}

// Size returns the size of function i. That is the reach of its table of stack
// depths, which leaves out what the linker has put before the next function.
func (t *Table) Size(i int) uint64 {
	room, record := uint64(t.Entry(i+1)-t.Entry(i)), t.record(i, spField+4)
	if record == nil {
		return 0
	}
	offset := t.order.Uint32(record[spField:])
	if offset == 0 { // not compiled by Go, but linked by it
		return room
	}
	var size uint64
	for end := range t.steps(offset) {
		if size = end; size >= room {
			break
		}
	}
	return min(size, room)
}

// Name returns the name of function i, spelled as the linker does in .symtab.
// The exception is a wrapper by which assembly calls Go: nothing here tells
// that it has the suffix ".abi0" there.
func (t *Table) Name(i int) []byte {
	record := t.record(i, nameField+4)
	if record == nil {
		return nil
	}
	name := bytes.ReplaceAll(cString(t.names, t.order.Uint32(record[nameField:])), []byte("·"), []byte("."))
	if t.twoABIs && t.isDeclaredABI0(i) {
		name = append(name, ".abi0"...)
	}
	return name
}

func cString(data []byte, offset uint32) []byte {
	rest := from(data, uint64(offset))
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxName)], []byte{0})
	return text
}

// flagsField is followed by a byte of padding, the number of funcdata, and the offsets of pcdata.
func (t *Table) flagsField() int {
	if t.format == go120 {
		return go120Flags
	}
	return go118Flags
}

// isDeclaredABI0 reports whether function i is assembly that takes arguments on
// the stack and has a declaration in Go. Only such assembly has a map of its
// arguments, which is the first of its funcdata.
func (t *Table) isDeclaredABI0(i int) bool {
	flags := t.flagsField()
	record := t.record(i, flags+3) // flags, padding, number of funcdata
	if record == nil || record[flags]&flagAssembly == 0 || record[flags+2] == 0 {
		return false
	}
	funcdata := from(record[flags+3:], 4*uint64(t.order.Uint32(record[pcdataField:])))
	return len(funcdata) >= 4 && t.order.Uint32(funcdata) != absent
}
