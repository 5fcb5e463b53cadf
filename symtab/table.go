package symtab

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Symbol is a name for the offsets from Start up to, but not including, End.
type Symbol struct {
	Name       string // as the file spells it, so perhaps mangled
	Start, End dso.Offset
	Plain      bool // Name must not be demangled, as with Go's main.cold
}

// A Table names the offsets of one file, as its [dso.Kind] defines them. It
// loads the symbols and the DWARF when each is first needed; what fails to load
// names nothing. It is safe for concurrent use, and the zero value is empty.
//
// Where symbols overlap, an offset belongs to the one that starts last.
type Table struct {
	loader *Loader
	file   *dso.File // may be nil
	image  []byte    // see Loader.ImageTable

	symbols     atomic.Pointer[symbols.Table] // nil until loaded
	symbolsOnce sync.Once
	symbolsErr  error

	debug     atomic.Pointer[debugInfo] // nil until loaded, and if there is none
	debugOnce sync.Once
	debugErr  error

	variables     *symbols.Table // nil if there are none
	variablesOnce sync.Once
}

var noSymbols = new(symbols.Table)

// Load loads the symbols, once, and says why there are none: the error wraps one
// of package dso's, or one of the operating system. Anonymous memory has no
// symbols and no error.
func (t *Table) Load() error {
	t.symbolsOnce.Do(func() {
		var table *symbols.Table
		table, t.symbolsErr = guarded(t.readSymbols)
		t.symbols.Store(cmp.Or(table, noSymbols))
	})
	return t.symbolsErr
}

// Loaded reports whether Load has finished, so that Lookup and Span won't wait for it.
func (t *Table) Loaded() bool { return t.symbols.Load() != nil }

func (t *Table) loadedSymbols() *symbols.Table {
	if !t.Loaded() {
		_ = t.Load() // which keeps the error
	}
	return t.symbols.Load()
}

// LoadDWARF finds and opens the DWARF, or else a Go program's own tables, once.
// If there are neither, the error wraps [dso.ErrStripped]. It may run alongside Load.
func (t *Table) LoadDWARF() error {
	t.debugOnce.Do(func() {
		var debug *debugInfo
		debug, t.debugErr = guarded(t.readDWARF)
		t.debug.Store(debug)
	})
	return t.debugErr
}

// Lookup returns the symbol that covers off. It allocates a copy of the name.
func (t *Table) Lookup(off dso.Offset) (Symbol, bool) {
	s, ok := t.loadedSymbols().Lookup(off)
	return Symbol{s.Name, s.Start, s.End, s.Go}, ok
}

// Span returns the unbroken run of offsets around off that belong to one symbol,
// or off alone if it has no symbol. Lookup gives the same answer for all of
// them, so samples can be counted by Span, which is fast and does not allocate,
// and be named afterwards.
func (t *Table) Span(off dso.Offset) (start, end dso.Offset) { return t.loadedSymbols().Span(off) }

// WhyUnnamed says why some offsets may have no symbol. That is the error of Load;
// or else that of a damaged debug file; or else [dso.ErrStripped], wrapped, if
// the file has only the names that the dynamic linker needs; or else nil.
func (t *Table) WhyUnnamed() error {
	if err := t.Load(); err != nil || t.file == nil || t.file.Kind != dso.Binary && t.file.Kind != dso.VDSO {
		return err
	}
	found, _ := t.loader.finder.Find(t.file) // if that fails, the names came from the recording itself
	if found.DebugFileErr != nil {
		return found.DebugFileErr
	}
	stripped := mmap.OrElse(false, func() bool {
		f, err := elffile.Parse(found.Symbols.Data)
		return err == nil && symbols.CoverageOf(f) == symbols.DynsymOnly
	})
	if !stripped {
		return nil
	}
	return withHints(fmt.Errorf("%s: %w", found.Binary.Path, dso.ErrStripped), found)
}

// Err returns an error if a file that t has loaded has since been truncated or
// rewritten. That makes no method panic, but any name may be wrong: call Err
// after the last lookup.
func (t *Table) Err() error { return cmp.Or(t.symbols.Load().Err(), t.debug.Load().err()) }
