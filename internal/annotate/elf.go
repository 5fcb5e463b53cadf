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
	slots     func() map[addr.ELF]datum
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
	if f.Kind == dso.Kernel {
		e.layout, err = symbols.KernelLayout(parsed, symbols.Anchor{Name: f.Anchor, Address: f.AnchorAddress})
	} else {
		e.layout, err = symbols.CodeLayout(parsed)
	}
	return e, err
}

func (e *elfFile) machine() (elf.Machine, bool) { return e.Machine, e.ByteOrder == binary.BigEndian }

func (e *elfFile) offsetOf(address uint64) (dso.Offset, bool) {
	return e.layout.Offset(addr.ELF(address))
}

func (e *elfFile) codeOf(symbol symtab.Symbol) (code, error) {
	address, placed := e.layout.Address(symbol.Start)
	c := code{address: uint64(address), bytes: e.Loaded(address)}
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
