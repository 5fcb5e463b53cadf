package dwarf

// Unit types (DW_UT_*) that have more in their header.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

// Languages (DW_LANG_*) whose names are whole as they stand.
const (
	langC89 = 0x01
	langC   = 0x02
	langC99 = 0x0c
	langGo  = 0x16
	langC11 = 0x1d
	langC17 = 0x2c
)

// A unit is a compilation unit, or a partial one.
type unit struct {
	*file
	encoding
	content      []byte // .debug_info from its start to the unit's end
	start, first uint64 // the offsets of the header and of the root entry
	abbrevs      abbrevTable
	root         entry
	dwoID        uint64

	// skeleton has the addresses and the line table. It is the unit itself,
	// unless that is in a .dwo file.
	skeleton *unit

	split     once[*unit]
	indexed   once[*functionIndex]
	defined   once[map[string]bool] // the plain names of functions
	lineTable once[*lineTable]
	names     onceMap[uint64, string] // of functions, by offset
}

// readUnit reads a unit's header and root entry. It returns nil for a type
// unit and for one that is damaged.
func (f *file) readUnit(offset uint64, skeleton *unit) *unit {
	r, offsetSize := f.contribution(f.info, offset)
	u := &unit{file: f, content: r.Data, start: offset, skeleton: skeleton}
	u.version, u.offsetSize = int(r.Uint(2)), offsetSize
	var kind uint8
	var abbrevOffset uint64
	if u.version >= 5 {
		kind, u.addressSize, abbrevOffset = r.U8(), int(r.U8()), r.Uint(offsetSize)
	} else {
		abbrevOffset, u.addressSize = r.Uint(offsetSize), int(r.U8())
	}
	if kind == unitSkeleton || kind == unitSplitCompile {
		u.dwoID = r.Uint(8)
	}
	if r.Bad || u.version < 2 || u.version > 5 || u.addressSize < 1 || u.addressSize > 8 || kind == unitType || kind == unitSplitType {
		return nil
	}
	key := abbrevKey{abbrevOffset, u.encoding}
	u.abbrevs = *f.abbrevs.get(key, func() *abbrevTable { return f.readAbbrevs(key) })
	if u.first = uint64(r.Pos); u.entryAt(u.first, &u.root) == nil {
		return nil
	}
	if id := u.root[slotDWOID]; id.present() {
		u.dwoID = id.n
	}
	if skeleton == nil {
		u.skeleton = u
	} else if u.version >= 5 {
		// A split unit's tables begin right after their sections' headers.
		lengthSize := uint64(2*offsetSize - 4)
		u.root[slotStrOffsetsBase].n, u.root[slotRangeListsBase].n = lengthSize+4, lengthSize+8
	}
	return u
}

func (u *unit) language() uint64 { return u.root[slotLanguage].n }

// hasScopes reports whether names are to be qualified by what encloses them.
func (u *unit) hasScopes() bool {
	switch u.language() {
	case langC89, langC, langC99, langC11, langC17, langGo:
		return false
	}
	return true
}

// text returns the string that an attribute stands for, or "".
func (u *unit) text(v value) string {
	switch v.form {
	case formString:
		return u.stringAt(u.content, v.n)
	case formStrp:
		return u.stringAt(u.str.All(), v.n)
	case formLineStrp:
		return u.stringAt(u.lineStr.All(), v.n)
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4, formGNUStrIndex:
		if offset, ok := u.word(u.strOffsets, u.root[slotStrOffsetsBase].n, v.n, u.offsetSize); ok {
			return u.stringAt(u.str.All(), offset)
		}
	case formStrpSup, formGNUStrpAlt:
		if alt := u.data.alt(); alt != nil {
			return alt.stringAt(alt.str.All(), v.n)
		}
	}
	return ""
}

// address returns the address that an attribute stands for, if it is one.
func (u *unit) address(v value) (uint64, bool) {
	switch v.form {
	case formAddr:
		return v.n, true
	case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4, formGNUAddrIndex:
		return u.indexedAddress(v.n), true
	case formLLVMAddrxPlus:
		return u.indexedAddress(v.n>>32) + uint64(uint32(v.n)), true
	}
	return 0, false
}

// indexedAddress returns an address from .debug_addr, or 0.
func (u *unit) indexedAddress(i uint64) uint64 {
	s := u.skeleton
	address, _ := s.word(s.addresses, s.root[slotAddrBase].n, i, s.addressSize)
	return address
}

// A ref is where an entry is. Its unit is nil if it leads nowhere.
type ref struct {
	unit   *unit
	offset uint64
}

// follow returns the entry that an attribute refers to.
func (u *unit) follow(v value) ref {
	switch v.form {
	case formRef1, formRef2, formRef4, formRef8, formRefUdata:
		return ref{u, u.start + v.n}
	case formRefAddr:
		if v.n >= u.start && v.n < uint64(len(u.content)) {
			return ref{u, v.n}
		}
		return ref{u.unitAround(v.n), v.n}
	case formRefSup4, formRefSup8, formGNURefAlt:
		return ref{u.data.alt().unitAround(v.n), v.n}
	}
	return ref{}
}
