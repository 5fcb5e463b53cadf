// Package radix sorts the indexes of large tables by integer or text keys.
package radix

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A Sorter does stable radix sorts. Sorting by each of several keys, the last
// first, orders by them all in a fraction of the time that comparing takes.
type Sorter struct{ items, spare []keyedItem }

type keyedItem struct {
	key  uint64
	item int32
}

// radixFrom is the least number of items that repays the counting.
const radixFrom = 64

// Reserve makes room to sort n items.
func (s *Sorter) Reserve(n int) {
	if n > len(s.items) {
		s.items, s.spare = make([]keyedItem, n), make([]keyedItem, n)
	}
}

// Sort orders items by their keys, and keeps the order of those that are equal.
func (s *Sorter) Sort(items []int32, key func(int32) uint64) {
	if len(items) < radixFrom {
		slices.SortStableFunc(items, func(a, b int32) int { return cmp.Compare(key(a), key(b)) })
		return
	}
	s.Reserve(len(items))
	from, to := s.items[:len(items)], s.spare[:len(items)]
	var varying uint64
	for i, item := range items {
		from[i] = keyedItem{key(item), item}
		varying |= from[i].key ^ from[0].key
	}
	for shift := 0; varying>>shift != 0; shift += 8 {
		if byte(varying>>shift) != 0 {
			sortByByte(to, from, shift)
			from, to = to, from
		}
	}
	for i := range from {
		items[i] = from[i].item
	}
}

func sortByByte(to, from []keyedItem, shift int) {
	var next [256]int
	for i := range from {
		next[byte(from[i].key>>shift)]++
	}
	start := 0
	for b, count := range next {
		next[b] = start
		start += count
	}
	for _, item := range from {
		b := byte(item.key >> shift)
		to[next[b]] = item
		next[b]++
	}
}

// SortByText orders items by their texts. It leaves small groups and equal texts
// to compare, which must order by text first.
func (s *Sorter) SortByText(items []int32, text func(int32) string, compare func(a, b int32) int) {
	s.sortByTextFrom(items, 0, text, compare)
}

// sortByTextFrom takes items whose texts agree in their first skip bytes. Symbols
// share long prefixes, so it goes on by eight bytes at a time.
func (s *Sorter) sortByTextFrom(items []int32, skip int, text func(int32) string, compare func(a, b int32) int) {
	const deepest = 256 // bounds the recursion
	if len(items) < radixFrom || skip >= deepest {
		slices.SortFunc(items, compare)
		return
	}
	chunk := func(item int32) uint64 { return eightBytes(text(item), skip) }
	s.Sort(items, chunk)
	for len(items) > 0 {
		n, first := 1, chunk(items[0])
		for n < len(items) && chunk(items[n]) == first {
			n++
		}
		if first == 0 { // the texts have ended
			slices.SortFunc(items[:n], compare)
		} else {
			s.sortByTextFrom(items[:n], skip+8, text, compare)
		}
		items = items[n:]
	}
}

// eightBytes returns the bytes of text from start as a number that sorts as they do.
func eightBytes(text string, start int) uint64 {
	if start+8 <= len(text) {
		return binary.BigEndian.Uint64([]byte(text[start : start+8]))
	}
	var padded [8]byte
	copy(padded[:], text[min(start, len(text)):])
	return binary.BigEndian.Uint64(padded[:])
}

// Indexes returns the numbers from 0 to n-1.
func Indexes(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
