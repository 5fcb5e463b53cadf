package symtab

import (
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/perfdata"
)

// A Cache lets the Loaders of several recordings load each binary's symbols and
// DWARF once. Each Loader still finds and checks its own files.
//
// The zero value is ready for use. Close each Loader before making the next.
type Cache struct {
	files dso.Cache

	mu      sync.Mutex
	entries map[any]cacheEntry
	retired []*Loader // closed, but their files are still needed by some entry
}

type cacheEntry struct {
	value any
	owner *Loader // has the files that value reads
}

// A contentKey is equal for copies of the same files. The ID alone won't do: a
// stripped copy has it too, and which was loaded first must not matter.
type contentKey struct {
	id                     perfdata.BuildID
	listHash               uint64 // in place of id, for kallsyms
	binarySize, symbolSize int
	isKernel               bool
	anchor                 symbols.Anchor
}

var listSeed = maphash.MakeSeed()

func keyOf(f *dso.File, found dso.Found, names dso.Image) contentKey {
	if jit.IsInjected(f.Path) { // its ID may be a hash of the code alone, which functions can share
		return contentKey{}
	}
	return contentKey{
		id: found.BuildID, binarySize: len(found.Binary.Data), symbolSize: len(names.Data),
		isKernel: f.Kind == dso.Kernel, anchor: anchorOf(f),
	}
}

func (k contentKey) known() bool { return k.id != "" || k.listHash != 0 }

// The other keys of a Cache. A linkedKey only keeps a Loader's files open, for DWARF that another one loaded.
type (
	debugKey  contentKey
	linkedKey struct {
		debug  *debugInfo
		loader *Loader
	}
)

// NewLoader is [NewLoader] for a Loader that uses c.
func (c *Cache) NewLoader(search dso.Search) (*Loader, error) {
	finder, err := c.files.NewFinder(search)
	if err != nil {
		return nil, err
	}
	return &Loader{search: search, finder: finder, cache: c}, nil
}

// Close unmaps the files. No [Table] from any of the Loaders may be used afterwards.
func (c *Cache) Close() error {
	c.entries = nil
	return errors.Join(c.closeUnneeded(), c.files.Close())
}

// retire takes over a closed Loader's files.
func (c *Cache) retire(l *Loader) error {
	c.retired = append(c.retired, l)
	return c.closeUnneeded()
}

func (c *Cache) closeUnneeded() (err error) {
	needed := map[*Loader]bool{}
	for _, entry := range c.entries {
		needed[entry.owner] = true
	}
	c.retired = slices.DeleteFunc(c.retired, func(l *Loader) bool {
		if !needed[l] {
			err = errors.Join(err, l.finder.Close())
		}
		return !needed[l]
	})
	return err
}

// get returns nil if there is no such entry, or no Cache.
func (c *Cache) get(key any) any {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key].value
}

// share offers later Loaders a value that depends on l's files.
func (l *Loader) share(key, value any) {
	c := l.cache
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[any]cacheEntry{}
	}
	c.entries[key] = cacheEntry{value, l}
}

// sharedSymbols returns the symbols of an earlier copy, or else loads them.
// Failures don't go to the Cache, since they name one recording's paths.
func (l *Loader) sharedSymbols(key contentKey, load func() (*symbols.Table, error)) (*symbols.Table, error) {
	if !key.known() {
		return load()
	}
	return l.symbols.Get(key, func() (*symbols.Table, error) {
		if table, ok := l.cache.get(key).(*symbols.Table); ok && table.Err() == nil {
			return table, nil
		}
		table, err := load()
		if err == nil {
			l.share(key, table)
		}
		return table, err
	})
}

// sharedDWARF is like sharedSymbols.
func (l *Loader) sharedDWARF(key contentKey, user linkContext, load func() (*debugInfo, error)) (*debugInfo, error) {
	if !key.known() {
		return load()
	}
	return l.debug.Get(key, func() (*debugInfo, error) {
		earlier, _ := l.cache.get(debugKey(key)).(*debugInfo)
		if earlier != nil && earlier.err() == nil && earlier.reuseFor(user) {
			return earlier, nil
		}
		d, err := load()
		if err == nil {
			l.cache.forgetLinked(earlier)
			l.share(debugKey(key), d)
		}
		return d, err
	})
}

// forgetLinked lets go of the linked files of DWARF that is being replaced.
func (c *Cache) forgetLinked(d *debugInfo) {
	if d == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.entries, func(key any, _ cacheEntry) bool {
		linked, _ := key.(linkedKey)
		return linked.debug == d
	})
}
