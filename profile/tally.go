package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/internal/sys/prefetch"
)

// A scope is a context and a region, in one word.
type scope uint64

func scopeOf(c contextID, r region) scope { return scope(c)<<32 | scope(r) }

func (s scope) context() contextID { return contextID(s >> 32) }
func (s scope) region() region     { return region(s) }

// A tally sums samples by scope and function, or by scope and address.
// A Go map would take most of a sample's time, and finding the function most of the rest.
type tally struct {
	// cells are in order of first use, which keeps the hot ones together. Cell 0 is unused.
	cells []cell
	// index is an open-addressed hash table of cells, by scope and start.
	index []uint32
	// hints caches the cell for each 128-byte block of code, so that most samples
	// skip the symbol search. A wrong hint does no harm.
	hints []uint32
}

// A cell is the sum for the offsets of one function, or for one offset.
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

// addHinted counts the samples of a batch whose hints are right, and returns the
// others in its place. Its loops are short so that their waits for memory overlap.
func (t *tally) addHinted(batch []pendingSample) (missed []pendingSample) {
	var hinted [batchSize]uint32
	for i := range batch {
		hinted[i%batchSize] = *t.hint(batch[i].scope, batch[i].offset)
	}
	missed, cells := batch[:0], t.cells
	for i := range batch {
		if h, c := &batch[i], &cells[hinted[i%batchSize]]; c.scope == h.scope && h.offset-c.start < c.size {
			c.add(h.period)
		} else {
			missed = append(missed, *h)
		}
	}
	return missed
}

// addByAddress counts each sample for its own offset. The first loops only fetch
// what the last will need, so that the waits for memory overlap.
func (t *tally) addByAddress(batch []pendingSample) {
	var likely [batchSize]uint32
	for i := range batch {
		likely[i%batchSize] = t.index[hashOf(batch[i].scope, batch[i].offset)&uint64(len(t.index)-1)]
	}
	for _, number := range likely[:len(batch)] {
		prefetch.Value(&t.cells[number])
	}
	for i := range batch {
		p := &batch[i]
		t.cells[t.cellNumber(p.scope, p.offset, p.offset+1)].add(p.period)
	}
}

// cellFor returns the cell for an offset that lies in the function from start to end.
func (t *tally) cellFor(s scope, offset, start, end dso.Offset) *cell {
	number := t.cellNumber(s, start, end)
	*t.hint(s, offset) = number
	return &t.cells[number]
}

func (t *tally) cellNumber(s scope, start, end dso.Offset) uint32 {
	slot := t.slot(s, start)
	if *slot == 0 {
		if 2*len(t.cells) > len(t.index) {
			t.grow()
			slot = t.slot(s, start)
		}
		*slot, t.cells = uint32(len(t.cells)), append(t.cells, cell{scope: s, start: start, size: end - start})
	}
	return *slot
}

func hashOf(s scope, start dso.Offset) uint64 { return mix(uint64(start), uint64(s)) }

// slot returns the entry of the index that holds a key, or else the one that should.
func (t *tally) slot(s scope, start dso.Offset) *uint32 {
	for i := hashOf(s, start); ; i++ {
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

func (c *cell) add(period uint64) {
	c.count++
	c.period = capped.Add(c.period, period)
}
