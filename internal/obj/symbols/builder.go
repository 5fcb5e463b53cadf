package symbols

import (
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

const (
	idBits = 27
	maxID  = 1<<(idBits-1) - 1 // the upper half is for ties

	pageSize = 4096
)

// An entry is a symbol without its name, in 16 bytes.
type entry struct {
	start Offset
	size  uint32
	tag   uint32 // traits above the ID
}

func (e entry) end() Offset    { return e.start + Offset(e.size) }
func (e entry) id() uint32     { return e.tag & (1<<idBits - 1) }
func (e entry) traits() traits { return traits(e.tag >> idBits) }

// resize sets the size, cut to what fits in the field and the address space.
func (e *entry) resize(size uint64) {
	e.size = uint32(min(size, math.MaxUint32, math.MaxUint64-uint64(e.start)))
}

// A builder makes a Table: add the symbols of one source, resolveAliases, repeat for
// any other source, then call table.
type builder struct {
	names   nameSource
	entries []entry
	sorted  int // the length of the start of entries that is known to be in order
	scratch []entry
	aliases aliases
	shared  []Offset // where one source has several symbols

	nameBudget int // see maxAliasNameBytes
}

// newBuilder returns a builder with room for the given number of symbols.
func newBuilder(names nameSource, room int) *builder {
	return &builder{names: names, entries: mmap.InHugePages(make([]entry, 0, room+lookAhead)), nameBudget: maxAliasNameBytes}
}

// add adds a symbol. Its ID is for the nameSource, and must be its own.
func (b *builder) add(start Offset, size uint64, id uint32, t traits) {
	if id <= maxID {
		e := entry{start: start, tag: uint32(t)<<idBits | id}
		e.resize(size)
		b.entries = append(b.entries, e)
	}
}

// resolveAliases applies perf's rules to the symbols so far, leaving one per start.
func (b *builder) resolveAliases() {
	b.sort()
	b.growUnsized()
	b.dropAliases()
}

// growUnsized extends each symbol of size zero to the next one, however far
// that is. Of several at one address only the last grows, as in perf. The very
// last symbol gets the rest of its page and one more.
func (b *builder) growUnsized() {
	for i := range b.entries {
		switch e := &b.entries[i]; {
		case e.size != 0:
		case i+1 < len(b.entries):
			e.resize(uint64(b.entries[i+1].start - e.start))
		default:
			e.resize(uint64(-e.start%pageSize) + pageSize)
		}
	}
}

// startingAt returns the resolved symbol that starts at off.
func (b *builder) startingAt(off Offset) (entry, bool) {
	i, found := slices.BinarySearchFunc(b.entries[:b.sorted], entry{start: off}, byStart)
	if !found {
		return entry{}, false
	}
	return b.entries[i], true
}

// table turns the resolved symbols into disjoint ranges, and uses up the builder.
func (b *builder) table() *Table {
	t := &Table{names: b.names, aliases: b.aliases, shared: b.shared, count: len(b.entries)}
	slices.Sort(t.shared)
	if areDisjoint(b.entries) {
		t.ranges = b.entries
		mmap.Discard(b.scratch)
	} else {
		t.ranges = slices.Grow(b.scratch[:0], len(b.entries)+lookAhead)
		t.addOverlapping(b.entries)
		mmap.Discard(b.entries)
	}
	*b = builder{} // so that nothing can read what was discarded
	t.index()
	return t
}

// addOverlapping adds the ranges of symbols that may overlap.
func (t *Table) addOverlapping(sorted []entry) {
	var open []entry // symbols that reach past the current one's start, innermost last
	for i, e := range sorted {
		limit := Offset(math.MaxUint64)
		if i+1 < len(sorted) {
			limit = sorted[i+1].start
		}
		if len(open) == 0 && e.size != 0 && e.end() <= limit {
			t.ranges = append(t.ranges, e)
		} else {
			open = t.cover(e.start, limit, append(open, e))
		}
	}
}

// areDisjoint reports whether symbols can serve as ranges as they are.
func areDisjoint(sorted []entry) bool {
	for i, e := range sorted {
		if e.size == 0 || i+1 < len(sorted) && e.end() > sorted[i+1].start {
			return false
		}
	}
	return true
}

// cover gives the offsets from at up to limit to the innermost of the open
// symbols that holds each, and returns the symbols that stay open.
func (t *Table) cover(at, limit Offset, open []entry) []entry {
	for len(open) > 0 && at < limit {
		whole := open[len(open)-1]
		if end := min(whole.end(), limit); end > at {
			t.addPart(entry{start: at, size: uint32(end - at), tag: whole.tag}, whole)
			at = end
		}
		if whole.end() <= at {
			open = open[:len(open)-1]
		}
	}
	return open
}

func (t *Table) addPart(part, whole entry) {
	t.ranges = append(t.ranges, part)
	if part != whole {
		if t.split == nil {
			t.split = make(map[uint32]entry)
		}
		t.split[whole.id()] = whole
	}
}
