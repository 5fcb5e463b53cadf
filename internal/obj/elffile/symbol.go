package elffile

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/addr"
)

// maxSymbolName is the length at which a name is cut off.
const maxSymbolName = 1 << 20

// A Symbol is an entry of a symbol table. It has few enough fields for the
// compiler to keep it in registers.
type Symbol struct {
	Value addr.ELF
	Size  uint64

	// Section is the index of the section that defines the symbol, or 0 for
	// one that is undefined, absolute or common.
	Section uint32
	Attributes
}

// Attributes are the fields of a [Symbol] that do not locate it.
type Attributes struct {
	Named       bool // whether st_name points into the string table
	info, other uint8
}

// Type returns the type in st_info.
func (a Attributes) Type() elf.SymType { return elf.ST_TYPE(a.info) }

// Binding returns the binding in st_info.
func (a Attributes) Binding() elf.SymBind { return elf.ST_BIND(a.info) }

// Visibility returns the visibility in st_other.
func (a Attributes) Visibility() elf.SymVis { return elf.ST_VISIBILITY(a.other) }

// Symbols is a symbol table, read in place. The zero value is empty.
type Symbols struct {
	entries  []byte
	strings  []byte
	extended []byte // SHT_SYMTAB_SHNDX
	count    int
	encoding
}

// HasSymtab reports whether the file holds a .symtab with symbols in it.
func (f *File) HasSymtab() bool { return f.Symtab().Len() > 1 }

// HasDynsym reports whether the file holds a .dynsym with symbols in it. A
// split debug file has only the section's header.
func (f *File) HasDynsym() bool { return f.Dynsym().Len() > 1 }

// Symtab returns the full symbol table, which is empty in a stripped file.
func (f *File) Symtab() *Symbols { return f.symbols(elf.SHT_SYMTAB) }

// Dynsym returns the dynamic linker's symbol table, which may be empty.
func (f *File) Dynsym() *Symbols {
	if len(f.Sections) == 0 {
		return f.loaderSymbols()
	}
	return f.symbols(elf.SHT_DYNSYM)
}

func (f *File) symbols(kind elf.SectionType) *Symbols {
	t := &Symbols{encoding: f.encoding}
	s := f.sectionOfType(kind)
	if s == nil {
		return t
	}
	if t.strings = f.SectionAt(s.Link).Data(); t.strings == nil {
		return t
	}
	t.entries = s.Data()
	t.count = len(t.entries) / f.sizeOf(symbolSize)
	if x := f.sectionOfType(elf.SHT_SYMTAB_SHNDX); x != nil && f.SectionAt(x.Link) == s {
		t.extended = x.Data()
	}
	return t
}

// Len returns the number of entries, counting the null one at index 0.
func (t *Symbols) Len() int { return t.count }

// At returns entry i, which must be below Len. It does not touch the strings.
func (t *Symbols) At(i int) Symbol {
	var s Symbol
	var name uint32
	if t.wide {
		b := t.entries[i*24:][:24]
		name, s.info, s.other, s.Section = t.uint32(b), b[4], b[5], uint32(t.uint16(b[6:]))
		s.Value, s.Size = addr.ELF(t.uint64(b[8:])), t.uint64(b[16:])
	} else {
		b := t.entries[i*16:][:16]
		name, s.Value, s.Size = t.uint32(b), addr.ELF(t.uint32(b[4:])), uint64(t.uint32(b[8:]))
		s.info, s.other, s.Section = b[12], b[13], uint32(t.uint16(b[14:]))
	}
	s.Named = name != 0 && uint64(name) < uint64(len(t.strings))
	if s.Section >= uint32(elf.SHN_LORESERVE) {
		if s.Section == uint32(elf.SHN_XINDEX) && i < len(t.extended)/4 {
			s.Section = t.uint32(t.extended[i*4:])
		} else {
			s.Section = 0
		}
	}
	return s
}

// Name returns the name of entry i, which is empty if there is no such entry.
func (t *Symbols) Name(i int) []byte { return t.NamePrefix(i, maxSymbolName) }

// NamePrefix is like Name, but reads and returns at most limit bytes.
func (t *Symbols) NamePrefix(i, limit int) []byte {
	if i < 0 || i >= t.count {
		return nil
	}
	return stringAt(t.strings, t.uint32(t.entries[i*t.sizeOf(symbolSize):]), limit)
}
