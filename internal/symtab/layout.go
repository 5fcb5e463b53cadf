package symtab

import (
	"bytes"
	"debug/elf"
	"fmt"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// fileLayout returns the segments of the file that ran.
func fileLayout(f *elffile.File) (elffile.Layout, error) {
	if !isSplitDebug(f) {
		return f.Loads, nil
	}
	if layout := recoverLayout(f); hasCode(layout) {
		return layout, nil
	}
	return nil, fmt.Errorf("%w: the debug file alone does not tell where the code is in the binary", ErrNoSymbols)
}

// filePlacement places sections at the offsets that they have in the file that
// ran. Those that take no room there, like .bss, are left out: the offsets that
// they would have belong to whatever comes next.
func filePlacement(layout elffile.Layout) placement {
	if len(layout) == 0 { // an object file, or what perf inject makes of JIT code
		return func(s *elffile.Section) (Offset, bool) { return s.Offset, s.Type != elf.SHT_NOBITS }
	}
	return func(s *elffile.Section) (Offset, bool) { return layout.Offset(s.Addr) }
}

// isSplitDebug reports whether the code has been taken out of f.
func isSplitDebug(f *elffile.File) bool {
	emptied := false
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Flags&elf.SHF_EXECINSTR != 0 {
			if s.Type != elf.SHT_NOBITS {
				return false
			}
			emptied = true
		}
	}
	return emptied
}

// hasCode reports whether layout has a segment of code that is all in the file.
func hasCode(layout elffile.Layout) bool {
	for _, s := range layout {
		if s.Flags&elf.PF_X != 0 && s.FileSize != 0 && s.FileSize == s.MemSize {
			return true
		}
	}
	return false
}

// recoverLayout returns as many of the binary's segments as its debug file
// proves. eu-strip keeps the program headers, but objcopy keeps only their
// addresses and sizes in memory.
//
// A segment's offset is congruent to its address, and the gap before it is no
// wider in the file than in memory. That leaves one choice if the gap in memory
// is under a page. lld leaves a page more in memory, but always packs the file.
func recoverLayout(debug *elffile.File) elffile.Layout {
	if hasCode(debug.Loads) {
		return debug.Loads
	}
	if !startsWithHeaders(debug) {
		return nil
	}
	packed := bytes.Contains(debug.Section(".comment").Data(), []byte("LLD "))
	var layout elffile.Layout
	fileEnd, memoryEnd := Offset(0), debug.Loads[0].Addr
	for _, s := range debug.Loads {
		gap := uint64(s.Addr - memoryEnd)
		// How much of a writable segment is in the file is not known.
		if s.Flags&elf.PF_W != 0 || s.Align < pageSize || s.Addr < memoryEnd || gap >= s.Align && !packed {
			break
		}
		s.Offset, s.FileSize = fileEnd+Offset(gap%s.Align), s.MemSize
		layout = append(layout, s)
		fileEnd, memoryEnd = s.Offset+Offset(s.MemSize), s.Addr+addr.ELF(s.MemSize)
	}
	return layout
}

// startsWithHeaders reports whether the first segment begins with the ELF
// header, and so at offset 0: only that leaves room before its first section.
func startsWithHeaders(f *elffile.File) bool {
	if len(f.Loads) == 0 || f.Loads[0].Offset != 0 {
		return false
	}
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Flags&elf.SHF_ALLOC != 0 && s.Addr == f.Loads[0].Addr {
			return false
		}
	}
	return true
}
