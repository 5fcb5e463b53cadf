package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/perfdata"
)

// A Resolver finds the files that a recording names and loads their symbols.
// A wrong name is worse than none, so it uses only a file that it can tell is
// the recorded one, or that the user pointed at.
//
// Its methods, except Close, may be called concurrently.
type Resolver struct {
	search searchPath
	cache  *Cache // may be nil
	host   *host
	clock  clock
	index  index

	debuginfod func() (*debuginfod.Client, error)
	downloads  onceMap[downloadKey, string]
	roots      onceMap[int32, string] // by PID
	dwarf      onceMap[*dso.File, *image]

	givenKallsyms *kallsymsFile // Search.Kallsyms
	givenVMLinux  *image        // Search.VMLinux

	recording atomic.Pointer[recording]
	kernel    atomic.Pointer[dso.File]

	found    onceMap[*dso.File, images]
	tables   onceMap[*dso.File, *symtab.Table]
	shared   onceMap[contentKey, *symtab.Table]
	kallsyms onceMap[string, *kallsymsFile]

	jit   jitState
	debug debugState

	mu         sync.Mutex
	held       []io.Closer
	linked     map[linkedKey][]*image // the parts of DWARF among held
	passedOver map[string]error       // by text
}

// NewResolver returns a Resolver that looks where s says. It fails if a file
// or folder that s names can't be read.
func NewResolver(s dso.Search) (*Resolver, error) { return NewCachedResolver(s, nil) }

// NewCachedResolver is like [NewResolver], and shares what it loads through cache, unless that is nil.
func NewCachedResolver(given dso.Search, cache *Cache) (*Resolver, error) {
	s, err := searchPath{given}.complete()
	if err != nil {
		return nil, err
	}
	r := &Resolver{search: s, cache: cache, host: newHost("")}
	r.clock, r.index = newClock(r.host), cache.indexOf(s.BinaryPaths)
	r.debuginfod = sync.OnceValues(func() (*debuginfod.Client, error) { return debuginfod.New(s.DebuginfodURLs) })
	r.Learn(new(perfdata.Header))
	if err := r.openGiven(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Resolver) openGiven() (err error) {
	if r.search.Kallsyms != "" {
		if r.givenKallsyms, err = r.openKallsyms(r.search.Kallsyms); err != nil {
			return fmt.Errorf("kallsyms: %w", err)
		}
	}
	if r.search.VMLinux != "" {
		if r.givenVMLinux, err = openImage(r.search.VMLinux); err != nil {
			return fmt.Errorf("vmlinux: %w", err)
		}
		r.hold(r.givenVMLinux)
	}
	return nil
}

// Learn takes note of what the header says about the recorded files and
// machine. Call it before Symbols, and again when a pipe's header has grown.
// It keeps no reference to h.
func (r *Resolver) Learn(h *perfdata.Header) { r.recording.Store(newRecording(h)) }

// LearnKernel takes note of the recording's File of kind [dso.Kernel]. That tells
// more surely than the header whether the running kernel's vdso and modules
// are the recorded ones, so call it before asking for their symbols.
func (r *Resolver) LearnKernel(f *dso.File) { r.kernel.Store(f) }

// Symbols returns the symbols of f, indexed by the offsets that its [dso.Kind]
// documents, or an error that says why there are none. Memory that has no file
// has neither a table nor an error.
//
// Each File is loaded once, and copies of one binary share a table. Tables are
// valid until Close.
func (r *Resolver) Symbols(f *dso.File) (*symtab.Table, error) {
	return r.tables.get(f, func() (*symtab.Table, error) { return r.loadOrEmbedded(f) })
}

func (r *Resolver) load(f *dso.File) (*symtab.Table, error) {
	rec := r.recording.Load()
	switch f.Kind {
	case dso.Binary, dso.VDSO:
		return r.binarySymbols(rec, f)
	case dso.Kernel:
		return r.kernelSymbols(rec, f)
	case dso.Module:
		return r.moduleSymbols(rec, f)
	case dso.JIT:
		return r.jitSymbols(f)
	case dso.BPF:
		return symtab.New([]symtab.Symbol{{Name: f.Name, End: dso.Offset(f.Size)}}), nil
	default:
		return nil, nil
	}
}

// A contentKey is equal for copies of the same images. The ID alone won't do:
// a stripped copy has it too, and which was loaded first must not matter.
type contentKey struct {
	id                      perfdata.BuildID
	runtimeSize, symbolSize int
}

func (r *Resolver) binarySymbols(rec *recording, f *dso.File) (*symtab.Table, error) {
	found, err := r.images(rec, f)
	if err != nil {
		return nil, err
	}
	if found.runtime.id == "" {
		return found.table()
	}
	key := contentKey{found.runtime.id, len(found.runtime.data), len(found.symbols.data)}
	return r.shared.get(key, func() (*symtab.Table, error) { return r.sharedTable(tableKey{contentKey: key}, found.table) })
}

// table builds the symbol table of a program or library.
func (found images) table() (*symtab.Table, error) {
	var debug []byte
	if found.symbols != found.runtime {
		debug = found.symbols.data
	}
	table, err := symtab.FromELF(found.runtime.data, debug)
	table, err = usable(found.symbols.path, table, err)
	if errors.Is(err, dso.ErrStripped) {
		err = cmp.Or(found.damage, err)
	}
	return table, withDownload(err, found.unserved)
}

// hold keeps c open until Close.
func (r *Resolver) hold(c io.Closer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = append(r.held, c)
}

// Close unmaps the files, or leaves that to its [Cache]. No table may be used afterwards.
func (r *Resolver) Close() error {
	if r.cache != nil {
		return r.cache.retire(r)
	}
	return r.release()
}

func (r *Resolver) release() error {
	var err error
	for _, c := range r.held {
		err = errors.Join(err, c.Close())
	}
	r.held, r.linked = nil, nil
	return err
}
