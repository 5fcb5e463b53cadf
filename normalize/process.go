package normalize

import (
	"slices"
	"sync"

	"github.com/perfrep/perfrep/internal/sys/procmaps"
)

// A process is what is known of one's memory: for one call, or until it is forgotten.
type process struct {
	pid int

	mu      sync.Mutex
	batches uint64   // how many have begun, and so the number of the current one
	regions []region // in order of address, without overlaps
	entries map[entryKey]*entry
}

// A region is a mapping, with its file once an address has needed that.
type region struct {
	procmaps.Mapping
	entry *entry
}

// An entry is a File that all of its regions share.
type entry struct {
	file     File
	reusable bool   // later batches may use file as it is
	read     uint64 // the last batch that described it
	listed   uint64 // the last batch that has it in its result, at index
	index    int
}

type entryKey struct {
	device, inode uint64
	path          string
}

// search returns the index of the first region that ends after address, given that it is at least low.
func (p *process) search(address Address, low int) int {
	for high := len(p.regions); low < high; {
		if middle := int(uint(low+high) / 2); p.regions[middle].End <= address {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (p *process) covers(i int, address Address) bool {
	return i < len(p.regions) && p.regions[i].Contains(address)
}

// insert adds a mapping in place of any that it overlaps, which are out of date.
func (p *process) insert(m procmaps.Mapping) {
	from := p.search(m.Start, 0)
	to := from
	for to < len(p.regions) && p.regions[to].Start < m.End {
		to++
	}
	p.regions = slices.Replace(p.regions, from, to, region{Mapping: m})
}

// replace takes mappings for all that there are.
func (p *process) replace(mappings []procmaps.Mapping) {
	p.regions = make([]region, len(mappings))
	for i, m := range mappings {
		p.regions[i].Mapping = m
	}
}
