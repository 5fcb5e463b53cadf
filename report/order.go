package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/profile"
)

// keyRanks returns numbers that order a key's values: one for each frame, or
// else for each origin. Those that would show the same text have the same number.
func (l *labels) keyRanks(key Field, s *sorter) []uint32 {
	switch key {
	case DSO:
		byFile := rank(l.files, func(a, b *fileLabel) int { return compareFiles(a.name, b.name) })
		ranks := make([]uint32, len(l.frames))
		for i := range ranks {
			ranks[i] = byFile[l.frames[i].file]
		}
		return ranks
	case Symbol:
		return l.rankFrames(s)
	case SourceLine:
		return rankTexts(s, l.sources, func(source *Source) string { return source.Line })
	case SourceFile:
		return rankTexts(s, l.sources, func(source *Source) string { return source.File })
	default:
		return rank(l.origins, func(a, b *originLabel) int { return compareOrigins(key, a, b) })
	}
}

// rankTexts is [rank] for values that are ordered by a text.
func rankTexts[T any](s *sorter, values []T, text func(*T) string) []uint32 {
	order := indexes(len(values))
	compare := func(a, b *T) int { return strings.Compare(text(a), text(b)) }
	s.sortByText(order, 0,
		func(i int32) string { return text(&values[i]) },
		func(i, j int32) int { return compare(&values[i], &values[j]) })
	return rankSorted(values, order, compare)
}

// classify numbers the frames from 1, in the order of some ranks. Those that
// agree in all get the same number, and those that aren't listed get 0.
func (l *labels) classify(s *sorter, frames []int32, ranks [][]uint32) (classes []uint32, count int) {
	for _, r := range slices.Backward(ranks) {
		s.sort(frames, func(f int32) uint64 { return uint64(r[f]) })
	}
	classes = make([]uint32, len(l.frames))
	for i, f := range frames {
		if i == 0 || slices.ContainsFunc(ranks, func(r []uint32) bool { return r[f] != r[frames[i-1]] }) {
			count++
		}
		classes[f] = uint32(count)
	}
	return classes, count + 1
}

// rankFrames is [rank] for the frames that have a location. There can be a hundred
// thousand, which a plain sort would take longer over than all the rest.
//
// Names come before addresses. Those sort as signed numbers, as in perf, so
// the kernel's are first.
func (l *labels) rankFrames(s *sorter) []uint32 {
	var named, unnamed []int32
	all := l.options.namesHiddenFrames()
	for i := range l.frames {
		switch f := &l.frames[i]; {
		case !f.shown && !all:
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
	s.sort(unnamed, func(i int32) uint64 { return uint64(l.frames[i].location.Offset) ^ 1<<63 })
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

func compareOrigins(key Field, a, b *originLabel) int {
	switch key {
	case CPU:
		return cmp.Compare(a.cpu, b.cpu)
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

func compareAddresses(a, b *profile.Frame) int { return cmp.Compare(a.Address, b.Address) }
