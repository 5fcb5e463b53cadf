package pclntab

import (
	"sort"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/addr"
)

// A Call is a function at one of its instructions, or an inlined copy of one.
// Its strings don't refer to the file.
type Call struct {
	function *function // that holds the code
	distance uint64    // from its entry
	index    int32     // in its inlined calls, or -1
}

// A function is a record, with its tree of inlined calls decoded.
type function struct {
	table   *Table
	record  []byte
	runs    []inlineRun
	inlined []inlinedCall // callers before their callees
	damaged bool
}

// An inlineRun is code that has one innermost call.
type inlineRun struct {
	end   uint32 // as a distance from the entry
	index int32
}

type inlinedCall struct {
	name      string
	site      uint32 // the distance of an instruction that has the source line of the call
	caller    int32
	startLine int32
}

// The indexes of the inline tree's tables, among pcdata and among funcdata.
const (
	inlineIndexes = 2
	inlineTree    = 3
)

// CallAt returns the innermost call at pc. Tables from before Go 1.16 have none to give.
func (t *Table) CallAt(pc addr.ELF) (Call, bool) {
	if t.format == go12 || !t.Holds(pc) {
		return Call{}, false
	}
	i := t.Index(pc)
	f, distance := t.function(i), uint64(pc-t.Entry(i))
	return Call{f, distance, f.indexAt(distance)}, !f.damaged
}

// Inlined returns the name of a function that was inlined, or "" for the one that holds the code.
func (c Call) Inlined() string {
	if c.index < 0 {
		return ""
	}
	return c.function.inlined[c.index].name
}

// Caller returns what an inlined call is part of.
func (c Call) Caller() Call {
	call := &c.function.inlined[c.index]
	return Call{c.function, uint64(call.site), call.caller}
}

// Place returns the source line: that of the instruction, or in a Caller that of its call.
func (c Call) Place() (file string, line int) {
	f, t := c.function, c.function.table
	number, line32 := t.valueAt(f.field(fileField), c.distance), t.valueAt(f.field(lineField), c.distance)
	name := from(t.units, 4*(uint64(f.field(unitField))+uint64(number)))
	if number < 0 || line32 < 0 || len(name) < 4 {
		return "", 0
	}
	return t.text(t.files, t.order.Uint32(name)), int(line32)
}

// StartLine returns the line on which the function is declared. Before Go 1.20 it is 0.
func (c Call) StartLine() int {
	switch f := c.function; {
	case c.index >= 0:
		return int(f.inlined[c.index].startLine)
	case f.table.format == go120:
		return int(int32(f.field(startLineField)))
	}
	return 0
}

// function decodes function i the first time. Two callers may both do that, to the same effect.
func (t *Table) function(i int) *function {
	t.functionsOnce.Do(func() { t.functions = make([]atomic.Pointer[function], t.count) })
	f := t.functions[i].Load()
	if f == nil {
		f = &function{table: t, record: t.record(i, t.flagsField()+3)}
		f.damaged = f.record == nil || !f.readInlinedCalls(uint64(t.Entry(i+1)-t.Entry(i)))
		t.functions[i].Store(f)
	}
	return f
}

func (f *function) field(at int) uint32 { return f.table.order.Uint32(f.record[at:]) }

func (f *function) indexAt(distance uint64) int32 {
	i := sort.Search(len(f.runs), func(i int) bool { return uint64(f.runs[i].end) > distance })
	if i == len(f.runs) {
		return -1
	}
	return f.runs[i].index
}

// readInlinedCalls reports whether the tree of a function of the given size makes sense.
func (f *function) readInlinedCalls(size uint64) bool {
	t := f.table
	pcdata := from(f.record, uint64(t.flagsField()+3+4*inlineIndexes))
	if f.field(pcdataField) <= inlineIndexes || len(pcdata) < 4 {
		return true
	}
	var count int64
	for end, index := range t.steps(t.order.Uint32(pcdata)) {
		f.runs, count = append(f.runs, inlineRun{uint32(end), index}), max(count, int64(index)+1)
		if end >= size {
			break
		}
	}
	entrySize, nameAt := int64(20), int64(12) // the site follows the name
	if t.format == go120 {
		entrySize, nameAt = 16, 4
	}
	tree := f.inlineTree()
	if uint64(count) > size || count*entrySize > int64(len(tree)) { // each call has an instruction as its site
		return false
	}
	f.inlined = make([]inlinedCall, count)
	for i := range count {
		entry := tree[i*entrySize+nameAt:]
		name, site := t.order.Uint32(entry), t.order.Uint32(entry[4:])
		f.inlined[i] = inlinedCall{name: t.text(t.names, name), site: site, caller: f.indexAt(uint64(site))}
		if t.format == go120 {
			f.inlined[i].startLine = int32(t.order.Uint32(entry[8:]))
		}
		// A release that moves the tree's base within the module must not lead to wrong names.
		if call := f.inlined[i]; call.name == "" || name > 0 && t.names[name-1] != 0 || uint64(site) >= size || int64(call.caller) >= i {
			return false
		}
	}
	return true
}

// inlineTree returns the file's bytes from the function's tree of inlined calls on.
func (f *function) inlineTree() []byte {
	t := f.table
	if t.file == nil || f.record[t.flagsField()+2] <= inlineTree {
		return nil
	}
	at := uint64(t.flagsField()+3) + 4*uint64(f.field(pcdataField))
	if t.format == go116 { // funcdata are pointers, and aligned
		at += at % uint64(t.word)
	}
	field := from(f.record, at+uint64(inlineTree*t.field))
	if len(field) < t.field {
		return nil
	}
	return t.file.Loaded(t.funcdataBase + addr.ELF(t.uint(field, t.field)))
}

// text returns a copy of a name, the same one each time.
func (t *Table) text(names []byte, offset uint32) string {
	if uint64(offset) >= uint64(len(names)) {
		return ""
	}
	text, _ := t.texts.Get(&names[offset], func() (string, error) { return string(cString(names, offset)), nil })
	return text
}
