package annotate

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/symtab"
)

// An elfFile is a program, a library or a vmlinux.
type elfFile struct {
	*elffile.File
	layout    elffile.Layout
	variables func() []variable
	slots     func() map[addr.ELF]dataTarget
	thumb     map[addr.ELF]bool // by a function's address
}

func openELF(f *dso.File, found dso.Found) (*elfFile, error) {
	parsed, err := elffile.Parse(found.Binary.Data)
	if err != nil {
		return nil, err
	}
	if symbols.IsDebugOnly(parsed) {
		return nil, errors.New("it is a debug file, which has no code: --binary-path finds the file that ran")
	}
	named, err := elffile.Parse(found.Symbols.Data)
	if err != nil {
		return nil, err
	}
	e := &elfFile{File: parsed, variables: sync.OnceValue(func() []variable { return variablesOf(named) })}
	e.slots = sync.OnceValue(e.readSlots)
	if parsed.Machine == elf.EM_ARM {
		e.thumb = thumbFunctions(named)
	}
	if f.Kind == dso.Kernel {
		e.layout, err = symbols.KernelLayout(parsed, symbols.Anchor{Name: f.Anchor, Address: f.AnchorAddress})
	} else {
		e.layout, err = symbols.CodeLayout(parsed)
	}
	return e, err
}

// thumbFunctions finds the functions whose symbols have odd values, which is how ARM marks Thumb code.
func thumbFunctions(f *elffile.File) map[addr.ELF]bool {
	thumb, table := map[addr.ELF]bool{}, fullestSymbols(f)
	for i := range table.Len() {
		if s := table.At(i); s.Value&1 != 0 && (s.Type() == elf.STT_FUNC || s.Type() == elf.STT_GNU_IFUNC) {
			thumb[s.Value&^1] = true
		}
	}
	return thumb
}

func fullestSymbols(f *elffile.File) *elffile.Symbols {
	if table := f.Symtab(); table.Len() > 0 {
		return table
	}
	return f.Dynsym()
}

func (e *elfFile) machine() (elf.Machine, bool) { return e.Machine, e.ByteOrder == binary.BigEndian }

func (e *elfFile) offsetOf(address uint64) (dso.Offset, bool) {
	return e.layout.Offset(addr.ELF(address))
}

func (e *elfFile) codeOf(symbol symtab.Symbol) (code, error) {
	address, placed := e.layout.Address(symbol.Start)
	c := code{address: uint64(address), bytes: e.Loaded(address), thumb: e.thumb[address]}
	if s := e.sectionOf(address); s != nil && uint64(address-s.Addr) < uint64(len(s.Data())) {
		c.bytes, c.section = s.Data()[address-s.Addr:], s.Name()
	}
	if !placed || len(c.bytes) == 0 {
		return c, fmt.Errorf("the file has no code at %#x", uint64(symbol.Start))
	}
	c.bytes = c.bytes[:min(uint64(symbol.End-symbol.Start), uint64(len(c.bytes)))]
	return c, nil
}

// sectionOf returns the section that is loaded at an address, or nil.
func (e *elfFile) sectionOf(address addr.ELF) *elffile.Section {
	for i := range e.Sections {
		s := &e.Sections[i]
		if s.Flags&(elf.SHF_ALLOC|elf.SHF_TLS) == elf.SHF_ALLOC && uint64(address-s.Addr) < s.Size {
			return s
		}
	}
	return nil
}
