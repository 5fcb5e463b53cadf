package capped

import (
	"math"
	"testing"
)

func TestNothingWraps(t *testing.T) {
	for i, c := range [][2]uint64{
		{Add(2, 3), 5}, {Add(Max-2, 1), Max - 1}, {Add(1<<63, 1<<63), Max}, {Add(Max, Max), Max},
		{FromFloat(2.9), 2}, {FromFloat(1 << 63), 1 << 63}, {FromFloat(1 << 64), Max}, {FromFloat(-1), 0}, {FromFloat(math.NaN()), 0},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %d, want %d", i, c[0], c[1])
		}
	}
}
