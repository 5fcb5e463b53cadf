package profile

import (
	"math/bits"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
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

// A scope is a context and a region, in one word.
type scope uint64

func scopeOf(c contextID, r region) scope { return scope(c)<<32 | scope(r) }

func (s scope) context() contextID { return contextID(s >> 32) }
func (s scope) region() region     { return region(s) }

// A tally sums samples by scope and function. A Go map would take most of a
// sample's time, and finding the function most of the rest.
type tally struct {
	// cells are in order of first use, which keeps the hot ones together. Cell 0 is unused.
	cells []cell
	// index is an open-addressed hash table of cells, by scope and start.
	index []uint32
	// hints remembers the cell that each small block of code last counted for,
	// so that most samples need no symbol table. A wrong hint does no harm.
	hints []uint32
}

// A cell is the sum for the offsets of one function, or for one that has no name.
type cell struct {
	scope         scope
	start, size   dso.Offset
	count, period uint64
}

const (
	blockBits = 7
	maxHints  = 1 << 17
)

func newTally() tally {
	return tally{cells: make([]cell, 1, 64), index: make([]uint32, 128), hints: make([]uint32, 512)}
}

// hint keeps neighbouring blocks in neighbouring slots, to spare cache lines.
func (t *tally) hint(s scope, offset dso.Offset) *uint32 {
	return &t.hints[(uint64(s)*spread>>32+uint64(offset>>blockBits))&uint64(len(t.hints)-1)]
}

// addHinted counts the hits of a batch whose hints are right, and returns the
// others in its place. Its loops are short so that their waits for memory overlap.
func (t *tally) addHinted(batch []hit) (missed []hit) {
	var hinted [hitBatch]uint32
	for i := range batch {
		hinted[i%hitBatch] = *t.hint(batch[i].scope, batch[i].offset)
	}
	missed, cells := batch[:0], t.cells
	for i := range batch {
		if h, c := &batch[i], &cells[hinted[i%hitBatch]]; c.scope == h.scope && h.offset-c.start < c.size {
			c.add(h.period)
		} else {
			missed = append(missed, *h)
		}
	}
	return missed
}

// cellFor returns the cell for an offset that lies in the function from start to end.
func (t *tally) cellFor(s scope, offset, start, end dso.Offset) *cell {
	slot := t.slot(s, start)
	if *slot == 0 {
		if 2*len(t.cells) > len(t.index) {
			t.grow()
			slot = t.slot(s, start)
		}
		*slot, t.cells = uint32(len(t.cells)), append(t.cells, cell{scope: s, start: start, size: end - start})
	}
	*t.hint(s, offset) = *slot
	return &t.cells[*slot]
}

// slot returns the entry of the index that holds a key, or else the one that should.
func (t *tally) slot(s scope, start dso.Offset) *uint32 {
	for i := mix(uint64(start), uint64(s)); ; i++ {
		slot := &t.index[i&uint64(len(t.index)-1)]
		if c := &t.cells[*slot]; *slot == 0 || c.start == start && c.scope == s {
			return slot
		}
	}
}

func (t *tally) grow() {
	t.index = newSlots[uint32](4 * len(t.index))
	t.cells = slices.Grow(t.cells, min(len(t.index)/2+1-len(t.cells), 1<<20))
	for i, c := range t.cells[1:] {
		*t.slot(c.scope, c.start) = uint32(i + 1)
	}
	if size := min(4*len(t.index), maxHints); size > len(t.hints) {
		t.hints = newSlots[uint32](size)
	}
}

// newSlots writes its zeros, since a fresh page that is read first faults twice.
func newSlots[T any](n int) []T {
	slots := make([]T, n)
	clear(slots)
	return slots
}

func (c *cell) add(period uint64) {
	c.count++
	c.period = capped.Add(c.period, period)
}

// spread is 2^64 divided by the golden ratio, whose multiples lie evenly apart.
const spread = 0x9e3779b97f4a7c15

// mix hashes two words by folding their product.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^spread, b^0xd1b54a32d192ed03)
	return hi ^ lo
}
