package profile

import (
	"math"
	"math/bits"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A place is an address, or the start of the function that holds it.
type place struct {
	offset dso.Offset
	region region
}

// A region is a source's ID and a CPU mode.
type region uint32

const modeBits = 3

func regionOf(s *source, mode perfdata.CPUMode) region { return region(s.id<<modeBits | uint32(mode)) }

func (r region) sourceID() uint32       { return uint32(r) >> modeBits }
func (r region) mode() perfdata.CPUMode { return perfdata.CPUMode(r & (1<<modeBits - 1)) }

// A tally sums samples by context and place. It is an open-addressed hash
// table, since a Go map would take most of a sample's time.
type tally struct {
	cells   []cell // the length is a power of two
	used    int
	fetched uint64 // keeps the compiler from dropping addAll's loads
}

// A cell is half a cache line. It is free while count is 0.
type cell struct {
	offset  dso.Offset
	region  region
	context contextID
	count   uint64
	period  uint64
}

func newTally() tally { return tally{cells: make([]cell, 256)} }

func (t *tally) addAll(hits []hit) {
	// Go has no prefetch instruction, but loads that nothing waits for do as well.
	var fetched uint64
	for i := range hits {
		h := &hits[i]
		fetched += t.cells[hashOf(h.context, place{h.offset, h.region})&uint64(len(t.cells)-1)].count
	}
	t.fetched = fetched
	for i := range hits {
		h := &hits[i]
		t.add(h.context, place{h.offset, h.region}, h.period)
	}
}

func hashOf(context contextID, at place) uint64 {
	return mix(uint64(at.offset), uint64(at.region)<<32|uint64(context))
}

func (t *tally) add(context contextID, at place, period uint64) {
	c := t.find(context, at)
	if c.count == 0 {
		if t.used++; t.used > len(t.cells)/2 {
			t.grow()
			c = t.find(context, at)
		}
		c.offset, c.region, c.context = at.offset, at.region, context
	}
	c.count++
	c.period = addCapped(c.period, period)
}

// find returns the cell that holds a key, or else the one that should.
func (t *tally) find(context contextID, at place) *cell {
	mask := uint64(len(t.cells) - 1)
	for i := hashOf(context, at); ; i++ {
		c := &t.cells[i&mask]
		if c.offset == at.offset && c.region == at.region && c.context == context || c.count == 0 {
			return c
		}
	}
}

func (t *tally) grow() {
	old := t.cells
	t.cells = make([]cell, 2*len(old))
	for _, c := range old {
		if c.count > 0 {
			*t.find(c.context, place{c.offset, c.region}) = c
		}
	}
}

// mix hashes two words by folding their product; the constants are any with well-spread bits.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return hi ^ lo
}

// addCapped adds without wrapping around, which only a damaged period could cause.
func addCapped(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	if carry != 0 {
		return math.MaxUint64
	}
	return sum
}
