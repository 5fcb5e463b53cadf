package resolve

import (
	"errors"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/symtab"
)

// A Cache lets the Resolvers of several recordings load each binary's symbols
// and DWARF once. Each Resolver still finds and judges its own files; it is
// only spared the reading of one whose content an earlier Resolver has read.
//
// The zero value is ready for use. Close each Resolver before making the next.
type Cache struct {
	mu      sync.Mutex
	entries map[any]cacheEntry
	lenders []*Resolver // closed, but still holding the files of some entry

	indexed []string // the folders of index
	index   index
}

type cacheEntry struct {
	value  any
	lender *Resolver
}

// The keys of a Cache. Only a listKey is a path, of a list that can't be read twice or is slow to.
type (
	tableKey struct {
		contentKey
		anchor symtab.Anchor // of a kernel
	}
	debugKey     tableKey
	listKey      string
	listTableKey struct {
		hash   uint64
		size   int
		anchor symtab.Anchor
	}
)

// Close unmaps the files. No table from any of the Resolvers may be used afterwards.
func (c *Cache) Close() error {
	c.entries = nil
	return c.sweep()
}

// retire takes over a closed Resolver's files.
func (c *Cache) retire(r *Resolver) error {
	c.lenders = append(c.lenders, r)
	return c.sweep()
}

// sweep releases the Resolvers that no entry depends on.
func (c *Cache) sweep() (err error) {
	needed := map[*Resolver]bool{}
	for _, entry := range c.entries {
		needed[entry.lender] = true
	}
	c.lenders = slices.DeleteFunc(c.lenders, func(r *Resolver) bool {
		if !needed[r] {
			err = errors.Join(err, r.release())
		}
		return !needed[r]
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

// lend offers later Resolvers a value that depends on r's files.
func (r *Resolver) lend(key, value any) {
	c := r.cache
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[any]cacheEntry{}
	}
	c.entries[key] = cacheEntry{value, r}
}

func (c *Cache) indexOf(folders []string) index {
	if c == nil {
		return newIndex(folders)
	}
	if c.index.byID == nil || !slices.Equal(c.indexed, folders) {
		c.indexed, c.index = folders, newIndex(folders)
	}
	return c.index
}

// sharedTable returns an earlier Resolver's table, or else loads it. Failures
// are not shared, since they name one recording's paths.
func (r *Resolver) sharedTable(key any, load func() (*symtab.Table, error)) (*symtab.Table, error) {
	if table, ok := r.cache.get(key).(*symtab.Table); ok && table.Err() == nil {
		return table, nil
	}
	table, err := load()
	if err == nil {
		r.lend(key, table)
	}
	return table, err
}

func vmlinuxKey(img *image, anchor symtab.Anchor) tableKey {
	return tableKey{contentKey{img.id, len(img.data), len(img.data)}, anchor}
}

// vmlinuxSymbols returns the table of a kernel's ELF file.
func (r *Resolver) vmlinuxSymbols(img *image, anchor symtab.Anchor) (*symtab.Table, error) {
	load := func() (*symtab.Table, error) { return symtab.FromVMLinux(img.data, anchor) }
	if img.id == "" {
		return load()
	}
	return r.sharedTable(vmlinuxKey(img, anchor), load)
}

var listSeed = maphash.MakeSeed()

// listSymbols returns the kernel's table from a list. That has no build ID, so its text stands for one.
func (r *Resolver) listSymbols(list *kallsymsFile, anchor symtab.Anchor) (*symtab.Table, error) {
	load := func() (*symtab.Table, error) { return list.kernelTable(anchor) }
	if r.cache == nil {
		return load()
	}
	text, err := list.read(false)
	if err != nil {
		return nil, err
	}
	return r.sharedTable(listTableKey{maphash.Bytes(listSeed, text), len(text), anchor}, load)
}

// A lentDebug is DWARF that looks for its dwz, .dwo and .dwp files on demand,
// on behalf of whichever Resolver is using it.
type lentDebug struct {
	debug  *symtab.Debug
	lender *Resolver
	links  atomic.Pointer[linkSearch]
	linked atomic.Bool // it has looked for such a file, and remembers the outcome
}

// A linkOrigin is what decides which linked files a search finds.
type linkOrigin struct{ recorded, binary, debug, symFS, cacheDir string }

func (s *linkSearch) origin() linkOrigin {
	return linkOrigin{s.file.Path, s.binary.path, s.debug.Path, s.resolver.search.SymFS, s.resolver.search.CacheDir}
}

// sharedDebug is like sharedTable. DWARF that is in several files is shared
// only by recordings that would find the same ones.
func (r *Resolver) sharedDebug(key debugKey, links *linkSearch, load func(symtab.LinkFinder) (*symtab.Debug, error)) (_ *symtab.Debug, err error) {
	if r.cache == nil || key.id == "" {
		return load(links.find)
	}
	if lent, ok := r.cache.get(key).(*lentDebug); ok && lent.debug.Err() == nil && (!lent.linked.Load() || lent.links.Load().origin() == links.origin()) {
		lent.links.Store(links)
		return lent.debug, nil
	}
	lent := &lentDebug{lender: r}
	lent.links.Store(links)
	if lent.debug, err = load(lent.find); err != nil {
		return nil, err
	}
	r.lend(key, lent)
	return lent.debug, nil
}

func (d *lentDebug) find(link symtab.Link, accept func([]byte) bool) {
	d.linked.Store(true)
	d.links.Load().locate(link, accept, d.lender)
}
