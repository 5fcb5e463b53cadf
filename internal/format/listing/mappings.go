package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
)

// An addressSpace lists a process's mappings, newest first. A copy shares the list so far.
type addressSpace struct {
	newest *mapping
	parts  []mappedPart // what visible returns, once it was asked
}

type mapping struct {
	*perfdata.Mmap
	permissions string
	older       *mapping
}

func (m *mapping) end() uint64 { return capped.Add(uint64(m.Start), m.Size) }

// A mappedPart is a piece of a mapping that no later one covers.
type mappedPart struct {
	*mapping
	from, to uint64
}

func (p mappedPart) String() string {
	return fmt.Sprintf("%08x-%08x %s %08x %s %s", p.from, p.to, p.permissions, p.Offset+p.from-uint64(p.Start),
		cmp.Or(p.BuildID.String(), strconv.FormatUint(p.Inode, 10)), printable.String(p.Path))
}

func (s *addressSpace) add(r *perfdata.Mmap, permissions string) {
	s.newest = &mapping{r, permissions, s.newest}
}

// visible returns what is left of the mappings, by address.
func (s *addressSpace) visible() []mappedPart {
	if s.parts != nil || s.newest == nil {
		return s.parts
	}
	var edges []uint64
	for m := s.newest; m != nil; m = m.older {
		edges = append(edges, uint64(m.Start), m.end())
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, m := range s.owners(edges) {
		if last := len(s.parts) - 1; last >= 0 && s.parts[last].mapping == m {
			s.parts[last].to = edges[i+1]
		} else if m != nil {
			s.parts = append(s.parts, mappedPart{m, edges[i], edges[i+1]})
		}
	}
	return s.parts
}

// owners returns for each edge the newest mapping that covers the addresses from it to the next.
func (s *addressSpace) owners(edges []uint64) []*mapping {
	owners := make([]*mapping, len(edges))
	skip := make([]int, len(edges)) // for an edge with an owner: a later edge, with none free between
	nextFree := func(i int) int {
		free := i
		for owners[free] != nil {
			free = skip[free]
		}
		for i != free {
			i, skip[i] = skip[i], free
		}
		return free
	}
	for m := s.newest; m != nil; m = m.older {
		first, _ := slices.BinarySearch(edges, uint64(m.Start))
		for i := nextFree(first); edges[i] < m.end(); i = nextFree(i) {
			owners[i], skip[i] = m, i+1
		}
	}
	return owners
}
