// Package cfi finds a function's call frame information in an ELF file, as
// DWARF 5 section 6.4 and the Linux Standard Base define it.
package cfi

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/binread"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// A Table finds FDEs by address. It reads nothing until asked, and is safe for
// concurrent use.
type Table struct {
	indexes []func() *index // in order of preference
}

// New returns the table of a binary's .eh_frame and .debug_frame, and of the
// .debug_frame of its debug file, which is asked for only if those have no answer.
func New(binary *elffile.File, debug func() *elffile.File) *Table {
	return &Table{[]func() *index{
		sync.OnceValue(func() *index { return ehFrame(binary) }),
		sync.OnceValue(func() *index { return debugFrame(binary) }),
		sync.OnceValue(func() *index {
			if debug == nil {
				return nil
			}
			return debugFrame(debug())
		}),
	}}
}

// FindInEHFrame returns the FDE that covers pc in a bare .eh_frame of a 64-bit,
// little-endian machine, which lies at the given address. It reads all of it.
func FindInEHFrame(data []byte, address, pc addr.ELF) (FDE, bool) {
	return scan(section{data: data, address: address, order: binary.LittleEndian, wordSize: 8}).find(pc)
}

// Find returns the FDE that covers an address.
func (t *Table) Find(pc addr.ELF) (FDE, bool) { return findIn(t.indexes, pc) }

// FindInBinary is like [Table.Find], but never asks for the debug file.
func (t *Table) FindInBinary(pc addr.ELF) (FDE, bool) {
	return findIn(t.indexes[:len(t.indexes)-1], pc)
}

func findIn(indexes []func() *index, pc addr.ELF) (FDE, bool) {
	for _, load := range indexes {
		if x := load(); x != nil {
			if fde, ok := x.find(pc); ok {
				return fde, true
			}
		}
	}
	return FDE{}, false
}

// A section is .eh_frame, .eh_frame_hdr or .debug_frame.
type section struct {
	data        []byte
	address     addr.ELF
	order       binary.ByteOrder
	wordSize    int
	forDebugger bool // it is .debug_frame
}

func newSection(f *elffile.File, data []byte, address addr.ELF) section {
	s := section{data: data, address: address, order: f.ByteOrder, wordSize: 8}
	if f.Class == elf.ELFCLASS32 {
		s.wordSize = 4
	}
	return s
}

func (s *section) reader(offset uint64) binread.Reader { return binread.New(s.data, offset, s.order) }

// An index lists a section's FDEs by the start of their code.
type index struct {
	section
	// last returns the offset of the last FDE that starts at or before an address.
	last func(pc addr.ELF) (offset uint64, ok bool)
}

func (x *index) find(pc addr.ELF) (FDE, bool) {
	offset, ok := x.last(pc)
	if !ok {
		return FDE{}, false
	}
	fde, ok := x.readFDE(offset)
	return fde, ok && fde.Start <= pc && pc < fde.End
}

func ehFrame(f *elffile.File) *index {
	for _, segment := range f.Segments {
		if segment.Type == elf.PT_GNU_EH_FRAME {
			if x := linkersIndex(f, newSection(f, f.SegmentData(segment), segment.Addr)); x != nil {
				return x
			}
		}
	}
	if s := f.Section(".eh_frame"); s != nil {
		return scan(newSection(f, s.Data(), s.Addr))
	}
	return nil
}

// linkersIndex uses the sorted table of .eh_frame_hdr in place.
func linkersIndex(f *elffile.File, header section) *index {
	const entrySize = 8
	r := header.reader(0)
	version, framesAs, countAs, tableAs := r.U8(), encoding(r.U8()), encoding(r.U8()), encoding(r.U8())
	if version != 1 || countAs == omitted || tableAs != fromSection|formatS4 {
		return nil
	}
	frames, count := header.pointer(&r, framesAs), header.number(&r, countAs)
	data := f.Loaded(frames)
	if r.Bad || count == 0 || count > uint64(r.Len()/entrySize) || data == nil {
		return nil
	}
	table, swapped := r.Bytes(count*entrySize), r.BigEndian
	address := func(at int) addr.ELF {
		word := binary.LittleEndian.Uint32(table[at:])
		if swapped {
			word = bits.ReverseBytes32(word)
		}
		return header.address + addr.ELF(int32(word))
	}
	return &index{newSection(f, data, frames), func(pc addr.ELF) (uint64, bool) {
		after := sort.Search(int(count), func(i int) bool { return address(i*entrySize) > pc })
		return uint64(address(max(after-1, 0)*entrySize+4) - frames), after > 0
	}}
}

func debugFrame(f *elffile.File) *index {
	if f == nil {
		return nil
	}
	data, _ := f.DebugSection(".debug_frame").Content() // a damaged section describes nothing
	s := newSection(f, data, 0)
	s.forDebugger = true
	return scan(s)
}

// scan indexes a section by reading all of it.
func scan(s section) *index {
	type listed struct {
		start  addr.ELF
		offset uint64
	}
	var list []listed
	for r := s.reader(0); r.Len() > 0; {
		offset := uint64(r.Pos)
		if _, _, isCIE := s.entry(&r); isCIE {
			continue
		}
		// The linker leaves the FDEs of functions that it dropped at address 0.
		if fde, ok := s.readFDE(offset); ok && fde.Start != 0 {
			list = append(list, listed{fde.Start, offset})
		}
	}
	slices.SortStableFunc(list, func(a, b listed) int { return cmp.Compare(a.start, b.start) })
	return &index{s, func(pc addr.ELF) (uint64, bool) {
		after := sort.Search(len(list), func(i int) bool { return list[i].start > pc })
		if after == 0 {
			return 0, false
		}
		return list[after-1].offset, true
	}}
}
