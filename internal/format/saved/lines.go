package saved

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// A stringTable holds each distinct string once, and numbers them.
type stringTable struct {
	list []string
	ids  map[string]uint32
}

// intern copies text if it is new.
func (t *stringTable) intern(text []byte) uint32 {
	id, ok := t.ids[string(text)]
	if !ok {
		if t.ids == nil {
			t.ids = make(map[string]uint32)
		}
		id, t.list = uint32(len(t.list)), append(t.list, string(text))
		t.ids[t.list[id]] = id
	}
	return id
}

// A lineTable holds lines split at their semicolons, with the parts interned.
// Folded stacks repeat their names so often that this takes a fraction of their size.
type lineTable struct {
	parts   stringTable
	middles stringTable // each is the IDs of some parts, as varints
	entries []lineEntry // of the lines that aren't empty
	middle  []byte      // of the last line that had one
}

// A lineEntry keeps a line's ends apart from its middle, since a stack's weight may be at either.
type lineEntry struct {
	index       uint32 // in the input
	first, last uint32 // in parts
	middle      uint32 // in middles, or unsplit
}

// unsplit marks a line without semicolons. Its first part is also its last.
const unsplit = ^uint32(0)

func (t *lineTable) add(index int, line []byte) {
	first, rest, more := bytes.Cut(line, []byte{';'})
	e := lineEntry{index: uint32(index), first: t.parts.intern(first), middle: unsplit}
	if e.last = e.first; more {
		rest = t.keepSharedParts(rest)
		for end := bytes.IndexByte(rest, ';'); end >= 0; end = bytes.IndexByte(rest, ';') {
			t.middle = binary.AppendUvarint(t.middle, uint64(t.parts.intern(rest[:end])))
			rest = rest[end+1:]
		}
		e.middle, e.last = t.middles.intern(t.middle), t.parts.intern(rest)
	}
	t.entries = append(t.entries, e)
}

// keepSharedParts cuts the last middle down to the parts that text starts with,
// and returns the rest of text. Stacks are mostly sorted, so this saves most lookups.
func (t *lineTable) keepSharedParts(text []byte) []byte {
	kept := 0
	for kept < len(t.middle) {
		id, size := binary.Uvarint(t.middle[kept:])
		part := t.parts.list[id]
		if len(text) <= len(part) || text[len(part)] != ';' || string(text[:len(part)]) != part {
			break
		}
		text, kept = text[len(part)+1:], kept+size
	}
	t.middle = t.middle[:kept]
	return text
}

// finish frees what only add needs.
func (t *lineTable) finish() { t.parts.ids, t.middles.ids, t.middle = nil, nil, nil }

// appendMiddle appends the IDs of a middle's parts.
func (t *lineTable) appendMiddle(ids []uint32, middle uint32) []uint32 {
	if middle == unsplit {
		return ids
	}
	for rest := []byte(t.middles.list[middle]); len(rest) > 0; {
		id, size := binary.Uvarint(rest)
		ids, rest = append(ids, uint32(id)), rest[size:]
	}
	return ids
}

// text puts a line together again.
func (t *lineTable) text(e lineEntry) string {
	if e.middle == unsplit {
		return t.parts.list[e.first]
	}
	var text strings.Builder
	for _, id := range t.appendMiddle([]uint32{e.first}, e.middle) {
		text.WriteString(t.parts.list[id])
		text.WriteByte(';')
	}
	text.WriteString(t.parts.list[e.last])
	return text.String()
}
