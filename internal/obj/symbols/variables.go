package symbols

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// Variables is [FromELF] for the data objects alone. It has those of .bss too,
// at the offsets that they would have if the last segment were all in the file.
// One without a size covers only its first byte.
func Variables(binary, debug []byte) (*Table, error) {
	runtime, err := elffile.Parse(binary)
	if err != nil {
		return nil, err
	}
	if IsDebugOnly(runtime) { // it doesn't tell where the data is
		return nil, ErrNoSymbols
	}
	full, err := parseOptional(debug)
	if err != nil || full == nil || !full.HasSymtab() {
		full = runtime
	}
	names := newELFNames(runtime, full, dataPlacement(runtime.Loads))
	names.number()
	b := newBuilder(names, int(names.firstStub))
	for _, src := range []*elfSource{&names.symtab, &names.dynsym} {
		rules := src.sectionRules()
		for i := range src.symbols.Len() {
			s := src.symbols.At(i)
			if s.Named && s.Type() == elf.STT_OBJECT && uint64(s.Section) < uint64(len(rules)) && rules[s.Section].placed {
				b.add(Offset(s.Value)+rules[s.Section].bias, max(s.Size, 1), src.firstID+uint32(i), src.traitsOf(s)|typed)
			}
		}
		b.resolveAliases()
	}
	if len(b.entries) == 0 {
		return nil, ErrNoSymbols
	}
	return b.table().readingFrom(binary, debug), nil
}

func dataPlacement(layout elffile.Layout) placement {
	return func(s *elffile.Section) (Offset, bool) {
		if offset, ok := layout.Offset(s.Addr); ok || len(layout) == 0 {
			return offset, ok
		}
		last := layout[len(layout)-1]
		return last.Offset + Offset(s.Addr-last.Addr), s.Addr >= last.Addr && s.Addr-last.Addr < addr.ELF(last.MemSize)
	}
}
