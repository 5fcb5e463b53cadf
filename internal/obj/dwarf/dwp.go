package dwarf

import "github.com/perfrep/perfrep/internal/obj/elffile"

// The columns of a package's index (DW_SECT_*).
const (
	sectionInfo       = 1
	sectionAbbrev     = 3
	sectionStrOffsets = 6
	sectionRangeLists = 8 // in GNU's version 2 this is for macros, and goes unread
	maxColumns        = 16
)

// A dwpFile is a .dwp file: the sections of many .dwo files, joined and indexed.
type dwpFile struct {
	*file
	rows           map[uint64]uint64 // from a unit's ID to its row, counted from 1
	table          []byte            // a row of column names, rows of offsets, rows of sizes
	columns, count uint64
}

// openDWP accepts a package that has any of the program's units.
func (d *Data) openDWP() *dwpFile {
	return open(d, Link{Kind: Package}, func(image *elffile.File) *dwpFile {
		p := d.readDWP(image)
		for _, offset := range d.main.unitOffsets(d.main.info.Size()) {
			if u := d.main.unit(offset); u != nil && p.rows[u.dwoID] != 0 {
				return p
			}
		}
		return nil
	})
}

func (d *Data) readDWP(image *elffile.File) *dwpFile {
	p := &dwpFile{file: d.newFile(image, ".dwo"), rows: make(map[uint64]uint64)}
	r := p.reader(image.DebugSection(".debug_cu_index").Lazy().All(), 4) // after the version
	p.columns, p.count = r.Uint(4), r.Uint(4)
	slots := r.Uint(4)
	ids, rows := p.reader(r.Bytes(8*slots), 0), p.reader(r.Bytes(4*slots), 0)
	if p.table = r.Bytes(4 * p.columns * (1 + 2*p.count)); r.Bad || p.columns > maxColumns {
		return p
	}
	for range slots {
		if id, row := ids.Uint(8), rows.Uint(4); row != 0 && row <= p.count {
			p.rows[id] = row
		}
	}
	return p
}

func (p *dwpFile) cell(row, column uint64) uint64 {
	r := p.reader(p.table, 4*(row*p.columns+column))
	return r.Uint(4)
}

// splitUnit returns a skeleton's unit, or nil. p may be nil.
func (p *dwpFile) splitUnit(skeleton *unit) *unit {
	if p == nil || p.rows[skeleton.dwoID] == 0 {
		return nil
	}
	row, own := p.rows[skeleton.dwoID], sections{str: p.str}
	for column := range p.columns {
		part := func(whole *elffile.Lazy) *elffile.Lazy {
			offset, size := p.cell(row, column), p.cell(p.count+row, column)
			r := p.reader(whole.Prefix(offset+size), offset)
			return elffile.Inflated(r.Bytes(size))
		}
		switch p.cell(0, column) {
		case sectionInfo:
			own.info = part(p.info)
		case sectionAbbrev:
			own.abbrev = part(p.abbrev)
		case sectionStrOffsets:
			own.strOffsets = part(p.strOffsets)
		case sectionRangeLists:
			own.rangeLists = part(p.rangeLists)
		}
	}
	return p.with(own).splitUnit(skeleton)
}
