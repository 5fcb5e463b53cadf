package symbols

import (
	"debug/elf"
	"fmt"
	"strings"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// Address is a virtual address in the kernel.
type Address = addr.Virtual

// An Anchor says where one symbol of the kernel was, which tells where all
// were: each boot may move the kernel as a whole. An Anchor without a name or
// an address moves nothing.
type Anchor struct {
	Name    string
	Address Address
}

// shift returns what to add to the addresses of a source that lookup searches.
func (a Anchor) shift(lookup func(name string) (Address, bool)) (Offset, error) {
	if a.Name == "" || a.Address == 0 {
		return 0, nil
	}
	stated, ok := lookup(a.Name)
	if !ok {
		return 0, fmt.Errorf("no symbol %s, by which the recording places the kernel", a.Name)
	}
	return Offset(a.Address - stated), nil
}

func (a Anchor) shiftOf(vmlinux *elffile.File) (Offset, error) {
	return a.shift(func(name string) (Address, bool) { return symbolValue(vmlinux.Symtab(), name) })
}

// CheckVMLinux returns the error that [FromVMLinux] would, without building a table.
func CheckVMLinux(f *elffile.File, anchor Anchor) error {
	if !f.HasSymtab() {
		return ErrNoSymbols
	}
	_, err := anchor.shiftOf(f)
	return err
}

// CheckModule returns [ErrNoSymbols] if [FromModule] would find no symbol.
func CheckModule(f *elffile.File) error {
	layout, all := moduleLayout(f), f.Symtab()
	for i := range all.Len() {
		if s := all.At(i); s.Named && s.Type() != elf.STT_SECTION && uint64(s.Section) < uint64(len(f.Sections)) {
			if _, placed := layout[&f.Sections[s.Section]]; placed {
				return nil
			}
		}
	}
	return ErrNoSymbols
}

// FromVMLinux returns the symbols of a kernel's ELF image by virtual address,
// moved so that they agree with anchor. The image must stay valid.
func FromVMLinux(image []byte, anchor Anchor) (*Table, error) {
	f, err := parseWithSymtab(image)
	if err != nil {
		return nil, err
	}
	shift, err := anchor.shiftOf(f)
	if err != nil {
		return nil, err
	}
	return fromSymtab(f, func(s *elffile.Section) (Offset, bool) { return Offset(s.Addr) + shift, true }).readingFrom(image), nil
}

func symbolValue(symbols *elffile.Symbols, name string) (Address, bool) {
	for i := range symbols.Len() {
		if string(symbols.NamePrefix(i, len(name)+1)) == name {
			return Address(symbols.At(i).Value), true
		}
	}
	return 0, false
}

// FromModule returns the functions of a kernel module's .ko file, or of its
// debug file, by their distance from the address at which it is loaded. The
// image must stay valid.
func FromModule(image []byte) (*Table, error) {
	f, err := parseWithSymtab(image)
	if err != nil {
		return nil, err
	}
	layout := moduleLayout(f)
	return fromSymtab(f, func(s *elffile.Section) (Offset, bool) {
		start, ok := layout[s]
		return start, ok
	}).readingFrom(image), nil
}

// moduleLayout places code as the kernel's loader does: the sections that
// outlast initialisation, in their order, each at its alignment.
func moduleLayout(f *elffile.File) map[*elffile.Section]Offset {
	const code = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	layout := make(map[*elffile.Section]Offset)
	var end Offset
	for i := range f.Sections {
		s := &f.Sections[i]
		name := s.Name()
		if name == ".plt" || name == ".stubs" || name == ".text.ftrace_trampoline" {
			break // the loader sizes these, so the place of what follows is unknown
		}
		if s.Flags&code != code || strings.HasPrefix(name, ".init") {
			continue
		}
		align := Offset(max(s.Align, 1))
		layout[s] = (end + align - 1) / align * align
		end = layout[s] + Offset(s.Size)
	}
	return layout
}

func parseWithSymtab(image []byte) (*elffile.File, error) {
	f, err := elffile.Parse(image)
	if err == nil && !f.HasSymtab() {
		return nil, ErrNoSymbols
	}
	return f, err
}

func fromSymtab(f *elffile.File, place placement) *Table {
	src := &elfSource{file: f, symbols: f.Symtab(), place: place}
	b := newBuilder(src, src.symbols.Len())
	b.addELF(src)
	b.resolveAliases()
	return b.table()
}
