package unwind

import "math/bits"

// A cache holds rules in an open-addressed table. It grows with use, and starts
// afresh when full, so that a long-lived Walker stays bounded.
type cache struct {
	entries []entry
	used    int
}

const (
	minEntries = 1 << 8
	maxEntries = 1 << 16
)

type entry struct {
	key
	rule
}

// A key is an instruction of a file, and whether it is a call that is under way.
type key struct {
	table *Table
	place uint64
}

func keyOf(region Region, returned bool) key {
	k := key{region.Table, uint64(region.Offset) << 1}
	if returned {
		k.place++
	}
	return k
}

// probe returns k's entry, or the empty one where it belongs.
func (c *cache) probe(k key) *entry {
	const golden = 0x9e3779b97f4a7c15
	mask := uint64(len(c.entries) - 1)
	for i := bits.RotateLeft64((k.place+k.table.seed)*golden, 24); ; i++ {
		if e := &c.entries[i&mask]; e.key == k || e.table == nil {
			return e
		}
	}
}

func (c *cache) add(k key, r rule) *rule {
	if c.used >= len(c.entries)/4*3 {
		c.makeRoom()
	}
	c.used++
	e := c.probe(k)
	*e = entry{k, r}
	return &e.rule
}

func (c *cache) makeRoom() {
	old := c.entries
	if len(old) == maxEntries {
		clear(old)
		c.used = 0
		return
	}
	c.entries = make([]entry, max(minEntries, 4*len(old)))
	clear(c.entries) // a fresh page that is read first faults twice
	for _, e := range old {
		if e.table != nil {
			*c.probe(e.key) = e
		}
	}
}
