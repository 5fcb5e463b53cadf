package profile

import (
	"cmp"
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

	table   atomic.Pointer[symtab.Table] // nil until load is done
	outline func() *outline
	load    func() error // does its work once, and waits for it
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

// get returns a file's source, whose symbols are then loaded in the background.
func (all *sources) get(file *dso.File) *source {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byFile[file]; s != nil {
		return s
	}
	s := &source{id: uint32(len(all.byID)), file: file, named: all.named == nil || all.named(file)}
	s.load = sync.OnceValue(func() (err error) {
		var table *symtab.Table
		if file != nil && s.named {
			err = guard(func() (err error) {
				table, err = all.resolver.Symbols(file)
				return err
			})
		}
		s.table.Store(cmp.Or(table, &symtab.Table{}))
		return err
	})
	s.outline = sync.OnceValue(func() *outline { return loadOutline(all.resolver, file) })
	all.loading.Go(func() { _ = s.load() }) // merge collects the error
	all.byFile[file], all.byID = s, append(all.byID, s)
	return s
}

func (all *sources) close() {
	all.loading.Wait()
	_ = all.resolver.Close() // only unmaps what was read
}
