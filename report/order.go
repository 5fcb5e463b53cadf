package report

import (
	"cmp"
	"slices"
	"strings"
)

// keyRanks returns a number for each sample that orders it by a key. Samples
// that would show the same text have the same number.
func (l *labels) keyRanks(key Field) []uint32 {
	samples := l.profile.Samples
	ranks := make([]uint32, len(samples))
	switch key {
	case CPU:
		for i := range samples {
			ranks[i] = uint32(samples[i].CPU) ^ 1<<31 // keeps -1 first
		}
	case DSO:
		byFile := rank(l.files, func(a, b *fileLabel) int { return compareFiles(a.name, b.name) })
		for i := range samples {
			ranks[i] = byFile[l.frames[samples[i].Frame].file]
		}
	case Symbol:
		byFrame := rank(l.frames, func(a, b *frameLabel) int { return compareLocations(&a.location, &b.location) })
		for i := range samples {
			ranks[i] = byFrame[samples[i].Frame]
		}
	default:
		byThread := rank(l.threads, func(a, b *threadLabel) int { return compareThreads(key, a, b) })
		for i, thread := range l.threadOf {
			ranks[i] = byThread[thread]
		}
	}
	return ranks
}

// compareFiles puts the addresses where nothing was mapped last.
func compareFiles(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == unknownFile:
		return 1
	case b == unknownFile:
		return -1
	}
	return strings.Compare(a, b)
}

func compareThreads(key Field, a, b *threadLabel) int {
	switch key {
	case Thread:
		return compareTasks(a.thread, b.thread)
	case Process:
		return compareTasks(a.process, b.process)
	default:
		return strings.Compare(a.comm, b.comm)
	}
}

func compareTasks(a, b Task) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), strings.Compare(a.Name, b.Name))
}

// rank returns, for each value, the number of distinct values below it.
func rank[T any](values []T, compare func(a, b *T) int) []uint32 {
	order := indexes(len(values))
	slices.SortFunc(order, func(i, j int32) int { return compare(&values[i], &values[j]) })
	ranks := make([]uint32, len(values))
	for i := 1; i < len(order); i++ {
		ranks[order[i]] = ranks[order[i-1]]
		if compare(&values[order[i-1]], &values[order[i]]) != 0 {
			ranks[order[i]]++
		}
	}
	return ranks
}

// indexes returns 0 to n-1.
func indexes(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// A sorter does stable radix sorts. Sorting by each of several keys, the last
// first, orders by them all in a fraction of the time that comparing takes.
type sorter struct{ items, spare []keyedItem }

type keyedItem struct {
	key  uint64
	item int32
}

func (s *sorter) sort(items []int32, key func(int32) uint64) {
	const radixFrom = 32 // fewer items don't repay the counting
	if len(items) < radixFrom {
		slices.SortStableFunc(items, func(a, b int32) int { return cmp.Compare(key(a), key(b)) })
		return
	}
	if len(items) > len(s.items) {
		s.items, s.spare = make([]keyedItem, len(items)), make([]keyedItem, len(items))
	}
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
