package dwarf

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"github.com/perfrep/perfrep/internal/obj/binread"
)

// maxAttributes bounds the work for one entry, which may be a single byte.
const maxAttributes = 128

// A slot is where an entry keeps one of the attributes that matter here.
type slot uint8

const (
	slotIgnored slot = iota
	slotName
	slotLinkageName
	slotOrigin // DW_AT_abstract_origin or DW_AT_specification
	slotLowPC
	slotHighPC
	slotRanges
	slotCallFile
	slotLine // of a call, or else of a declaration
	slotColumn
	slotDiscriminator
	slotDeclaration
	slotLanguage
	slotStmtList
	slotCompDir
	slotStrOffsetsBase
	slotAddrBase
	slotRangeListsBase
	slotGNURangesBase
	slotDWOName
	slotDWOID
	slotCount
)

const (
	attrMIPSLinkageName  dwarf.Attr = 0x2007
	attrGNUDWOName       dwarf.Attr = 0x2130
	attrGNUDWOID         dwarf.Attr = 0x2131
	attrGNURangesBase    dwarf.Attr = 0x2132
	attrGNUAddrBase      dwarf.Attr = 0x2133
	attrGNUDiscriminator dwarf.Attr = 0x2136
)

func slotOf(a dwarf.Attr) slot {
	switch a {
	case dwarf.AttrName:
		return slotName
	case dwarf.AttrLinkageName, attrMIPSLinkageName:
		return slotLinkageName
	case dwarf.AttrAbstractOrigin, dwarf.AttrSpecification:
		return slotOrigin
	case dwarf.AttrLowpc:
		return slotLowPC
	case dwarf.AttrHighpc:
		return slotHighPC
	case dwarf.AttrRanges:
		return slotRanges
	case dwarf.AttrCallFile:
		return slotCallFile
	case dwarf.AttrCallLine, dwarf.AttrDeclLine:
		return slotLine
	case dwarf.AttrCallColumn, dwarf.AttrDeclColumn:
		return slotColumn
	case attrGNUDiscriminator:
		return slotDiscriminator
	case dwarf.AttrDeclaration:
		return slotDeclaration
	case dwarf.AttrLanguage:
		return slotLanguage
	case dwarf.AttrStmtList:
		return slotStmtList
	case dwarf.AttrCompDir:
		return slotCompDir
	case dwarf.AttrStrOffsetsBase:
		return slotStrOffsetsBase
	case dwarf.AttrAddrBase, attrGNUAddrBase:
		return slotAddrBase
	case dwarf.AttrRnglistsBase:
		return slotRangeListsBase
	case attrGNURangesBase:
		return slotGNURangesBase
	case dwarf.AttrDwoName, attrGNUDWOName:
		return slotDWOName
	case attrGNUDWOID:
		return slotDWOID
	}
	return slotIgnored
}

// An entry is the attributes of a debugging information entry.
type entry [slotCount]value

// An abbrev is the shape that entries with its code have.
type abbrev struct {
	code     uint64
	fields   []field
	size     int // of all fields, or variable
	tag      dwarf.Tag
	children bool
	hasCode  bool // there is an attribute for addresses
}

type field struct {
	constant int64 // for formImplicitConst
	form     form
	size     int8
	slot     slot
}

// An abbrevTable is sorted by code.
type abbrevTable []abbrev

type abbrevKey struct {
	offset uint64
	encoding
}

func (f *file) readAbbrevs(key abbrevKey) *abbrevTable {
	if f.exhausted() {
		return new(abbrevTable)
	}
	r := f.reader(f.abbrev.All(), key.offset)
	start := r.Pos
	var table abbrevTable
	var room []field // shared by several abbreviations
	for code := r.ULEB(); code != 0; code = r.ULEB() {
		if cap(room) < maxAttributes {
			room = make([]field, 0, 3*maxAttributes)
		}
		a := abbrev{code: code, tag: dwarf.Tag(r.ULEB()), children: r.U8() != 0, fields: room}
		if !a.readFields(&r, key.encoding) {
			break
		}
		table, room = append(table, a), a.fields[len(a.fields):]
	}
	f.chargeBudget(r.Pos - start)
	slices.SortFunc(table, func(a, b abbrev) int { return cmp.Compare(a.code, b.code) })
	return &table
}

func (a *abbrev) readFields(r *binread.Reader, e encoding) bool {
	for len(a.fields) < maxAttributes {
		attr, f := dwarf.Attr(r.ULEB()), form(r.ULEB())
		if attr == 0 && f == 0 {
			return !r.Bad
		}
		next := field{form: f, size: int8(e.sizeOf(f)), slot: slotOf(attr)}
		if f == formImplicitConst {
			next.constant = r.SLEB()
		}
		if next.size == variable || a.size == variable {
			a.size = variable
		} else {
			a.size += int(next.size)
		}
		a.hasCode = a.hasCode || next.slot == slotLowPC || next.slot == slotRanges
		a.fields = append(a.fields, next)
	}
	return false
}

// next reads the code that begins an entry. It returns nil at the end of a
// list of children, and also, having failed r, if the code is unknown.
func (u *unit) next(r *binread.Reader) *abbrev {
	code, table := r.ULEB(), u.abbrevs
	if code == 0 {
		return nil
	}
	if code <= uint64(len(table)) && table[code-1].code == code {
		return &table[code-1]
	}
	i, ok := slices.BinarySearchFunc(table, code, func(a abbrev, code uint64) int { return cmp.Compare(a.code, code) })
	if !ok {
		r.Fail()
		return nil
	}
	return &table[i]
}

// skip moves past the attributes of an entry.
func (u *unit) skip(r *binread.Reader, a *abbrev) {
	if a.size != variable {
		r.Bytes(uint64(a.size))
		return
	}
	var fixed uint64
	for i := range a.fields {
		if f := &a.fields[i]; f.size != variable {
			fixed += uint64(f.size)
		} else {
			r.Bytes(fixed)
			u.read(r, f.form, variable)
			fixed = 0
		}
	}
	r.Bytes(fixed)
}

// decode reads the attributes of an entry into e, which is empty if they are cut short.
func (u *unit) decode(r *binread.Reader, a *abbrev, e *entry) {
	*e = entry{}
	for i := range a.fields {
		if f := &a.fields[i]; f.form == formImplicitConst {
			e[f.slot] = value{uint64(f.constant), f.form}
		} else {
			e[f.slot] = u.read(r, f.form, int(f.size))
		}
	}
	if r.Bad {
		*e = entry{}
	}
}

// entryAt reads the entry at an offset into e, and returns its shape or nil.
func (u *unit) entryAt(offset uint64, e *entry) *abbrev {
	r := u.reader(u.content, offset)
	start := r.Pos
	a := u.next(&r)
	if a == nil || u.exhausted() {
		return nil
	}
	u.decode(&r, a, e)
	u.chargeBudget(r.Pos - start)
	return a
}
