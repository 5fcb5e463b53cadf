package resolve

import (
	"cmp"
	"debug/elf"
)

// A fullness says how much of its code an image can name.
type fullness uint8

const (
	exportedOnly  fullness = iota // .dynsym at most
	packedNames                   // MiniDebugInfo, or Go's pclntab
	partialSymtab                 // without local functions, as after strip -x
	fullSymtab
)

func (img *image) fullness() fullness {
	switch {
	case img.elf.HasSymtab() && img.hasLocalFunctions():
		return fullSymtab
	case img.elf.HasSymtab():
		return partialSymtab
	}
	for _, name := range [...]string{".gnu_debugdata", ".gopclntab", ".data.rel.ro.gopclntab"} {
		if len(img.elf.Section(name).Data()) > 0 {
			return packedNames
		}
	}
	return exportedOnly
}

func (img *image) hasLocalFunctions() bool {
	symbols := img.elf.Symtab()
	for i := range symbols.Len() {
		if s := symbols.At(i); s.Type() == elf.STT_FUNC && s.Binding() == elf.STB_LOCAL {
			return true
		}
	}
	return false
}

func (img *image) isFullerThan(other *image) bool {
	return cmp.Or(
		cmp.Compare(img.fullness(), other.fullness()),
		cmp.Compare(img.elf.Symtab().Len(), other.elf.Symtab().Len()),
	) > 0
}

func hasCode(img *image) bool   { return !img.isDebugOnly() }
func hasSymtab(img *image) bool { return img.elf.HasSymtab() }

func hasDWARF(img *image) bool {
	return len(img.elf.Section(".debug_info").Data()) > 0 || len(img.elf.Section(".zdebug_info").Data()) > 0
}
