package mmap

import (
	"slices"
	"testing"
)

func TestDiscardSparesNeighbours(t *testing.T) {
	const edge = 1001 // so that neither end is at a page's
	all := slices.Repeat([]uint32{7}, 1<<18)
	Discard(all[edge : len(all)-edge : len(all)-edge])
	if slices.Min(all[:edge]) != 7 || slices.Min(all[len(all)-edge:]) != 7 {
		t.Error("memory beside the slice was lost")
	}
}
