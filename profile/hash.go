package profile

import (
	"math/bits"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// spread is 2^64 divided by the golden ratio, whose multiples lie evenly apart.
const spread = 0x9e3779b97f4a7c15

// mix hashes two words by folding their product.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^spread, b^0xd1b54a32d192ed03)
	return hi ^ lo
}

// newSlots writes its zeros, since a fresh page that is read first faults twice.
func newSlots[T any](n int) []T {
	slots := mmap.InHugePages(make([]T, n))
	clear(slots)
	return slots
}
