package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/profile"
)

// rankOrigins returns the rank function of a key whose values compare so.
func rankOrigins(compare func(a, b *namedOrigin) int) func(*nameTable, *radix.Sorter) []uint32 {
	return func(nt *nameTable, _ *radix.Sorter) []uint32 { return rank(nt.origins, compare) }
}

func (nt *nameTable) rankFiles(*radix.Sorter) []uint32 {
	byFile := rank(nt.files, func(a, b *namedFile) int { return compareFiles(a.name, b.name) })
	ranks := make([]uint32, len(nt.frames))
	for i := range ranks {
		ranks[i] = byFile[nt.frames[i].file]
	}
	return ranks
}

// rankOffsets orders frames by their location, and then by their offset in it.
func (nt *nameTable) rankOffsets(s *radix.Sorter) []uint32 {
	offsets := make([]uint32, len(nt.frames))
	for i := range offsets {
		offset, _ := offsetOf(&nt.profile.Frames[i])
		offsets[i] = uint32(offset)
	}
	ranks, _ := nt.classify(s, radix.Indexes(len(offsets)), [][]uint32{nt.rankLocations(s), offsets})
	return ranks
}

// rankTexts is [rank] for values that are ordered by a text.
func rankTexts[T any](s *radix.Sorter, values []T, text func(*T) string) []uint32 {
	order := radix.Indexes(len(values))
	compare := func(a, b *T) int { return strings.Compare(text(a), text(b)) }
	s.SortByText(order,
		func(i int32) string { return text(&values[i]) },
		func(i, j int32) int { return compare(&values[i], &values[j]) })
	return rankSorted(values, order, compare)
}

// classify numbers the frames from 1, in the order of some ranks. Those that
// agree in all get the same number, and those that aren't listed get 0.
func (nt *nameTable) classify(s *radix.Sorter, frames []int32, ranks [][]uint32) (classes []uint32, count int) {
	for _, r := range slices.Backward(ranks) {
		s.Sort(frames, func(f int32) uint64 { return uint64(r[f]) })
	}
	classes = make([]uint32, len(nt.frames))
	for i, f := range frames {
		if i == 0 || slices.ContainsFunc(ranks, func(r []uint32) bool { return r[f] != r[frames[i-1]] }) {
			count++
		}
		classes[f] = uint32(count)
	}
	return classes, count + 1
}

// rankLocations is [rank] for the frames that have a location. There can be a hundred
// thousand, which a plain sort would take longer over than all the rest.
//
// Names come before addresses. Those sort as signed numbers, as in perf, so
// the kernel's are first.
func (nt *nameTable) rankLocations(s *radix.Sorter) []uint32 {
	var named, unnamed, repeats []int32
	all := nt.options.namesHiddenFrames()
	for i := range nt.frames {
		switch f := &nt.frames[i]; {
		case !f.shown && !all:
		case i > 0 && *f == nt.frames[i-1]: // as the addresses of a function do
			repeats = append(repeats, int32(i))
		case f.location.Name == "":
			unnamed = append(unnamed, int32(i))
		default:
			named = append(named, int32(i))
		}
	}
	compare := func(a, b *namedFrame) int { return compareLocations(&a.location, &b.location) }
	s.SortByText(named,
		func(i int32) string { return nt.frames[i].location.Name },
		func(i, j int32) int { return compare(&nt.frames[i], &nt.frames[j]) })
	s.Sort(unnamed, func(i int32) uint64 { return uint64(nt.frames[i].location.Level) })
	s.Sort(unnamed, func(i int32) uint64 { return uint64(nt.frames[i].location.Offset) ^ 1<<63 })
	ranks := rankSorted(nt.frames, append(named, unnamed...), compare)
	for _, i := range repeats {
		ranks[i] = ranks[i-1]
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

func compareLabels(a, b profile.LabelValue) int {
	return cmp.Or(strings.Compare(a.Text, b.Text), cmp.Compare(a.Number, b.Number))
}

func compareTasks(a, b *Task) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), strings.Compare(a.Name, b.Name))
}

// rank returns, for each value, the number of distinct values below it.
func rank[T any](values []T, compare func(a, b *T) int) []uint32 {
	order := radix.Indexes(len(values))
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

func compareAddresses(a, b *profile.Frame) int { return cmp.Compare(a.Address, b.Address) }
