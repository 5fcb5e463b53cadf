package dwarf

import (
	"encoding/binary"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/obj/binread"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// Entries can share lists, tables and strings, so a small file can ask for
// quadratic work. Each file has a budget, far above what compilers' output takes.
const (
	baseBudget    = 1 << 20
	budgetPerByte = 16
)

type sections struct {
	info, abbrev, aranges, line   *elffile.Lazy
	str, lineStr, strOffsets      *elffile.Lazy
	addresses, ranges, rangeLists *elffile.Lazy
}

// A file is a set of sections: those of the main file, of dwz's supplement,
// of a .dwo file or of one unit in a package.
type file struct {
	sections
	data   *Data
	order  binary.ByteOrder
	budget *atomic.Int64

	inflatedAhead sync.Once
	units         onceMap[uint64, *unit]
	abbrevs       onceMap[abbrevKey, *abbrevTable]

	mu      sync.Mutex
	offsets []uint64 // of the units before scanned
	scanned uint64
}

func (d *Data) newFile(image *elffile.File, suffix string) *file {
	f := &file{data: d, order: image.ByteOrder, budget: new(atomic.Int64)}
	f.budget.Store(baseBudget)
	f.sections = openSections(image, suffix, func(s *elffile.Section) *elffile.Lazy {
		content := s.Lazy()
		f.budget.Add(budgetPerByte * int64(content.Size()))
		return content
	})
	return f
}

// openSections passes each section to content, or nil for one that the image lacks.
func openSections(image *elffile.File, suffix string, content func(*elffile.Section) *elffile.Lazy) sections {
	open := func(name string) *elffile.Lazy { return content(image.DebugSection(".debug_" + name + suffix)) }
	return sections{
		info: open("info"), abbrev: open("abbrev"), aranges: open("aranges"), line: open("line"),
		str: open("str"), lineStr: open("line_str"), strOffsets: open("str_offsets"),
		addresses: open("addr"), ranges: open("ranges"), rangeLists: open("rnglists"),
	}
}

// with returns a file that is like f but for its sections.
func (f *file) with(s sections) *file {
	return &file{sections: s, data: f.data, order: f.order, budget: f.budget}
}

// chargeBudget takes n steps from the budget, and reports whether they were there.
func (f *file) chargeBudget(n int) bool { return f.budget.Add(-int64(n)) >= 0 }

func (f *file) exhausted() bool { return f.budget.Load() < 0 }

// inflateAhead inflates the sections that every unit needs while .debug_info is
// inflated up to an offset.
func (f *file) inflateAhead(offset uint64) {
	var others sync.WaitGroup
	defer others.Wait()
	f.inflatedAhead.Do(func() {
		if f.info.Pending() {
			others.Go(func() {
				// If the mapped file has shrunk, the fault is left for whoever
				// needs the section, on a goroutine that the caller can guard.
				debug.SetPanicOnFault(true)
				defer func() { _ = recover() }()
				for _, s := range []*elffile.Lazy{f.abbrev, f.addresses, f.rangeLists, f.ranges, f.str} {
					s.All()
				}
			})
		}
	})
	f.info.Prefix(offset)
}

func (f *file) reader(data []byte, offset uint64) binread.Reader {
	return binread.New(data, offset, f.order)
}

// contribution returns a Reader for the length-prefixed part at an offset of a section.
func (f *file) contribution(s *elffile.Lazy, offset uint64) (content binread.Reader, offsetSize int) {
	const longestLength = 12
	head := f.reader(s.Prefix(offset+longestLength), offset)
	length := head.Uint(4)
	if length == 1<<32-1 {
		length = head.Uint(8)
	}
	r := f.reader(s.Prefix(uint64(head.Pos)+length), offset)
	return r.Unit()
}

// word returns element i of the array that is at base in a section.
func (f *file) word(s *elffile.Lazy, base, i uint64, size int) (uint64, bool) {
	r := f.reader(s.All(), base+i*uint64(size))
	value := r.Uint(size)
	return value, !r.Bad
}

// stringAt returns a copy of the string at an offset.
func (f *file) stringAt(data []byte, offset uint64) string {
	if f.exhausted() {
		return ""
	}
	r := f.reader(data, offset)
	start := r.Pos
	s := r.CString()
	f.chargeBudget(r.Pos - start)
	return string(s)
}

// unitOffsets returns where units begin, at least up to the one that holds limit.
func (f *file) unitOffsets(limit uint64) []uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.scanned <= limit && f.scanned < f.info.Size() {
		r, _ := f.contribution(f.info, f.scanned)
		if r.Bad {
			f.scanned = f.info.Size()
			break
		}
		f.offsets, f.scanned = append(f.offsets, f.scanned), uint64(len(r.Data))
	}
	return f.offsets
}

// unit returns the unit that begins at an offset, or nil.
func (f *file) unit(offset uint64) *unit {
	return f.units.get(offset, func() *unit { return f.readUnit(offset, nil) })
}

// unitAround returns the unit that holds an offset, or nil.
func (f *file) unitAround(offset uint64) *unit {
	if f == nil {
		return nil
	}
	offsets := f.unitOffsets(offset)
	i, _ := slices.BinarySearch(offsets, offset)
	if i == 0 {
		return nil
	}
	return f.unit(offsets[i-1])
}

// A onceMap computes each key's value once, and different keys' in parallel.
type onceMap[K comparable, V any] struct {
	mu    sync.Mutex
	cells map[K]*once[V]
}

func (m *onceMap[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	cell := m.cells[key]
	if cell == nil {
		if m.cells == nil {
			m.cells = make(map[K]*once[V])
		}
		cell = new(once[V])
		m.cells[key] = cell
	}
	m.mu.Unlock()
	return cell.get(compute)
}

// A once is like [sync.OnceValue], but costs no allocation.
type once[V any] struct {
	done  sync.Once
	value V
}

func (o *once[V]) get(compute func() V) V {
	o.done.Do(func() { o.value = compute() })
	return o.value
}
