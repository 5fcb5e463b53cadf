package dwarf

import (
	"cmp"
	"slices"
)

// A span gives the addresses from low up to high an index into some slice.
type span struct {
	low, high uint64
	index     int32
}

// nowhere is the index of addresses that are in no span.
const nowhere = -1

// A spanMap finds the index for an address.
type spanMap struct {
	starts  []uint64 // ascending; each index holds until the next start
	indexes []int32
}

func (m *spanMap) at(address uint64) int32 {
	if n := countUpTo(m.starts, address); n > 0 {
		return m.indexes[n-1]
	}
	return nowhere
}

// countUpTo returns how many of the sorted values are at most limit.
func countUpTo(sorted []uint64, limit uint64) int {
	low, high := 0, len(sorted)
	for low < high {
		if middle := int(uint(low+high) / 2); sorted[middle] <= limit {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// flatten sorts spans and maps them. Where they overlap, the highest index wins.
func flatten(spans []span) spanMap {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	var m spanMap
	var open spanHeap
	for len(spans) > 0 || len(open) > 0 {
		var at uint64
		if len(open) > 0 && (len(spans) == 0 || open[0].high < spans[0].low) {
			at = open[0].high
		} else {
			at = spans[0].low
		}
		for ; len(spans) > 0 && spans[0].low == at; spans = spans[1:] {
			open.push(spans[0])
		}
		for len(open) > 0 && open[0].high <= at {
			open.pop()
		}
		index := int32(nowhere)
		if len(open) > 0 {
			index = open[0].index
		}
		if n := len(m.indexes); n == 0 || m.indexes[n-1] != index {
			m.starts, m.indexes = append(m.starts, at), append(m.indexes, index)
		}
	}
	return m
}

// A spanHeap has the span with the highest index first.
type spanHeap []span

func (h *spanHeap) push(s span) {
	heap := append(*h, s)
	for i := len(heap) - 1; i > 0 && heap[(i-1)/2].index < s.index; i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], s
	}
	*h = heap
}

func (h *spanHeap) pop() {
	heap, last := *h, len(*h)-1
	heap[0] = heap[last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && heap[child+1].index > heap[child].index {
			child++
		}
		if heap[child].index <= heap[i].index {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	*h = heap[:last]
}
