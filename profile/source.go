package profile

import (
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/symtab"
)

// A source is a sampled file and its symbols.
type source struct {
	id    uint32
	file  *dso.File // nil for addresses where nothing was mapped
	named bool      // its symbols are wanted

	// table is nil until it is loaded. Workers use it only to count all the
	// addresses of a function as one, so they needn't wait for it.
	table atomic.Pointer[symtab.Table]
	load  func() error // fills table, once
}

// sources numbers the sampled files, for all workers.
type sources struct {
	resolver *dso.Resolver
	named    func(*dso.File) bool
	loading  sync.WaitGroup

	mu     sync.Mutex
	byFile map[*dso.File]*source
	byID   []*source
}

func newSources(resolver *dso.Resolver, named func(*dso.File) bool) *sources {
	return &sources{resolver: resolver, named: named, byFile: map[*dso.File]*source{}}
}

// get returns a file's source. A program's symbols are loaded by then; the
// kernel's take so long that they are loaded while the work goes on.
func (all *sources) get(file *dso.File) *source {
	s, isNew := all.intern(file)
	if file == nil || file.Kind != dso.Kernel {
		_ = s.load() // merge asks again
	} else if isNew {
		all.loading.Go(func() { _ = s.load() })
	}
	return s
}

func (all *sources) intern(file *dso.File) (s *source, isNew bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s = all.byFile[file]; s != nil {
		return s, false
	}
	s = &source{id: uint32(len(all.byID)), file: file, named: all.named == nil || all.named(file)}
	s.load = sync.OnceValue(func() error {
		if file == nil || !s.named {
			return nil
		}
		return guard(func() error {
			table, err := all.resolver.Symbols(file)
			s.table.Store(table)
			return err
		})
	})
	all.byFile[file], all.byID = s, append(all.byID, s)
	return s, true
}

func (all *sources) close() {
	all.loading.Wait()
	_ = all.resolver.Close() // only unmaps what was read
}
