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
// layer of one mapping, and mergeWidth layers of one level become one of the
// next, like carrying in a sum. So n mmaps cost O(n log n) in all, however many
// versions are open.
//
// A carry waits until one more layer is pushed, and leaves that one out. It is
// thus the same for all children of a process, and is done once for them all.
type space struct {
	layer []Mapping // sorted and disjoint
	older *space
	level uint8
	peers uint8 // layers of this level directly beneath

	carried *space // the same mappings after the carry; no reader looks at this
}

const mergeWidth = 16 // a power of two

// with returns the space after m is mapped over it. Calls must not overlap.
func (s *space) with(m Mapping) *space {
	if m.Start >= m.End {
		return s
	}
	top := &struct { // one allocation for both
		space
		only [1]Mapping
	}{only: [1]Mapping{m}}
	top.space = s.under(top.only[:], 0)
	return &top.space
}

// under returns s with one more layer on top.
func (s *space) under(layer []Mapping, level uint8) space {
	switch {
	case s == nil || s.level != level:
		return space{layer: layer, older: s, level: level}
	case s.peers < mergeWidth-1:
		return space{layer: layer, older: s, level: level, peers: s.peers + 1}
	}
	return space{layer: layer, older: s.carry(), level: level}
}

// carry returns s with its top mergeWidth layers as one.
func (s *space) carry() *space {
	if s.carried == nil {
		var layers [mergeWidth][]Mapping
		beneath := s
		for i := range layers {
			layers[i], beneath = beneath.layer, beneath.older
		}
		s.carried = new(beneath.under(flatten(layers[:]), s.level+1))
	}
	return s.carried
}

// flatten returns what shows of the layers, given from the top down.
func flatten(layers [][]Mapping) []Mapping {
	size := 0
	for _, layer := range layers {
		size += len(layer)
	}
	// Each pass halves the layers, from one buffer into the other.
	merged, spare := make([]Mapping, 0, size), make([]Mapping, 0, size)
	for ; len(layers) > 1; layers = layers[:len(layers)/2] {
		merged, spare = spare[:0], merged
		for i := range len(layers) / 2 {
			start := len(merged)
			merged = appendOverlay(merged, layers[2*i], layers[2*i+1])
			layers[i] = merged[start:]
		}
	}
	if 2*len(merged) < size { // much was hidden
		return slices.Clone(merged)
	}
	return merged
}

// appendOverlay appends upper, and what shows of lower through it.
func appendOverlay(merged, upper, lower []Mapping) []Mapping {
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
	return merged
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
