package annotate

import (
	"cmp"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/symtab"
)

// Files says where a recording's files are.
type Files struct {
	Search  dso.Search
	Archive Archive       // nil unless they are in one
	Cache   *symtab.Cache // may be nil

	// Origin, unless nil, is for a sum of recordings, some of which came with their own files.
	// It returns the Loader of the one that has f, and f as that knows it; or nil if Search is to find f.
	Origin func(f *dso.File) (*Loader, *dso.File, error)
}

// An Archive holds a recording's files.
type Archive interface {
	// UnpackCode puts a file and its DWARF where [Files.Search] finds them.
	UnpackCode(*dso.File) error
	// Source returns the text that a file was compiled from, and any [Text.Doubt].
	Source(file *dso.File, path string, maxSize uint64) (content []byte, doubt string, err error)
	// Explain restates an error about a file in the archive's terms.
	Explain(*dso.File, error) error
}

// A Loader finds a recording's files just as reading the recording does.
type Loader struct {
	*symtab.Loader
	Files
	recorded time.Time // zero if it is not known
}

// NewLoader returns the Loader of p's files, having read none. Close must follow.
func (files Files) NewLoader(p *profile.Profile) (*Loader, error) {
	newLoader := symtab.NewLoader
	if files.Cache != nil {
		newLoader = files.Cache.NewLoader
	}
	loader, err := newLoader(files.Search)
	if err != nil {
		return nil, err
	}
	loader.SetHeader(p.Header)
	for _, f := range p.Files {
		if f.Kind == dso.Kernel {
			loader.Finder().SetKernel(f)
		}
	}
	return &Loader{loader, files, p.Header.Modified}, nil
}

// Locate returns the Loader that can now find f, and f as that knows it.
func (l *Loader) Locate(f *dso.File) (*Loader, *dso.File, error) {
	if l.Origin != nil {
		switch origin, own, err := l.Origin(f); {
		case err != nil:
			return nil, nil, err
		case origin != nil:
			return origin.Locate(own)
		}
	}
	if l.Archive == nil || f == nil {
		return l, f, nil
	}
	binary, _ := f.Extends(0) // it has the symbols of its .bss
	return l, f, l.Archive.UnpackCode(cmp.Or(binary, f))
}

// explain restates an error about a file in the terms of the archive that it is from, if any.
func (l *Loader) explain(f *dso.File, err error) error {
	if err == nil {
		return nil
	}
	if l, f, _ = l.Locate(f); l == nil || l.Archive == nil {
		return err
	}
	return l.Archive.Explain(f, err)
}
