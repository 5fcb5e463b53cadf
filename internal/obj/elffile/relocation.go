package elffile

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/addr"
)

// A Relocation is an entry of an SHT_REL or SHT_RELA section.
type Relocation struct {
	Addr   addr.ELF // the place to be changed
	Type   uint32
	Symbol uint32 // an index into the section's linked symbol table, or 0
	Addend int64  // 0 in an SHT_REL section, where the place itself holds it
}

// Relocations is a relocation section, read in place.
type Relocations struct {
	HasAddends bool

	entries []byte
	stride  int
	mips64  bool
	encoding
}

// Relocations returns the entries of s: none if it is nil or of another type.
func (s *Section) Relocations() Relocations {
	if s == nil || s.Type != elf.SHT_REL && s.Type != elf.SHT_RELA {
		return Relocations{}
	}
	f := s.file
	t := Relocations{entries: s.Data(), stride: 2 * f.wordSize(), encoding: f.encoding}
	t.mips64 = f.wide && f.Machine == elf.EM_MIPS
	if s.Type == elf.SHT_RELA {
		t.HasAddends, t.stride = true, 3*f.wordSize()
	}
	return t
}

// Len returns the number of entries.
func (t *Relocations) Len() int { return len(t.entries) / max(t.stride, 1) }

// At returns entry i, which must be below Len.
func (t *Relocations) At(i int) Relocation {
	b := t.entries[i*t.stride:][:t.stride]
	if !t.wide {
		info := t.uint32(b[4:])
		r := Relocation{Addr: addr.ELF(t.uint32(b)), Type: elf.R_TYPE32(info), Symbol: elf.R_SYM32(info)}
		if t.HasAddends {
			r.Addend = int64(int32(t.uint32(b[8:])))
		}
		return r
	}
	info := t.uint64(b[8:])
	r := Relocation{Addr: addr.ELF(t.uint64(b)), Type: elf.R_TYPE64(info), Symbol: elf.R_SYM64(info)}
	if t.mips64 { // r_info is a structure there, with the first of three types last
		r.Symbol, r.Type = t.uint32(b[8:]), uint32(b[15])
	}
	if t.HasAddends {
		r.Addend = int64(t.uint64(b[16:]))
	}
	return r
}
