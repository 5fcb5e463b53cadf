package annotate

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// A dataTarget is what is known of an address that an instruction reads, writes or takes.
type dataTarget struct {
	symbol string // of the variable, or else of the section; empty when unknown
	offset uint64 // from the symbol's start
	isCode bool

	// A slot of the GOT holds the address of symbol, or else pointee.
	isSlot  bool
	pointee uint64
}

// A variable is a data symbol. A [symtab.Table] won't do for those, since it goes
// by file offsets, and .bss has none.
type variable struct {
	address addr.ELF
	size    uint64
	table   *elffile.Symbols
	index   int
}

func variablesOf(f *elffile.File) (all []variable) {
	table := fullestSymbols(f)
	for i := range table.Len() {
		if s := table.At(i); s.Named && s.Section != 0 && s.Size > 0 && s.Type() == elf.STT_OBJECT {
			all = append(all, variable{s.Value, s.Size, table, i})
		}
	}
	slices.SortFunc(all, func(a, b variable) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.index, b.index))
	})
	return all
}

func (e *elfFile) dataAt(address uint64) dataTarget {
	at := addr.ELF(address)
	section := e.sectionOf(at)
	if section == nil {
		return dataTarget{}
	}
	if isGOT(section) {
		if slot, ok := e.slots()[at]; ok {
			return slot
		}
	}
	all := e.variables()
	if i := sort.Search(len(all), func(i int) bool { return all[i].address > at }) - 1; i >= 0 {
		if v := all[i]; uint64(at-v.address) < v.size {
			return dataTarget{symbol: string(v.table.Name(v.index)), offset: uint64(at - v.address)}
		}
	}
	return dataTarget{symbol: section.Name(), offset: uint64(at - section.Addr), isCode: section.Flags&elf.SHF_EXECINSTR != 0}
}

func isGOT(s *elffile.Section) bool { return s.Name() == ".got" || s.Name() == ".got.plt" }

// readSlots returns what the dynamic linker puts in the GOT. Rust, and C under
// -fno-plt, call most functions through it.
func (e *elfFile) readSlots() map[addr.ELF]dataTarget {
	slots, imported := map[addr.ELF]dataTarget{}, e.Dynsym()
	for _, name := range [...]string{".got", ".got.plt"} {
		got := e.Section(name)
		for i := 0; got != nil && i < len(e.Sections); i++ {
			if e.Sections[i].Flags&elf.SHF_ALLOC == 0 {
				continue
			}
			relocations := e.Sections[i].Relocations()
			for j := range relocations.Len() {
				switch r := relocations.At(j); {
				case uint64(r.Addr-got.Addr) >= got.Size:
				case r.Symbol != 0 && uint64(r.Symbol) < uint64(imported.Len()):
					slots[r.Addr] = dataTarget{isSlot: true, symbol: string(imported.Name(int(r.Symbol)))}
				case e.isRelative(r.Type):
					slots[r.Addr] = dataTarget{isSlot: true, pointee: uint64(r.Addend)}
				}
			}
		}
	}
	return slots
}

func (e *elfFile) isRelative(relocation uint32) bool {
	return e.Machine == elf.EM_X86_64 && elf.R_X86_64(relocation) == elf.R_X86_64_RELATIVE ||
		e.Machine == elf.EM_AARCH64 && elf.R_AARCH64(relocation) == elf.R_AARCH64_RELATIVE
}
