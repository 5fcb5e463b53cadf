package symtab

import (
	"cmp"
	"errors"
	"hash/maphash"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// readSymbols returns the symbols of t's File, or those of its image if they are more.
func (t *Table) readSymbols() (table *symbols.Table, err error) {
	if t.file != nil {
		table, err = guarded(func() (*symbols.Table, error) { return t.loader.loadOrEmbedded(t.file) })
	}
	if t.image == nil {
		return table, err
	}
	if table != nil {
		if found, _ := t.loader.finder.Find(t.file); len(found.Binary.Data) == len(t.image) {
			return table, nil // it was read from the same content
		}
	}
	own, ownErr := mmap.Guarded(func() (*symbols.Table, error) { return symbols.FromELF(t.image, nil) })
	switch {
	case own.Len() > table.Len():
		return own, nil
	case table == nil && err == nil:
		return requireSymbols("the image", own, ownErr)
	}
	return table, err
}

// load returns the symbols of f from the files on this machine.
func (l *Loader) load(f *dso.File) (*symbols.Table, error) {
	switch f.Kind {
	case dso.Anon:
		return nil, nil
	case dso.BPF:
		return symbols.New([]symbols.Symbol{{Name: f.Name, End: dso.Offset(f.Size)}}), nil
	case dso.JIT:
		return l.loadJIT(f)
	case dso.Binary, dso.VDSO, dso.Kernel, dso.Module:
	}
	found, err := l.finder.Find(f)
	if err != nil {
		return nil, err
	}
	if f.Kind == dso.Module {
		return moduleSymbols(f, found)
	}
	key := keyOf(f, found, found.Symbols)
	if f.Kind == dso.Kernel {
		// A list has no build ID, so its text stands for one.
		if list := found.Kallsyms.Data; list != nil && l.cache != nil {
			key.listHash, key.symbolSize = maphash.Bytes(listSeed, list), len(list)
		}
		return l.sharedSymbols(key, func() (*symbols.Table, error) { return kernelSymbols(f, found) })
	}
	return l.sharedSymbols(key, func() (*symbols.Table, error) { return binarySymbols(found) })
}

func binarySymbols(found dso.Found) (*symbols.Table, error) {
	var debug []byte
	if found.Symbols.Path != found.Binary.Path {
		debug = found.Symbols.Data
	}
	table, err := symbols.FromELF(found.Binary.Data, debug)
	if table, err = requireSymbols(found.Symbols.Path, table, err); errors.Is(err, dso.ErrStripped) {
		err = cmp.Or(found.DebugFileErr, err)
	}
	return table, withHints(err, found)
}

func anchorOf(f *dso.File) symbols.Anchor {
	return symbols.Anchor{Name: f.Anchor, Address: f.AnchorAddress}
}

func kernelSymbols(f *dso.File, found dso.Found) (*symbols.Table, error) {
	if list := found.Kallsyms; list.Data != nil {
		table, err := symbols.Kallsyms(list.Data).Kernel(anchorOf(f))
		return requireSymbols(list.Path, table, cmp.Or(mmap.Check(list.Data), err))
	}
	table, err := symbols.FromVMLinux(found.Symbols.Data, anchorOf(f))
	return requireSymbols(found.Symbols.Path, table, err)
}

func moduleSymbols(f *dso.File, found dso.Found) (*symbols.Table, error) {
	if list := found.Kallsyms; list.Data != nil {
		modules, err := symbols.Kallsyms(list.Data).Modules()
		return requireSymbols(list.Path, moduleTable(modules, f), err)
	}
	table, err := symbols.FromModule(found.Symbols.Data)
	return requireSymbols(found.Symbols.Path, table, err)
}

// moduleTable returns nil if f is not among the modules.
func moduleTable(modules map[string]*symbols.Module, f *dso.File) *symbols.Table {
	if module := modules[strings.Trim(f.Name, "[]")]; module != nil {
		return module.Table(f.Base)
	}
	return nil
}
