package pclntab

import (
	"bytes"
	"debug/elf"
	"iter"
	"slices"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

const (
	// maxTries bounds each search, since a bad file can match everywhere.
	maxTries = 8

	// The words of runtime.moduledata, which starts with the table's address.
	moduleNames   = 1
	moduleMinPC   = 20
	go12MinPC     = 10 // in both layouts the end of the code comes next
	go118Funcdata = 38
	go120Funcdata = 40
)

// IsGo reports whether f has a section that only Go's linker makes.
func IsGo(f *elffile.File) bool {
	return f.Section(".gopclntab") != nil || f.Section(".go.buildinfo") != nil || f.Section(".note.go.buildid") != nil
}

// Find returns the table of f, or nil if it has none that surely describes its
// code. All the functions lie in one segment, in the part that the file holds.
func Find(f *elffile.File) *Table {
	for _, name := range [...]string{".gopclntab", ".data.rel.ro.gopclntab"} {
		if s := f.Section(name); s != nil {
			if t := parse(s.Data(), f.ByteOrder); t != nil && t.place(f, s.Addr) {
				return t
			}
			return nil
		}
	}
	// Before Go 1.26, an external linker merges the table into .data.rel.ro.
	if s := f.Section(".data.rel.ro"); s != nil && IsGo(f) {
		return search(f, s.Data(), s.Addr)
	}
	if len(f.Sections) == 0 {
		for _, s := range f.Loads[:min(len(f.Loads), maxTries)] {
			if t := search(f, f.SegmentData(s), s.Addr); t != nil {
				return t
			}
		}
	}
	return nil
}

// search looks for a table in data, which is loaded at start.
func search(f *elffile.File, data []byte, start addr.ELF) *Table {
	for at, tries := 0, 0; at+prefixSize <= len(data) && tries < maxTries; at += 4 {
		if data[at+1] != 0xff || formatOf(f.ByteOrder.Uint32(data[at:])) == 0 {
			continue
		}
		if t := parse(data[at:], f.ByteOrder); t != nil {
			if t.place(f, start+addr.ELF(at)) {
				return t
			}
			tries++
		}
	}
	return nil
}

// place works out where the functions of the table at address are, and reports
// whether that is in the code of f.
func (t *Table) place(f *elffile.File, address addr.ELF) bool {
	if !t.followModule(f, address) {
		return false
	}
	t.file, t.twoABIs = f, hasTwoABIs(f, t.format)
	first, end := t.Entry(0), t.Entry(t.count)
	return first < end && uint64(end-first) <= uint64(len(f.Loaded(first))) && t.isOrdered()
}

// followModule takes the base from the runtime's description of the module,
// which alone has it in all releases. The start of .text won't do: an external
// linker puts C code there. If that linker has also spread the Go code out, the
// end does not agree, and the table is refused. So is one that nothing points
// to, which belongs to another program that this one carries as data.
func (t *Table) followModule(f *elffile.File, address addr.ELF) bool {
	tries := 0
	for module := range t.pointersTo(f, address) {
		field := func(i int) addr.ELF { return pointerAt(f, module+addr.ELF(i*t.word)) }
		if t.format == go12 { // its entry points are addresses
			if field(go12MinPC) == t.Entry(0) {
				return field(go12MinPC+1) == t.Entry(t.count)
			}
		} else if field(moduleNames) == address+addr.ELF(t.namesAt) {
			t.base = field(moduleMinPC) - t.Entry(0)
			switch t.format {
			case go118:
				t.funcdataBase = field(go118Funcdata)
			case go120:
				t.funcdataBase = field(go120Funcdata)
			default:
			}
			return field(moduleMinPC+1) == t.Entry(t.count)
		}
		if tries++; tries == maxTries {
			break
		}
	}
	return false
}

// pointersTo yields places in writable data that may point to target.
func (t *Table) pointersTo(f *elffile.File, target addr.ELF) iter.Seq[addr.ELF] {
	pattern := make([]byte, t.word)
	if t.word == 8 {
		t.order.PutUint64(pattern, uint64(target))
	} else {
		t.order.PutUint32(pattern, uint32(target))
	}
	return func(yield func(addr.ELF) bool) {
		if s := f.Section(".go.module"); s != nil && !yield(s.Addr) {
			return
		}
		for _, s := range slices.Backward(f.Loads[:min(len(f.Loads), maxTries)]) {
			for data, at := f.SegmentData(s), 0; s.Flags&elf.PF_W != 0; at += t.word {
				i := bytes.Index(data[at:], pattern)
				if i < 0 {
					break
				}
				if at += i; !yield(s.Addr + addr.ELF(at)) {
					return
				}
			}
		}
		for r := range relativeRelocations(f) {
			if addr.ELF(r.Addend) == target && !yield(r.Addr) {
				return
			}
		}
	}
}

// pointerAt reads a pointer. lld leaves zero in one that the loader fills in.
func pointerAt(f *elffile.File, place addr.ELF) addr.ELF {
	if value, _ := f.Word(place); value != 0 {
		return addr.ELF(value)
	}
	for r := range relativeRelocations(f) {
		if r.Addr == place {
			return addr.ELF(r.Addend)
		}
	}
	return 0
}

func relativeRelocations(f *elffile.File) iter.Seq[elffile.Relocation] {
	return func(yield func(elffile.Relocation) bool) {
		relocations := f.Section(".rela.dyn").Relocations()
		for i := range relocations.Len() {
			if r := relocations.At(i); r.Symbol == 0 && !yield(r) {
				return
			}
		}
	}
}

// hasTwoABIs reports whether Go passed arguments in registers on this machine
// in all releases that made such a file.
func hasTwoABIs(f *elffile.File, format format) bool {
	switch f.Machine {
	case elf.EM_X86_64, elf.EM_AARCH64, elf.EM_PPC64:
		return format >= go118
	case elf.EM_RISCV:
		return format >= go120
	case elf.EM_LOONGARCH, elf.EM_S390:
		return f.Section(".go.module") != nil // since Go 1.26
	default:
		return false
	}
}
