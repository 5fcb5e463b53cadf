package symtab

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// JITDump is [dso.Finder.FindJITDump], to be passed to [dso.Timeline.UseJITDumps].
// It also lets l know that the process has a dump, and so needs no perf map.
func (l *Loader) JITDump(f *dso.File) (*dso.JITDump, error) {
	dump, err := l.finder.FindJITDump(f)
	if dump != nil {
		l.jitDumpErrs.Store(f.PID, dump.Damage())
	} else if err != nil {
		l.jitDumpErrs.Store(f.PID, err)
	}
	return dump, err
}

func (l *Loader) loadJIT(f *dso.File) (*symbols.Table, error) {
	if dump, err := l.JITDump(f); err != nil {
		return nil, err
	} else if dump != nil {
		return symbols.FromList(dump.Len(), dump.Function), nil
	}
	found, err := l.finder.Find(f)
	if dumpErr, hasDump := l.jitDumpErrs.Load(f.PID); hasDump && errors.Is(err, dso.ErrNoJITMap) {
		err, _ = dumpErr.(error)
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	return perfMapSymbols(found.Binary)
}

func perfMapSymbols(img dso.Image) (*symbols.Table, error) {
	all := jit.ParseMap(string(img.Data))
	switch err := mmap.Check(img.Data); {
	case err != nil:
		return nil, err
	case len(all) == 0 && len(bytes.TrimSpace(img.Data)) > 0:
		return nil, fmt.Errorf("%s: %w: no line has an address, a size and a name", img.Path, dso.ErrDamaged)
	case len(all) == 0:
		return nil, fmt.Errorf("%s: %w: it is empty", img.Path, dso.ErrNoJITMap)
	}
	return symbols.FromList(len(all), func(i int) (string, dso.Offset, dso.Offset) { return all[i].Name, all[i].Start, all[i].End }), nil
}
