package resolve

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/perfdata"
)

// embedded holds the symbols that simpleperf stored in a recording. It is nil if there are none.
type embedded struct {
	files    map[string][]symtab.Symbol // by path, sorted
	kallsyms *kallsymsFile              // nil if there is no copy
}

func newEmbedded(h *perfdata.Header) *embedded {
	if len(h.Embedded) == 0 && len(h.Kallsyms) == 0 {
		return nil
	}
	e := &embedded{files: make(map[string][]symtab.Symbol, len(h.Embedded))}
	for _, file := range h.Embedded {
		symbols := slices.Grow(e.files[file.Path], len(file.Symbols))
		for _, s := range file.Symbols {
			// The list has gaps, so a symbol without a size must not reach to the next.
			end := endOf(perfdata.Address(s.Start), max(s.Size, 1))
			symbols = append(symbols, symtab.Symbol{Name: s.Name, Start: dso.Offset(s.Start), End: dso.Offset(end)})
		}
		e.files[file.Path] = symbols
	}
	for _, symbols := range e.files {
		slices.SortStableFunc(symbols, func(a, b symtab.Symbol) int { return cmp.Compare(a.Start, b.Start) })
	}
	if len(h.Kallsyms) > 0 {
		e.kallsyms = &kallsymsFile{path: "the recording's kallsyms", text: h.Kallsyms}
		e.kallsyms.modules = sync.OnceValues(e.kallsyms.readModules)
	}
	return e
}

// loadOrEmbedded returns the symbols of f from the recording or from this
// machine. The recording's are surely right but only those that were hit, so
// they give way to a file that has the recorded build ID and all of them.
func (r *Resolver) loadOrEmbedded(f *dso.File) (*symtab.Table, error) {
	rec := r.recording.Load()
	if rec.embedded == nil {
		return r.load(f)
	}
	if r.isGiven(f) {
		if table, err := r.load(f); err == nil || f.Kind == dso.Kernel {
			return table, err
		}
	}
	if table := rec.embedded.fromKallsyms(f); table != nil {
		return table, nil
	}
	own := rec.embedded.symbols(f)
	if len(own) == 0 {
		return r.load(f)
	}
	if rec.idOf(f).known() {
		if table, err := r.load(f); err == nil && hasAll(table, own) {
			return table, nil
		}
	}
	return symtab.New(own), nil
}

// isGiven reports whether the user named a source for f.
func (r *Resolver) isGiven(f *dso.File) bool {
	return f.Kind == dso.Kernel && r.givenVMLinux != nil || (f.Kind == dso.Kernel || f.Kind == dso.Module) && r.givenKallsyms != nil
}

// hasAll reports whether table has a symbol wherever one of symbols starts.
func hasAll(table *symtab.Table, symbols []symtab.Symbol) bool {
	const wholePLT = "@plt" // simpleperf's one name for all stubs
	return !slices.ContainsFunc(symbols, func(s symtab.Symbol) bool {
		found, ok := table.Lookup(s.Start)
		return s.Name != wholePLT && (!ok || found.Start != s.Start)
	})
}

// fromKallsyms returns f's part of the recording's kallsyms, or nil. That may
// well lack it, or hide its addresses, and then other sources are tried.
func (e *embedded) fromKallsyms(f *dso.File) (table *symtab.Table) {
	switch {
	case e.kallsyms == nil:
	case f.Kind == dso.Kernel:
		table, _ = e.kallsyms.kernelTable(symtab.Anchor{}) // from the same boot, so nothing moved
	case f.Kind == dso.Module:
		table, _ = e.kallsyms.moduleTable(strings.Trim(f.Name, "[]"), f.Base)
	}
	return table
}

// symbols returns those that are listed for f, by the offsets of its Kind.
func (e *embedded) symbols(f *dso.File) []symtab.Symbol {
	switch f.Kind {
	case dso.Kernel:
		return e.files[kernelPath]
	case dso.Module:
		return slices.Concat(e.files[f.Path], e.kernelSymbolsIn(f))
	case dso.JIT:
		return e.files[path.Base(f.Path)]
	case dso.Binary, dso.VDSO:
		return e.files[f.Path]
	default:
		return nil
	}
}

// kernelSymbolsIn returns a module's functions that are listed with the
// kernel's, as "name [module]". They are when its file couldn't be read.
func (e *embedded) kernelSymbolsIn(module *dso.File) []symtab.Symbol {
	all, base := e.files[kernelPath], dso.Offset(module.Base)
	var inside []symtab.Symbol
	for _, s := range all[sort.Search(len(all), func(i int) bool { return all[i].Start >= base }):] {
		if uint64(s.Start-base) >= module.Size {
			break
		}
		name, _, _ := strings.Cut(s.Name, " [")
		inside = append(inside, symtab.Symbol{Name: name, Start: s.Start - base, End: s.End - base})
	}
	return inside
}
