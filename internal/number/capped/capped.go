// Package capped has arithmetic that stops at the largest uint64 and never wraps.
package capped

import (
	"math"
	"math/bits"
)

// Max is what every result that doesn't fit becomes. Sums are the same in any
// order, so a sum of sums is Max if any part of it overflowed.
const Max = math.MaxUint64

// Add returns a+b.
func Add(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	if carry != 0 {
		return Max
	}
	return sum
}

// FromFloat rounds x towards zero. What Go's own conversion gives out of range depends on the CPU.
func FromFloat(x float64) uint64 {
	switch {
	case x >= Max:
		return Max
	case x > 0:
		return uint64(x)
	}
	return 0
}
