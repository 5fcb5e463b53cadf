package symtab

import (
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/sys/once"
	"github.com/perfrep/perfrep/internal/text/errset"
	"github.com/perfrep/perfrep/perfdata"
)

// A Loader holds the tables of one recording's files, or of any others.
// Its methods, except Close, may be called concurrently.
type Loader struct {
	search   dso.Search
	finder   *dso.Finder
	cache    *Cache // may be nil
	embedded atomic.Pointer[embedded]

	tables once.Map[*dso.File, *Table]
	// Copies of one binary share their symbols and their DWARF.
	symbols once.Map[contentKey, *symbols.Table]
	debug   once.Map[contentKey, *debugInfo]

	jitDumpErrs sync.Map // by PID: nil, or what is wrong with the process's jitdump file
	passedOver  errset.Set
}

// NewLoader returns a Loader that looks where search says. It fails if a file or
// folder named there can't be read.
func NewLoader(search dso.Search) (*Loader, error) {
	finder, err := dso.NewFinder(search)
	if err != nil {
		return nil, err
	}
	return &Loader{search: search, finder: finder}, nil
}

// Finder returns the Finder that l uses, and closes.
func (l *Loader) Finder() *dso.Finder { return l.finder }

// SetHeader calls [dso.Finder.SetHeader], and takes up the symbols that the
// recording itself holds, as simpleperf's do.
func (l *Loader) SetHeader(h *perfdata.Header) {
	l.finder.SetHeader(h)
	l.embedded.Store(newEmbedded(h))
}

// Table returns the table of f, the same one each time. It reads nothing yet.
// The table of a nil File is empty.
func (l *Loader) Table(f *dso.File) *Table {
	t, _ := l.tables.Get(f, func() (*Table, error) { return &Table{loader: l, file: f}, nil })
	return t
}

// ImageTable returns a new table for a program or library whose content the
// caller has, and keeps valid. If f describes that file, then l looks for copies
// and debug files that know more; else f is nil.
func (l *Loader) ImageTable(image []byte, f *dso.File) *Table {
	return &Table{loader: l, file: f, image: image}
}

// PassedOver lists the debug files that were met so far, and left unused because
// they are damaged.
func (l *Loader) PassedOver() []error {
	l.passedOver.Add(l.finder.PassedOver()...)
	return l.passedOver.Sorted()
}

// Close unmaps the files, or leaves that to the [Cache]. No [Table] may be used
// afterwards, but symbols and frames stay valid.
func (l *Loader) Close() error {
	if l.cache != nil {
		return l.cache.retire(l)
	}
	return l.finder.Close()
}
