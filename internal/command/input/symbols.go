package input

import (
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
	"github.com/perfrep/perfrep/symtab"
)

// Symbols returns a value for [report.Options.Symbols] that serves the reads which follow, until Close.
func (in *Recordings) Symbols() report.FileLoader {
	if in.symbols == nil {
		symbols := new(fileLoader)
		in.symbols = symbols
		in.releases.add(func() { _ = symbols.cache.Close() }) // only unmaps
	}
	return in.symbols
}

// A fileLoader finds the files of the recording that is being read, and afterwards those of the profile.
// A file that can't be had has no names, and the read reports why.
type fileLoader struct {
	loader func() (*annotate.Loader, error)
	cache  symtab.Cache
}

// duringRead makes l find the files of a recording, until end is called. l may be nil.
func (l *fileLoader) duringRead(h *perfdata.Header, found source.Files) (end func()) {
	if l == nil {
		return func() {}
	}
	files := found.ForAnnotation()
	files.Cache = &l.cache
	var opened *annotate.Loader
	l.loader = sync.OnceValues(func() (_ *annotate.Loader, err error) {
		opened, err = files.NewLoader(&profile.Profile{Header: h})
		return opened, err
	})
	return func() {
		if opened != nil {
			_ = opened.Close() // only unmaps
		}
	}
}

// afterRead makes l find the files of a profile that in returned. l may be nil.
func (l *fileLoader) afterRead(in *Recordings, p *profile.Profile) {
	if l != nil {
		l.loader = sync.OnceValues(func() (*annotate.Loader, error) { return in.codeLoader(p) })
	}
}

func (l *fileLoader) locate(f *dso.File) (*annotate.Loader, *dso.File, error) {
	loader, err := l.loader()
	if err != nil {
		return nil, nil, err
	}
	return loader.Locate(f)
}

func (l *fileLoader) Table(f *dso.File) *symtab.Table {
	loader, f, err := l.locate(f)
	if err != nil {
		return new(symtab.Table)
	}
	return loader.Table(f)
}

func (l *fileLoader) Find(f *dso.File) (dso.Found, error) {
	loader, f, err := l.locate(f)
	if err != nil {
		return dso.Found{}, err
	}
	return loader.Finder().Find(f)
}
