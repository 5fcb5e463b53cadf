package dso

import (
	"cmp"
	"errors"
	"slices"
	"sync"
)

// A Cache lets the Finders of several recordings share what is slow to read, or
// can be read only once: the index of [Search.BinaryPaths], /proc/kallsyms, and
// a [Search.Kallsyms] that is a pipe. The zero value is ready for use.
type Cache struct {
	mu      sync.Mutex
	folders []string // of index
	index   index
	streams map[string]*kallsymsFile // by path
}

// NewFinder is [NewFinder] for a Finder that uses c.
func (c *Cache) NewFinder(s Search) (*Finder, error) { return newFinder(s, c) }

// Close closes what c holds. Its Finders may not search afterwards.
func (c *Cache) Close() (err error) {
	for _, list := range c.streams {
		err = errors.Join(err, list.file.Close())
	}
	c.streams = nil
	return err
}

func (c *Cache) indexOf(folders []string) index {
	if c == nil {
		return newIndex(folders)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index.byID == nil || !slices.Equal(c.folders, folders) {
		c.folders, c.index = folders, newIndex(folders)
	}
	return c.index
}

func (c *Cache) stream(path string) *kallsymsFile {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.streams[path]
}

// adopt takes over a list that is not a regular file, and reports whether it did.
func (c *Cache) adopt(list *kallsymsFile) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.streams == nil {
		c.streams = map[string]*kallsymsFile{}
	}
	c.streams[list.path] = cmp.Or(c.streams[list.path], list)
	return c.streams[list.path] == list
}
