package dwarf

import "github.com/perfrep/perfrep/internal/obj/binread"

// The kinds of entry in .debug_rnglists (DW_RLE_*).
const (
	rangeEnd = iota
	rangeBaseAddressx
	rangeStartxEndx
	rangeStartxLength
	rangeOffsetPair
	rangeBaseAddress
	rangeStartEnd
	rangeStartLength
)

// A rangeList collects the spans of one entry.
type rangeList struct {
	*unit
	spans []span
	index int32
}

// appendRanges appends the live code of an entry as spans with the given index.
func (u *unit) appendRanges(spans []span, e *entry, index int32) []span {
	l := rangeList{u, spans, index}
	if list := e[slotRanges]; list.present() {
		l.readList(list)
	} else if low, ok := u.address(e[slotLowPC]); ok {
		high, ok := u.address(e[slotHighPC])
		if !ok {
			high = low + e[slotHighPC].n
		}
		l.add(low, high)
	}
	return l.spans
}

func (l *rangeList) add(low, high uint64) {
	if low < high && l.data.isCode(low) {
		l.spans = append(l.spans, span{low, high, l.index})
	}
}

func (l *rangeList) readList(list value) {
	if l.exhausted() {
		return
	}
	skeleton, offset := l.skeleton, list.n
	section := l.rangeLists
	switch {
	case l.version < 5:
		if section = skeleton.ranges; skeleton != l.unit {
			offset += skeleton.root[slotGNURangesBase].n
		}
	case list.form == formRnglistx:
		table := l.root[slotRangeListsBase].n
		distance, ok := l.word(section, table, list.n, l.offsetSize)
		if !ok {
			return
		}
		offset = table + distance
	}
	base, _ := skeleton.address(skeleton.root[slotLowPC])
	r := l.reader(section.All(), offset)
	start := r.Pos
	if l.version < 5 {
		l.readPairs(&r, base)
	} else {
		l.readEntries(&r, base)
	}
	l.chargeBudget((r.Pos - start) / 2)
}

// readPairs reads a list in .debug_ranges.
func (l *rangeList) readPairs(r *binread.Reader, base uint64) {
	selector := ^uint64(0) >> (64 - 8*l.addressSize)
	for {
		switch low, high := r.Uint(l.addressSize), r.Uint(l.addressSize); {
		case r.Bad, low == 0 && high == 0:
			return
		case low == selector:
			base = high
		case base == 0 || l.data.isCode(base):
			l.add(base+low, base+high)
		}
	}
}

// readEntries reads a list in .debug_rnglists.
func (l *rangeList) readEntries(r *binread.Reader, base uint64) {
	live := true // offsets from a discarded base could reach live code
	for {
		var low, high uint64
		switch r.U8() {
		case rangeBaseAddressx:
			base = l.indexedAddress(r.ULEB())
			live = l.data.isCode(base)
		case rangeBaseAddress:
			base = r.Uint(l.addressSize)
			live = l.data.isCode(base)
		case rangeOffsetPair:
			if low, high = base+r.ULEB(), base+r.ULEB(); !live {
				continue
			}
		case rangeStartxEndx:
			low, high = l.indexedAddress(r.ULEB()), l.indexedAddress(r.ULEB())
		case rangeStartxLength:
			low = l.indexedAddress(r.ULEB())
			high = low + r.ULEB()
		case rangeStartEnd:
			low, high = r.Uint(l.addressSize), r.Uint(l.addressSize)
		case rangeStartLength:
			low = r.Uint(l.addressSize)
			high = low + r.ULEB()
		default: // rangeEnd, or a kind whose size is unknown
			return
		}
		if !r.Bad {
			l.add(low, high)
		}
	}
}
