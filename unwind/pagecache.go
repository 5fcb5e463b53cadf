package unwind

import "sync"

const (
	pageSize      = 4096
	maxCachedRead = 64
	maxPages      = 4096 // a cache that has 16 MiB starts afresh
)

// A PageCache is a [Memory] that serves reads of up to 64 bytes from copies of
// another's 4 KiB pages. Longer reads, and reads from a page that can't be had
// whole, go straight through. It takes no lock, so it belongs to one goroutine;
// see [SharedPageCache].
type PageCache struct {
	source Memory
	pages  []*page // those beyond len(byBase) are spare
	byBase map[Address]*page
	last   *page // a walk reads one page many times in a row
}

type page struct {
	base Address
	data *[pageSize]byte
}

// NewPageCache returns an empty cache over source.
func NewPageCache(source Memory) *PageCache {
	return &PageCache{source: source, byBase: map[Address]*page{}}
}

// Read implements [Memory].
func (c *PageCache) Read(p []byte, at Address) (int, error) {
	if bypassesCache(p, at) {
		return c.source.Read(p, at)
	}
	for n := 0; n < len(p); {
		next := at + Address(n)
		held := c.page(next &^ (pageSize - 1))
		if held == nil {
			rest, err := c.source.Read(p[n:], next)
			return n + rest, err
		}
		n += copy(p[n:], held.data[next%pageSize:])
	}
	return len(p), nil
}

// bypassesCache reports whether a read is long, or wraps around the address space.
func bypassesCache(p []byte, at Address) bool {
	return len(p) > maxCachedRead || at+Address(len(p)) < at
}

// page returns the page at base, or nil if it can't be read whole.
func (c *PageCache) page(base Address) *page {
	if c.last == nil || c.last.base != base {
		if c.last = c.byBase[base]; c.last == nil {
			c.last = c.load(base)
		}
	}
	return c.last
}

func (c *PageCache) load(base Address) *page {
	if len(c.byBase) == maxPages {
		c.Clear()
	}
	if len(c.byBase) == len(c.pages) {
		c.pages = append(c.pages, &page{data: new([pageSize]byte)})
	}
	spare := c.pages[len(c.byBase)]
	if _, err := c.source.Read(spare.data[:], base); err != nil {
		return nil
	}
	spare.base, c.byBase[base] = base, spare
	return spare
}

// Clear drops every page. Call it whenever the memory may have changed. The
// buffers are used again, so a cache that is cleared often does not allocate.
func (c *PageCache) Clear() {
	clear(c.byBase)
	c.last = nil
}

// A SharedPageCache is a [PageCache] that is safe for concurrent use if its source is.
type SharedPageCache struct {
	mu    sync.Mutex
	cache PageCache
}

// NewSharedPageCache returns an empty cache over source.
func NewSharedPageCache(source Memory) *SharedPageCache {
	return &SharedPageCache{cache: *NewPageCache(source)}
}

// Read implements [Memory].
func (c *SharedPageCache) Read(p []byte, at Address) (int, error) {
	if bypassesCache(p, at) {
		return c.cache.source.Read(p, at)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cache.Read(p, at)
}

// Clear drops every page.
func (c *SharedPageCache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cache.Clear()
}
