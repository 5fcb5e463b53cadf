package symtab

import (
	"cmp"
	"math"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/perfdata"
)

const embeddedKernel = "[kernel.kallsyms]"

// embedded holds the symbols that simpleperf stored in a recording. It is nil if there are none.
type embedded struct {
	files    map[string][]symbols.Symbol                // by path, sorted
	kallsyms symbols.Kallsyms                           // empty if there is no copy
	modules  func() (map[string]*symbols.Module, error) // of kallsyms
}

func newEmbedded(h *perfdata.Header) *embedded {
	if len(h.Embedded) == 0 && len(h.Kallsyms) == 0 {
		return nil
	}
	e := &embedded{files: make(map[string][]symbols.Symbol, len(h.Embedded))}
	for _, file := range h.Embedded {
		list := slices.Grow(e.files[file.Path], len(file.Symbols))
		for _, s := range file.Symbols {
			// The list has gaps, so a symbol without a size must not reach to the next.
			end := s.Start + min(max(s.Size, 1), math.MaxUint64-s.Start)
			list = append(list, symbols.Symbol{Name: s.Name, Start: dso.Offset(s.Start), End: dso.Offset(end)})
		}
		e.files[file.Path] = list
	}
	for _, list := range e.files {
		slices.SortStableFunc(list, func(a, b symbols.Symbol) int { return cmp.Compare(a.Start, b.Start) })
	}
	e.kallsyms = h.Kallsyms
	e.modules = sync.OnceValues(e.kallsyms.Modules)
	return e
}

// loadOrEmbedded returns the symbols of f from the recording or from this
// machine. The recording's are surely right but only those that were hit, so
// they give way to a file that has the recorded build ID and all of them.
func (l *Loader) loadOrEmbedded(f *dso.File) (*symbols.Table, error) {
	e := l.embedded.Load()
	if e == nil {
		return l.load(f)
	}
	if l.isGiven(f) {
		if table, err := l.load(f); err == nil || f.Kind == dso.Kernel {
			return table, err
		}
	}
	if table := e.fromKallsyms(f); table.Len() > 0 {
		return table, nil
	}
	own := e.symbols(f)
	if len(own) == 0 {
		return l.load(f)
	}
	if l.finder.RecordedID(f) != "" {
		if table, err := l.load(f); err == nil && hasAll(table, own) {
			return table, nil
		}
	}
	return symbols.New(own), nil
}

// isGiven reports whether the user named a file with the symbols of f.
func (l *Loader) isGiven(f *dso.File) bool {
	return f.Kind == dso.Kernel && l.search.VMLinux != "" || (f.Kind == dso.Kernel || f.Kind == dso.Module) && l.search.Kallsyms != ""
}

// fromKallsyms returns f's part of the recording's kallsyms. That may well lack
// it, or hide its addresses, and then the table is empty.
func (e *embedded) fromKallsyms(f *dso.File) (table *symbols.Table) {
	switch f.Kind {
	case dso.Kernel:
		table, _ = e.kallsyms.Kernel(symbols.Anchor{}) // from the same boot, so nothing moved
	case dso.Module:
		if modules, err := e.modules(); err == nil {
			table = moduleTable(modules, f)
		}
	default:
	}
	return table
}

// hasAll reports whether table has a symbol wherever one of list starts.
func hasAll(table *symbols.Table, list []symbols.Symbol) bool {
	const wholePLT = "@plt" // simpleperf's one name for all stubs
	return !slices.ContainsFunc(list, func(s symbols.Symbol) bool {
		found, ok := table.Lookup(s.Start)
		return s.Name != wholePLT && (!ok || found.Start != s.Start)
	})
}

// symbols returns those that are listed for f, by the offsets of its Kind.
func (e *embedded) symbols(f *dso.File) []symbols.Symbol {
	switch f.Kind {
	case dso.Kernel:
		return e.files[embeddedKernel]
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
func (e *embedded) kernelSymbolsIn(module *dso.File) []symbols.Symbol {
	all, base := e.files[embeddedKernel], dso.Offset(module.Base)
	var inside []symbols.Symbol
	for _, s := range all[sort.Search(len(all), func(i int) bool { return all[i].Start >= base }):] {
		if uint64(s.Start-base) >= module.Size {
			break
		}
		name, _, _ := strings.Cut(s.Name, " [")
		inside = append(inside, symbols.Symbol{Name: name, Start: s.Start - base, End: s.End - base})
	}
	return inside
}
