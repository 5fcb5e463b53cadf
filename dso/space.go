package dso

import (
	"math"
	"slices"
	"sort"

	"github.com/perfrep/perfrep/perfdata"
)

// A Mapping is a range of addresses that shows one part of a file.
type Mapping struct {
	Start, End perfdata.Address // End is excluded
	Offset     Offset           // of Start
	File       *File            // nil for a range where nothing is mapped
}

// OffsetOf returns the offset of an address that is within m.
func (m Mapping) OffsetOf(address perfdata.Address) Offset {
	return m.Offset + Offset(address-m.Start)
}

// within returns the part of m between start and end.
func (m Mapping) within(start, end perfdata.Address) Mapping {
	if start > m.Start {
		m.Start, m.Offset = start, m.OffsetOf(start)
	}
	m.End = min(m.End, end)
	return m
}

// A space is one immutable version of an address space, so a fork can share it
// and workers can read it without a lock. nil is the empty space.
//
// It is a stack of layers in which the newer hide the older. Each mmap pushes a
// layer of one mapping, and whenever mergeWidth layers of one level lie on top
// they become one of the next level, like carrying in a sum. So n mmaps cost
// O(n log n) in all, however many versions are kept.
type space struct {
	layer []Mapping // sorted and disjoint
	older *space
	level uint8
	peers uint8 // layers of this level directly beneath
}

const mergeWidth = 16

// with returns the space after m is mapped over it.
func (s *space) with(m Mapping) *space {
	if m.Start >= m.End {
		return s
	}
	top := &space{layer: []Mapping{m}, older: s}
	for top.older != nil && top.older.level == top.level {
		if top.peers = top.older.peers + 1; top.peers < mergeWidth-1 {
			break
		}
		var layers [mergeWidth][]Mapping
		beneath := top
		for i := range layers {
			layers[i], beneath = beneath.layer, beneath.older
		}
		top = &space{layer: flatten(layers[:]), older: beneath, level: top.level + 1}
	}
	return top
}

// flatten returns what shows of the layers, given from the top down.
func flatten(layers [][]Mapping) []Mapping {
	if len(layers) == 1 {
		return layers[0]
	}
	upper, lower := flatten(layers[:len(layers)/2]), flatten(layers[len(layers)/2:])
	merged := make([]Mapping, 0, len(upper)+len(lower))
	var covered perfdata.Address // all below has been merged
	showLower := func(until perfdata.Address) {
		for len(lower) > 0 && lower[0].Start < until {
			if part := lower[0].within(covered, until); part.Start < part.End {
				merged = append(merged, part)
			}
			if lower[0].End > until {
				return
			}
			lower = lower[1:]
		}
	}
	for _, m := range upper {
		showLower(m.Start)
		merged, covered = append(merged, m), m.End
	}
	showLower(math.MaxUint64)
	return slices.Clip(merged)
}

// find returns the largest range around address that is all one mapping or, with
// no File and its addresses as offsets, all unmapped.
func (s *space) find(address perfdata.Address) Mapping {
	gap := Mapping{End: math.MaxUint64}
	for ; s != nil; s = s.older {
		layer := s.layer
		i := sort.Search(len(layer), func(i int) bool { return layer[i].End > address })
		if i > 0 {
			gap = gap.within(layer[i-1].End, gap.End)
		}
		if i < len(layer) {
			if layer[i].Start <= address {
				return layer[i].within(gap.Start, gap.End)
			}
			gap.End = min(gap.End, layer[i].Start)
		}
	}
	return gap
}
