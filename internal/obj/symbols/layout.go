package symbols

import (
	"bytes"
	"debug/elf"
	"fmt"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// fileLayout returns the segments of the file that ran.
func fileLayout(f *elffile.File) (elffile.Layout, error) {
	if !IsDebugOnly(f) {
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

// IsDebugOnly reports whether the code has been taken out of f.
func IsDebugOnly(f *elffile.File) bool {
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

// CodeLayout maps the file offsets of a program's or library's code to ELF addresses.
func CodeLayout(f *elffile.File) (elffile.Layout, error) {
	layout, err := fileLayout(f)
	if err == nil && len(layout) == 0 { // what perf inject makes of JIT code
		layout = sectionLayout(f, func(s *elffile.Section) Offset { return s.Offset })
	}
	return layout, err
}

// KernelLayout maps the addresses at which a vmlinux ran to ELF addresses.
func KernelLayout(f *elffile.File, anchor Anchor) (elffile.Layout, error) {
	shift, err := anchor.shiftOf(f)
	return sectionLayout(f, func(s *elffile.Section) Offset { return Offset(s.Addr) + shift }), err
}

// sectionLayout makes a segment of each section of code.
func sectionLayout(f *elffile.File, place func(*elffile.Section) Offset) elffile.Layout {
	const maxSections = 64 // a layout is searched from its start; kernels have about ten
	var layout elffile.Layout
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Flags&elf.SHF_EXECINSTR != 0 && len(layout) < maxSections {
			layout = append(layout, elffile.Segment{Offset: place(s), Addr: s.Addr, FileSize: s.Size})
		}
	}
	return layout
}
