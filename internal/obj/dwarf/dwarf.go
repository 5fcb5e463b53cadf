// Package dwarf answers two questions about an address: which calls were
// inlined there, and which source line it is. It reads DWARF 2 to 5 in place,
// and only what a question needs: a unit when an address falls in it, a
// function's inline tree when it is hit, a name when it is asked for.
//
// Damage is not an error: what can't be read has no answer. Everything here
// is safe for concurrent use, and no string refers to an image.
package dwarf

import (
	"cmp"
	"debug/elf"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// Data is the debug information of one program or library.
type Data struct {
	main *file
	find Finder
	code spanMap // where functions can be

	listed   func() *unitMap // the units in .debug_aranges
	unlisted func() *unitMap // the rest, which takes reading all units' heads
	alt      func() *file
	dwpFile  func() *dwpFile
	objects  onceMap[*byte, *elffile.File] // the .dwo files, by where they start
}

// New returns the debug information in f, having read none. find may be nil.
func New(f *elffile.File, find Finder) *Data {
	d := &Data{find: find, code: codeOf(f)}
	d.main = d.newFile(f, "")
	d.listed, d.unlisted = sync.OnceValue(d.readAranges), sync.OnceValue(d.scanUnits)
	d.alt = sync.OnceValue(func() *file { return d.openAlt(f) })
	d.dwpFile = sync.OnceValue(d.openDWP)
	return d
}

// Check returns why one of the sections of f is refused as a whole, if one is.
func Check(f *elffile.File) (err error) {
	openSections(f, "", func(s *elffile.Section) *elffile.Lazy {
		err = cmp.Or(err, s.Check())
		return nil
	})
	return err
}

// CallAt returns the innermost call at an address, or nil if no function is there.
func (d *Data) CallAt(address addr.ELF) *Call {
	u := d.unitAt(uint64(address))
	if u == nil {
		return nil
	}
	return u.splitOrSelf().functionIndex().callAt(uint64(address))
}

// LineAt returns what the line table has for an address.
func (d *Data) LineAt(address addr.ELF) (Place, bool) {
	u := d.unitAt(uint64(address))
	if u == nil {
		return Place{}, false
	}
	return u.lines().placeAt(uint64(address))
}

// codeOf returns the sections that hold functions. Stubs have no DWARF, and
// looking for it would have every unit read.
func codeOf(f *elffile.File) spanMap {
	var spans []span
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Flags&elf.SHF_EXECINSTR != 0 {
			if name := s.Name(); !strings.HasPrefix(name, ".plt") && name != ".iplt" {
				spans = append(spans, span{uint64(s.Addr), uint64(s.Addr) + s.Size, 0})
			}
		}
	}
	return flatten(spans)
}

// isCode tells live code from what the linker discarded, whose addresses it
// sets to 0, 1 or a tombstone near the top.
func (d *Data) isCode(address uint64) bool { return d.code.at(address) != nowhere }

func (d *Data) unitAt(address uint64) *unit {
	if !d.isCode(address) {
		return nil
	}
	if u := d.listed().at(address); u != nil {
		return u
	}
	return d.unlisted().at(address)
}

// A unitMap finds the unit that describes an address.
type unitMap struct {
	spans   spanMap
	offsets []uint64 // descending
	units   []func() *unit
}

// newUnitMap takes the ranges of units by their offsets. Where several describe
// the same code, the first wins: its copy is the one that the linker kept.
func (f *file) newUnitMap(ranges map[uint64][]span) *unitMap {
	m := &unitMap{offsets: slices.Sorted(maps.Keys(ranges))}
	slices.Reverse(m.offsets)
	var spans []span
	for i, offset := range m.offsets {
		for _, s := range ranges[offset] {
			spans = append(spans, span{s.low, s.high, int32(i)})
		}
		m.units = append(m.units, sync.OnceValue(func() *unit {
			f.inflateAhead(offset)
			return f.unit(offset)
		}))
	}
	m.spans = flatten(spans)
	return m
}

func (m *unitMap) at(address uint64) *unit {
	if i := m.spans.at(address); i != nowhere {
		return m.units[i]()
	}
	return nil
}

func (d *Data) readAranges() *unitMap {
	ranges := make(map[uint64][]span)
	for all := d.main.reader(d.main.aranges.All(), 0); all.Len() > 0; {
		start := all.Pos
		r, offsetSize := all.Unit()
		r.Uint(2) // version
		offset, addressSize, segmentSize := r.Uint(offsetSize), int(r.U8()), r.U8()
		if r.Bad || addressSize == 0 || segmentSize != 0 {
			continue
		}
		tuple := 2 * addressSize
		r.Bytes(uint64((tuple - (r.Pos-start)%tuple) % tuple))
		for r.Len() >= tuple {
			if low, size := r.Uint(addressSize), r.Uint(addressSize); d.isCode(low) {
				ranges[offset] = append(ranges[offset], span{low: low, high: low + size})
			}
		}
	}
	return d.main.newUnitMap(ranges)
}

func (d *Data) scanUnits() *unitMap {
	f, listed := d.main, make(map[uint64]bool)
	for _, offset := range d.listed().offsets {
		listed[offset] = true
	}
	f.inflateAhead(f.info.Size())
	ranges := make(map[uint64][]span)
	for _, offset := range f.unitOffsets(f.info.Size()) {
		if listed[offset] {
			continue
		}
		if u := f.unit(offset); u != nil {
			ranges[offset] = u.appendRanges(nil, &u.root, 0)
		}
	}
	return f.newUnitMap(ranges)
}
