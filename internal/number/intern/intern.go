// Package intern numbers distinct values, so that they are kept once and compared as integers.
package intern

import (
	"hash/maphash"
)

var seed = maphash.MakeSeed()

// A Table gives each distinct value a number, counting from 0. The zero value is empty.
type Table[T comparable] struct {
	Values []T // by number; Number must not be called once they are changed

	// index is an open-addressed hash table of 1 + a number. A map would hold each value a second time.
	index []int32
	last  int32 // values come in runs, which need no look-up
}

// Number returns the number of a value, and adds the value if it is new.
func (t *Table[T]) Number(value T) int32 {
	if len(t.Values) > 0 && t.Values[t.last] == value {
		return t.last
	}
	if 2*len(t.Values) >= len(t.index) {
		t.grow()
	}
	slot := t.slot(value)
	if *slot == 0 {
		t.Values = append(t.Values, value)
		*slot = int32(len(t.Values))
	}
	t.last = *slot - 1
	return t.last
}

// slot returns the entry of a value, or else the unused one where it belongs.
func (t *Table[T]) slot(value T) *int32 {
	for i := maphash.Comparable(seed, value); ; i++ {
		if slot := &t.index[i&uint64(len(t.index)-1)]; *slot == 0 || t.Values[*slot-1] == value {
			return slot
		}
	}
}

func (t *Table[T]) grow() {
	t.index = make([]int32, max(2*len(t.index), 16))
	if room := len(t.index) / 2; cap(t.Values) < room { // append's smaller steps would leave more garbage
		t.Values = append(make([]T, 0, room), t.Values...)
	}
	for i, value := range t.Values {
		*t.slot(value) = int32(i + 1)
	}
}
