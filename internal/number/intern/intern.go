// Package intern numbers distinct values, so that they are kept once and compared as integers.
package intern

// A Table gives each distinct value a number, counting from 0. The zero value is empty.
type Table[T comparable] struct {
	Values []T // by number

	numbers map[T]int32
	last    int32 // values come in runs, which need no look-up
}

// Number returns the number of a value, and adds the value if it is new.
func (t *Table[T]) Number(value T) int32 {
	if t.numbers == nil {
		t.numbers = make(map[T]int32)
	} else if t.Values[t.last] == value {
		return t.last
	}
	number, ok := t.numbers[value]
	if !ok {
		number = int32(len(t.Values))
		t.numbers[value] = number
		t.Values = append(t.Values, value)
	}
	t.last = number
	return number
}
