package symbols

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/pclntab"
)

// ErrNoSymbols is the cause of an error for an intact file that can name nothing.
var ErrNoSymbols = errors.New("no symbols")

// FromELF returns the symbols of a program or library, by file offset: those
// of .symtab and .dynsym, and "name@plt" for each PLT stub. Without a .symtab
// it takes those of MiniDebugInfo (.gnu_debugdata) and of Go's pclntab.
//
// binary is the content of the file that ran, and debug that of its separate
// debug file. Either may be nil. A debug file does not record the offsets of
// the binary, so alone it names only the segments whose place follows from it.
//
// Names are read on demand: both images must stay valid while Lookup is used.
func FromELF(binary, debug []byte) (*Table, error) {
	runtime, err := parseOptional(binary)
	if err != nil {
		return nil, err
	}
	full, err := parseOptional(debug)
	if err != nil {
		return nil, fmt.Errorf("debug file: %w", err)
	}
	if runtime == nil && full == nil {
		return nil, ErrNoSymbols
	}
	if runtime == nil || full != nil && IsDebugOnly(runtime) && !IsDebugOnly(full) {
		runtime, full = full, runtime
	}
	if full == nil || !full.HasSymtab() {
		full = runtime
	}
	table, err := fromFiles(runtime, full)
	return table.readingFrom(binary, debug), err
}

func parseOptional(image []byte) (*elffile.File, error) {
	if image == nil {
		return nil, nil
	}
	return elffile.Parse(image)
}

// fromFiles builds the table of runtime with the .symtab of full, which may be
// the same file.
func fromFiles(runtime, full *elffile.File) (*Table, error) {
	layout, err := fileLayout(runtime)
	if err != nil {
		return nil, err
	}
	names := newELFNames(runtime, full, filePlacement(layout))
	var damage error // worth telling only if nothing else has names
	if !full.HasSymtab() {
		damage = names.useFallbacks(runtime)
	}
	names.number()
	stubs := findStubs(runtime)
	b := newBuilder(names, int(names.firstStub)+len(stubs))
	for _, src := range []*elfSource{&names.symtab, &names.dynsym} {
		if src.symbols.Len() > 0 {
			b.addELF(src)
			b.resolveAliases()
		}
	}
	if names.functions != nil {
		b.addGo(names.functions, layout, names.firstFunction)
		b.resolveAliases()
	}
	b.addStubs(stubs, names)
	if len(b.entries) == 0 {
		return nil, cmp.Or(damage, ErrNoSymbols)
	}
	t := b.table()
	t.goText = findGoText(names, layout)
	return t, nil
}

// elfNames numbers the entries of .symtab, then those of .dynsym, then Go's
// functions, then the stubs.
type elfNames struct {
	aliases        aliases // of the symbols that stubs are named after
	symtab, dynsym elfSource
	functions      *pclntab.Table
	stubs          []pltStub

	firstFunction, firstStub uint32
}

func newELFNames(runtime, full *elffile.File, place placement) *elfNames {
	n := &elfNames{symtab: elfSource{file: full, symbols: full.Symtab(), place: place}}
	n.dynsym = elfSource{file: runtime, symbols: runtime.Dynsym(), place: place, sized: repeated}
	if !full.HasDynsym() {
		// perf makes do with the debug file's names. The binary's only add to them.
		n.dynsym.unsized = repeated
	}
	if !IsDebugOnly(runtime) {
		n.symtab.runtime, n.dynsym.runtime = runtime, runtime
	}
	return n
}

// useFallbacks takes up what a stripped file may have in place of .symtab.
func (n *elfNames) useFallbacks(stripped *elffile.File) error {
	n.functions = pclntab.Find(stripped)
	mini, err := stripped.MiniDebugInfo()
	if mini != nil {
		n.symtab.file, n.symtab.symbols = mini, mini.Symtab()
	}
	return err
}

func (n *elfNames) number() {
	n.dynsym.firstID = uint32(min(n.symtab.symbols.Len(), maxID))
	n.firstFunction = n.dynsym.firstID + uint32(min(n.dynsym.symbols.Len(), maxID))
	n.firstStub = n.firstFunction
	if n.functions != nil {
		n.firstStub += uint32(min(n.functions.Len(), maxID))
	}
}

func (n *elfNames) name(id uint32) []byte {
	switch {
	case id < n.dynsym.firstID:
		return n.symtab.name(id)
	case id < n.firstFunction:
		return n.dynsym.name(id)
	case id < n.firstStub:
		return n.functions.Name(int(id - n.firstFunction))
	default:
		return n.stubName(&n.stubs[id-n.firstStub])
	}
}
