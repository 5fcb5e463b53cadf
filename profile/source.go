package profile

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/resolve"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A source is a sampled file and its symbols.
type source struct {
	id    uint32
	file  *dso.File // nil for addresses where nothing was mapped
	named bool      // its symbols are wanted

	table      atomic.Pointer[symtab.Table] // nil until load is done
	loadedCode atomic.Pointer[code]         // nil unless code was called

	// Each of these does its work once, and waits for it.
	load  func() error
	debug func() *symtab.Debug // nil unless the options need it
	code  func() *code
}

// symbols waits for the source's table.
func (s *source) symbols() *symtab.Table {
	if s.table.Load() == nil {
		_ = s.load() // merge collects the error
	}
	return s.table.Load()
}

// sources numbers the sampled files, for all workers.
type sources struct {
	resolver *resolve.Resolver
	opts     *Options
	loading  sync.WaitGroup
	loaders  chan struct{} // holds a token for each

	mu     sync.Mutex
	byFile map[*dso.File]*source
	byID   []*source
}

func newSources(resolver *resolve.Resolver, opts *Options) *sources {
	return &sources{resolver: resolver, opts: opts, loaders: make(chan struct{}, maxLoaders), byFile: map[*dso.File]*source{}}
}

// get returns a file's source, whose symbols are then loaded in the background.
func (all *sources) get(file *dso.File) *source {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byFile[file]; s != nil {
		return s
	}
	s := &source{id: uint32(len(all.byID)), file: file, named: all.opts.Named == nil || all.opts.Named(file)}
	s.load = sync.OnceValue(func() (err error) {
		var table *symtab.Table
		if file != nil && s.named {
			table, err = all.resolver.Symbols(file)
		}
		s.table.Store(cmp.Or(table, &symtab.Table{}))
		return err
	})
	s.code = sync.OnceValue(func() *code {
		s.loadedCode.Store(mmap.OrElse(nil, func() *code { return loadCode(all.resolver, file) }))
		return s.loadedCode.Load()
	})
	s.debug = sync.OnceValue(func() (debug *symtab.Debug) {
		if file != nil && s.named && all.opts.needsDWARF() {
			debug, _ = all.resolver.Debug(file) // without DWARF a function is still one frame, with its name
		}
		return debug
	})
	all.inBackground(func() { s.symbols() })
	if all.opts.needsDWARF() {
		all.inBackground(func() { s.debug() })
	}
	all.byFile[file], all.byID = s, append(all.byID, s)
	return s
}

// maxLoaders bounds the goroutines, threads and descriptors of a recording with very many files.
const maxLoaders = 64

func (all *sources) inBackground(load func()) {
	all.loaders <- struct{}{}
	all.loading.Go(func() {
		defer func() { <-all.loaders }()
		load()
	})
}

func (all *sources) close() {
	all.loading.Wait()
	_ = all.resolver.Close() // only unmaps what was read
}
