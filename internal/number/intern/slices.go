package intern

import (
	"slices"
	"unsafe"
)

// Slices is a [Table] for lists of numbers, such as stacks.
type Slices struct {
	Values [][]int32 // by number

	numbers map[string]int32 // its keys are the values' own memory
	arena   []int32
}

// arenaSize is how many elements are allocated at a time.
const arenaSize = 1 << 16

// Number returns the number of a list, and adds a copy of the list if it is new.
func (t *Slices) Number(list []int32) int32 {
	if number, known := t.numbers[asString(list)]; known {
		return number
	}
	if t.numbers == nil {
		t.numbers = map[string]int32{}
	}
	if len(t.arena) < len(list) {
		t.arena = make([]int32, max(len(list), arenaSize))
	}
	kept, number := t.arena[:len(list):len(list)], int32(len(t.Values))
	t.arena = t.arena[copy(kept, list):]
	t.numbers[asString(kept)], t.Values = number, append(t.Values, kept)
	return number
}

// Ranks returns, by number, the place that each list has in lexical order.
func (t *Slices) Ranks() []int32 {
	order, ranks := make([]int32, len(t.Values)), make([]int32, len(t.Values))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return slices.Compare(t.Values[a], t.Values[b]) })
	for rank, number := range order {
		ranks[number] = int32(rank)
	}
	return ranks
}

func asString(list []int32) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(list))), 4*len(list))
}
