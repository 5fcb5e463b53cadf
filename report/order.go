package report

import (
	"cmp"
	"slices"
	"strings"
)

// keyRanks returns a number for each sample that orders it by a key. Samples
// that would show the same text have the same number.
func (l *labels) keyRanks(key Field, s *sorter) []uint32 {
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
		byFrame := l.rankFrames(s)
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

// rankFrames is [rank] for the frames that are shown. There can be a hundred
// thousand, which a plain sort would take longer over than all the rest.
//
// Names come before addresses. Those sort as signed numbers, as in perf, so
// the kernel's are first.
func (l *labels) rankFrames(s *sorter) []uint32 {
	var named, unnamed []int32
	for i := range l.frames {
		switch f := &l.frames[i]; {
		case !f.shown:
		case f.location.Name == "":
			unnamed = append(unnamed, int32(i))
		default:
			named = append(named, int32(i))
		}
	}
	compare := func(a, b *frameLabel) int { return compareLocations(&a.location, &b.location) }
	s.sortByText(named, 0,
		func(i int32) string { return l.frames[i].location.Name },
		func(i, j int32) int { return compare(&l.frames[i], &l.frames[j]) })
	s.sort(unnamed, func(i int32) uint64 { return uint64(l.frames[i].location.Level) })
	s.sort(unnamed, func(i int32) uint64 { return uint64(l.frames[i].location.Address) ^ 1<<63 })
	return rankSorted(l.frames, append(named, unnamed...), compare)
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
	return rankSorted(values, order, compare)
}

// rankSorted is rank for the values that order lists, already sorted. The others get 0.
func rankSorted[T any](values []T, order []int32, compare func(a, b *T) int) []uint32 {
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
