package symbols

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// Coverage ranks ELF files by how much of their code they can name.
type Coverage uint8

// The values of Coverage, from worst to best.
const (
	DynsymOnly    Coverage = iota
	FallbackNames          // MiniDebugInfo, or Go's pclntab
	PartialSymtab          // no local functions, as after strip -x
	FullSymtab
)

// CoverageOf returns the Coverage of f.
func CoverageOf(f *elffile.File) Coverage {
	if f.HasSymtab() {
		all := f.Symtab()
		for i := range all.Len() {
			if s := all.At(i); s.Type() == elf.STT_FUNC && s.Binding() == elf.STB_LOCAL {
				return FullSymtab
			}
		}
		return PartialSymtab
	}
	for _, name := range [...]string{".gnu_debugdata", ".gopclntab", ".data.rel.ro.gopclntab"} {
		if len(f.Section(name).Data()) > 0 {
			return FallbackNames
		}
	}
	return DynsymOnly
}
