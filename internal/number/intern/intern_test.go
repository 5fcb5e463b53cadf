package intern

import "testing"

func TestTableNumbersValuesInTheOrderMet(t *testing.T) {
	var table Table[int]
	want := map[int]int32{}
	for i := range 5000 {
		value := i * i % 1009
		if _, known := want[value]; !known {
			want[value] = int32(len(want))
		}
		if got := table.Number(value); got != want[value] || table.Values[got] != value {
			t.Fatalf("value %d: got number %d, want %d", value, got, want[value])
		}
	}
}
