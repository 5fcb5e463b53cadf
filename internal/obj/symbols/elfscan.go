package symbols

import (
	"debug/elf"
	"strings"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// A placement gives the offset, in the table being built, of the first byte of
// a section. It reports false to leave out the section's symbols.
type placement func(*elffile.Section) (Offset, bool)

// An elfSource is one symbol table of an ELF file.
type elfSource struct {
	file    *elffile.File
	symbols *elffile.Symbols
	place   placement
	firstID uint32 // the ID of entry 0

	// sized and unsized are extra traits for symbols with and without a size.
	sized, unsized traits

	// runtime, if set, is the file in which to follow function descriptors.
	runtime *elffile.File
}

func (src *elfSource) name(id uint32) []byte { return src.symbols.Name(int(id - src.firstID)) }

// A sectionRule says what becomes of the symbols of one section.
type sectionRule struct {
	bias   Offset // from a symbol's value to its offset
	placed bool
	labels bool

	// descriptors marks .opd, where big-endian ppc64 has its function symbols.
	// Each points to the address of the code.
	descriptors bool
}

func (src *elfSource) sectionRules() []sectionRule {
	rules := make([]sectionRule, len(src.file.Sections))
	for i := 1; i < len(rules); i++ {
		s := &src.file.Sections[i]
		if s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		if start, ok := src.place(s); ok {
			name := s.Name()
			labels := strings.Contains(name, "text") || strings.Contains(name, "data")
			rules[i] = sectionRule{bias: start - Offset(s.Addr), placed: true, labels: labels}
			rules[i].descriptors = name == ".opd" && src.file.Machine == elf.EM_PPC64 && src.runtime != nil
		}
	}
	return rules
}

// addELF adds the symbols of src that perf would: functions, objects, and the
// visible labels of text and data sections.
func (b *builder) addELF(src *elfSource) {
	if len(src.file.Sections) == 0 {
		b.addSectionless(src)
		return
	}
	rules := src.sectionRules()
	for i := range src.symbols.Len() {
		s := src.symbols.At(i)
		if !s.Named || uint64(s.Section) >= uint64(len(rules)) || !rules[s.Section].placed {
			continue
		}
		rule, t := &rules[s.Section], src.traitsOf(s)
		switch s.Type() {
		case elf.STT_FUNC, elf.STT_GNU_IFUNC:
			s.Value = codeAddress(src.file.Machine, s.Value)
			t |= typed
		case elf.STT_OBJECT:
			t |= typed
		case elf.STT_NOTYPE:
			if !rule.labels || isHidden(s.Visibility()) || src.isMarker(i) {
				continue
			}
		default:
			continue
		}
		start, ok := Offset(s.Value)+rule.bias, true
		if rule.descriptors {
			start, ok = followDescriptor(src.runtime, s.Value)
		}
		if ok {
			b.add(start, s.Size, src.firstID+uint32(i), t)
		}
	}
}

// addSectionless adds the functions of a file whose section headers are gone.
func (b *builder) addSectionless(src *elfSource) {
	for i := range src.symbols.Len() {
		s := src.symbols.At(i)
		if !s.Named || s.Section == 0 || s.Type() != elf.STT_FUNC && s.Type() != elf.STT_GNU_IFUNC {
			continue
		}
		if start, ok := src.file.Loads.Offset(codeAddress(src.file.Machine, s.Value)); ok {
			b.add(start, s.Size, src.firstID+uint32(i), src.traitsOf(s)|typed)
		}
	}
}

func followDescriptor(f *elffile.File, descriptor addr.ELF) (Offset, bool) {
	code, ok := f.Word(descriptor)
	if !ok || code == 0 {
		return 0, false
	}
	return f.Loads.Offset(addr.ELF(code))
}

func (src *elfSource) traitsOf(s elffile.Symbol) traits {
	t := src.sized
	if s.Size == 0 {
		t = src.unsized
	}
	switch s.Binding() {
	case elf.STB_WEAK:
		return t | weak
	case elf.STB_GLOBAL:
		return t | global
	default:
		return t | local
	}
}

func isHidden(v elf.SymVis) bool { return v == elf.STV_HIDDEN || v == elf.STV_INTERNAL }

// codeAddress removes the bit with which ARM marks a Thumb function.
func codeAddress(machine elf.Machine, value addr.ELF) addr.ELF {
	if machine == elf.EM_ARM {
		return value &^ 1
	}
	return value
}

// isMarker reports whether label i is only there for tools, as are $x and $d.1,
// which mark a change of instruction set or to data.
func (src *elfSource) isMarker(i int) bool {
	switch src.file.Machine {
	case elf.EM_ARM, elf.EM_AARCH64:
		name := src.symbols.NamePrefix(i, 3)
		return hasMappingPrefix(name, "adtx") && (len(name) == 2 || name[2] == '.')
	case elf.EM_RISCV, elf.EM_LOONGARCH:
		// $x may go on to name the instruction set. The assembler's own labels
		// stay for the linker to shorten code by, and would split their function.
		name := src.symbols.NamePrefix(i, 2)
		return hasMappingPrefix(name, "dx") || string(name) == ".L"
	default:
		return false
	}
}

func hasMappingPrefix(name []byte, kinds string) bool {
	return len(name) >= 2 && name[0] == '$' && strings.IndexByte(kinds, name[1]) >= 0
}
