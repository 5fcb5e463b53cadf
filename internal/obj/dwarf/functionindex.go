package dwarf

import "debug/dwarf"

// maxDepth is how deeply entries may nest. What follows a deeper one is not read.
const maxDepth = 1024

// A functionIndex is what one pass over a unit finds: its functions, and the scopes
// that qualify names.
type functionIndex struct {
	unit      *unit
	spans     spanMap // into functions
	functions []function

	scopeStarts []uint64 // the offsets of the scopes' entries, ascending
	scopes      []scope
}

// A scope is a namespace, a type or a function that has children.
type scope struct {
	end    uint64
	parent int32
}

func isScope(tag dwarf.Tag) bool {
	switch tag {
	case dwarf.TagNamespace, dwarf.TagModule, dwarf.TagSubprogram, dwarf.TagClassType, dwarf.TagStructType,
		dwarf.TagUnionType, dwarf.TagEnumerationType, dwarf.TagInterfaceType:
		return true
	}
	return false
}

func (u *unit) functionIndex() *functionIndex { return u.indexed.get(u.readFunctionIndex) }

// readFunctionIndex must visit every entry: a lambda's code is described inside its
// class, inside the function that it is written in.
func (u *unit) readFunctionIndex() *functionIndex {
	x := &functionIndex{unit: u}
	if !u.chargeBudget(len(u.content) - int(u.first)) {
		return x
	}
	var (
		e       entry
		spans   []span
		offsets []uint64
		outside []int32 // for each open entry, the scope that it is in
	)
	current, scoped := int32(nowhere), u.hasScopes()
	for r := u.reader(u.content, u.first); r.Len() > 0 && len(outside) < maxDepth; {
		offset := uint64(r.Pos)
		a := u.next(&r)
		if a == nil {
			if len(outside) == 0 {
				break
			}
			outer := outside[len(outside)-1]
			if outer != current {
				x.scopes[current].end = offset
			}
			current, outside = outer, outside[:len(outside)-1]
			continue
		}
		if a.hasCode && a.tag == dwarf.TagSubprogram {
			u.decode(&r, a, &e)
			before := len(spans)
			if spans = u.appendRanges(spans, &e, int32(len(offsets))); len(spans) > before {
				offsets = append(offsets, offset)
			}
		} else {
			u.skip(&r, a)
		}
		if a.children {
			outside = append(outside, current)
			if scoped && isScope(a.tag) {
				x.scopeStarts, x.scopes = append(x.scopeStarts, offset), append(x.scopes, scope{uint64(len(u.content)), current})
				current = int32(len(x.scopes) - 1)
			}
		}
	}
	x.spans, x.functions = flatten(spans), make([]function, len(offsets))
	for i, offset := range offsets {
		x.functions[i].offset = offset
	}
	return x
}

// scopeAround returns the innermost scope that encloses the entry at an offset.
func (x *functionIndex) scopeAround(offset uint64) ref {
	for i := int32(countUpTo(x.scopeStarts, offset-1) - 1); i != nowhere; i = x.scopes[i].parent {
		if offset < x.scopes[i].end {
			return ref{x.unit, x.scopeStarts[i]}
		}
	}
	return ref{}
}

func (x *functionIndex) callAt(address uint64) *Call {
	i := x.spans.at(address)
	if i == nowhere {
		return nil
	}
	f := &x.functions[i]
	tree := f.tree.get(func() *callTree { return x.unit.readCalls(f.offset) })
	return &tree.calls[max(tree.spans.at(address), 0)]
}
