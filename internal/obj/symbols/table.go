// Package symbols reads ELF symbol tables, PLT stubs and kallsyms into a sorted
// table. It follows perf's rules: which symbols count, how far one without a size reaches, and
// which of several names for one address is shown.
package symbols

import (
	"math"
	"math/bits"
	"slices"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// Offset is a position in a mapped file, or the virtual address of code that
// has no file.
type Offset = addr.Offset

// A Symbol is a name for the offsets from Start up to, but not including, End.
type Symbol struct {
	Name       string // as the file spells it, so not demangled
	Start, End Offset

	// Go is set by Lookup for a function of a Go program. Its name is final: it
	// must not be demangled, or "pkg.cold" would pass for a piece of a C function.
	Go bool
}

// A Table maps offsets to symbols. It is safe for concurrent use, and a nil
// Table is an empty one.
//
// Where symbols overlap, an offset belongs to the one that starts last, so an
// outer symbol covers what the inner ones leave. No symbol spans more than 4 GiB.
type Table struct {
	ranges []entry // sorted, disjoint and not empty

	// buckets[b] is the number of ranges that start before base + b<<shift.
	buckets []uint32
	base    Offset
	shift   uint8

	images  [][]byte // that names reads
	names   nameSource
	aliases aliases
	shared  []Offset         // sorted: where several symbols start
	split   map[uint32]entry // by ID, the whole of each symbol that another cuts into
	count   int
	goText  goText
}

// A nameSource knows the name for each ID that was given to a builder. The
// name may be part of a mapped file.
type nameSource interface {
	name(id uint32) []byte
}

// New returns a table of symbols, which may be in any order. One with no
// extent reaches to the next. Of several with the same start, the table keeps
// the one with the fewest leading underscores, then the longest name.
func New(symbols []Symbol) *Table {
	return FromList(len(symbols), func(i int) (string, Offset, Offset) { return symbols[i].Name, symbols[i].Start, symbols[i].End })
}

// FromList is [New] for a list of n symbols in some other form.
func FromList(n int, symbol func(i int) (name string, start, end Offset)) *Table {
	names := make(nameList, n)
	b := newBuilder(names, n)
	for i := range n {
		name, start, end := symbol(i)
		names[i] = name
		b.add(start, uint64(max(end, start)-start), uint32(i), global)
	}
	b.resolveAliases()
	return b.table()
}

type nameList []string

func (l nameList) name(id uint32) []byte { return []byte(l[id]) }

// Len returns the number of symbols, counting aliases as one.
func (t *Table) Len() int {
	if t == nil {
		return 0
	}
	return t.count
}

// Lookup returns the symbol that covers off. Its name is a copy, which stays
// valid after the table's file is unmapped.
func (t *Table) Lookup(off Offset) (Symbol, bool) {
	r := t.find(off)
	if r == nil {
		return Symbol{}, false
	}
	symbol := mmap.OrElse(Symbol{}, func() Symbol { return t.symbolOf(r) })
	return symbol, symbol.Name != ""
}

func (t *Table) symbolOf(r *entry) Symbol {
	name := t.aliases.best(t.names, r.id())
	if len(name) == 0 {
		return Symbol{}
	}
	whole, ok := t.split[r.id()]
	if !ok {
		whole = *r
	}
	return Symbol{Name: string(name), Start: whole.start, End: whole.end(), Go: t.goText.holds(whole.start, name)}
}

// Span returns the unbroken run of offsets around off that belong to one symbol,
// or off alone if it has no symbol. Lookup gives the same answer for all of
// them, so samples can be counted by Span, which is fast and does not allocate,
// and be named afterwards.
func (t *Table) Span(off Offset) (start, end Offset) {
	if r := t.find(off); r != nil {
		return r.start, r.end()
	}
	return off, off + 1
}

// HasAliases reports whether more than one symbol starts at an offset.
func (t *Table) HasAliases(start Offset) bool {
	if t == nil {
		return false
	}
	_, found := slices.BinarySearch(t.shared, start)
	return found
}

// Err returns an error if a mapped file that t reads names from has been
// truncated or rewritten. Any name may then be wrong.
func (t *Table) Err() error {
	if t == nil {
		return nil
	}
	return mmap.Check(t.images...)
}

// readingFrom notes the images that t reads on demand. It also evicts the large ones,
// since few of the pages that were read to build t will be needed again.
func (t *Table) readingFrom(images ...[]byte) *Table {
	const worthEvicting = 1 << 20
	for _, image := range images {
		if len(image) >= worthEvicting {
			mmap.Evict(image)
		}
	}
	if t != nil {
		t.images = images
	}
	return t
}

// lookAhead is how far find reads beyond the last range.
const lookAhead = 3

// find returns the range that holds off, or nil.
func (t *Table) find(off Offset) *entry {
	if t == nil || len(t.ranges) == 0 || off < t.base {
		return nil
	}
	bucket := min(uint64(off-t.base)>>(t.shift&63), uint64(len(t.buckets)-2))
	// Most buckets hold two starts at most. Passing those without a branch lets
	// the CPU overlap one lookup's waits for memory with the next's.
	last, i := uint64(len(t.ranges)-1), uint64(max(t.buckets[bucket], 1)-1)
	next := t.ranges[i:][:1+lookAhead]
	i = min(i+atOrBefore(next[1].start, off)+atOrBefore(next[2].start, off), last)
	if next[3].start <= off {
		for high := uint64(t.buckets[bucket+1]); i+1 < high; {
			if middle := (i + high) / 2; t.ranges[middle].start <= off {
				i = middle
			} else {
				high = middle
			}
		}
	}
	if r := &t.ranges[i]; off-r.start < Offset(r.size) {
		return r
	}
	return nil
}

// atOrBefore returns 1 if a <= b, and else 0.
func atOrBefore(a, b Offset) uint64 {
	_, borrow := bits.Sub64(uint64(b), uint64(a), 0)
	return 1 - borrow
}

// index divides the table's span into about as many buckets as it has ranges.
func (t *Table) index() {
	if len(t.ranges) == 0 {
		return
	}
	beyond := entry{start: math.MaxUint64}
	t.ranges = append(t.ranges, beyond, beyond, beyond)[:len(t.ranges)]
	t.base = t.ranges[0].start
	span := uint64(t.ranges[len(t.ranges)-1].start - t.base)
	t.shift = uint8(bits.Len64(span / uint64(len(t.ranges)+1)))
	t.buckets = make([]uint32, span>>t.shift+2)
	clear(t.buckets) // a fresh page that is read first faults twice
	for _, r := range t.ranges {
		t.buckets[(r.start-t.base)>>t.shift+1]++
	}
	var before uint32
	for b, n := range t.buckets {
		before += n
		t.buckets[b] = before
	}
}
