package symbols

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

const (
	digitBits    = 11 // the counters of one pass stay in the first-level cache
	digitMask    = 1<<digitBits - 1
	minRadixSort = 100 // below this, clearing the counters costs more than comparing
)

func byStart(a, b entry) int { return cmp.Compare(a.start, b.start) }

// sort orders the entries by start. Equal ones keep the order of their adding.
func (b *builder) sort() {
	added := b.entries[b.sorted:]
	if b.sorted == 0 && slices.IsSortedFunc(added, byStart) { // as the kernel's list is
		b.sorted = len(added)
		return
	}
	if len(b.scratch) < len(added) {
		b.scratch = mmap.InHugePages(make([]entry, cap(b.entries)))
	}
	spare := b.scratch[:len(added)]
	sortByStart(added, spare)
	if b.sorted > 0 {
		copy(spare, added)
		mergeInto(b.entries, spare)
	}
	b.sorted = len(b.entries)
}

// mergeInto merges added with the sorted start of all, whose end is room for it.
func mergeInto(all, added []entry) {
	old := len(all) - len(added)
	for i, e := range slices.Backward(added) {
		for ; old > 0 && all[old-1].start > e.start; old-- {
			all[old+i] = all[old-1]
		}
		all[old+i] = e
	}
}

// sortByStart is a stable radix sort on the bits in which the starts differ.
// It overwrites spare, which is as long as entries.
func sortByStart(entries, spare []entry) {
	if slices.IsSortedFunc(entries, byStart) {
		return
	}
	if len(entries) < minRadixSort {
		slices.SortStableFunc(entries, byStart)
		return
	}
	var differing Offset
	for _, e := range entries {
		differing |= e.start ^ entries[0].start
	}
	from, to := entries, spare
	for differing != 0 {
		shift := uint(bits.TrailingZeros64(uint64(differing)))
		distribute(to, from, shift)
		differing &^= digitMask << shift
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}

// distribute copies from into to, ordered by the digit at shift.
func distribute(to, from []entry, shift uint) {
	shift &= 63 // spares the loops a check
	var next [digitMask + 1]uint32
	for _, e := range from {
		next[e.start>>shift&digitMask]++
	}
	var before uint32
	for digit, n := range next {
		next[digit] = before
		before += n
	}
	for _, e := range from {
		digit := e.start >> shift & digitMask
		to[next[digit]] = e
		next[digit]++
	}
}
