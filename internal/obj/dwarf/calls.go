package dwarf

import (
	"cmp"
	"debug/dwarf"
	"sync/atomic"
)

// A function is a subprogram that has code.
type function struct {
	offset uint64
	tree   once[*callTree]
}

// A callTree is a function and the calls that were inlined into it.
type callTree struct {
	calls []Call  // the function first, and callers before their callees
	spans spanMap // into calls
}

// A Call is a function, or one inlined copy of it.
type Call struct {
	// Caller is what this was inlined into, and nil for a function that was not.
	Caller *Call

	name      once[string]
	unit      *unit
	named     value // refers to the entry that leads to the name
	site      row
	startLine atomic.Int32 // 0 until it is read
}

// Name returns the function's linkage name, or else its qualified name, or "".
func (c *Call) Name() string {
	return c.name.get(func() string { return c.unit.follow(c.named).functionName() })
}

// IsGo reports whether the code was written in Go.
func (c *Call) IsGo() bool { return c.unit.language() == langGo }

// Function returns the call that c is part of, and that was not inlined.
func (c *Call) Function() *Call {
	for c.Caller != nil {
		c = c.Caller
	}
	return c
}

// PlainName returns the function's name in its source, without qualifiers.
func (c *Call) PlainName() string { return c.unit.follow(c.named).declaration(false).name }

// HasSibling reports whether the source file of c's function defines one with the given plain name.
func (c *Call) HasSibling(name string) bool {
	home := c.unit.follow(c.named).declaration(false).unit // after link-time optimization, not c's
	return home != nil && home.defined.get(home.readDefinedFunctions)[name]
}

// Site returns where in its Caller the call is written.
func (c *Call) Site() Place { return c.unit.skeleton.lines().place(c.site) }

// StartLine returns the line on which the function is declared, or 0.
func (c *Call) StartLine() int {
	if c.startLine.Load() == 0 {
		line, _ := c.unit.follow(c.named).declaredAt()
		c.startLine.Store(int32(line.n))
	}
	return int(c.startLine.Load())
}

// readCalls reads the tree of the function at an offset.
func (u *unit) readCalls(offset uint64) *callTree {
	const foreign = nowhere // in a nested function, which has its own tree
	var (
		e       entry
		spans   []span
		outside []int32 // for each open entry, the call that it is in
		current int32
		origin  value // of the function
	)
	calls, callers := []Call{{unit: u, named: value{offset, formRefAddr}}}, []int32{nowhere}
	r := u.reader(u.content, offset)
	if a := u.next(&r); a != nil && a.children && !u.exhausted() {
		u.decode(&r, a, &e)
		outside, origin = append(outside, 0), e[slotOrigin]
	}
	for len(outside) > 0 && len(outside) < maxDepth && r.Len() > 0 {
		at := uint64(r.Pos)
		a := u.next(&r)
		if a == nil {
			current, outside = outside[len(outside)-1], outside[:len(outside)-1]
			continue
		}
		inner := current
		if a.tag == dwarf.TagInlinedSubroutine && current != foreign {
			u.decode(&r, a, &e)
			named := e[slotOrigin] // shared by all copies, and so is its name
			if !named.present() {
				named = value{at, formRefAddr}
			}
			inItself := named == calls[current].named || current == 0 && named == origin
			if !inItself || u.isRecursion(&e) {
				inner, callers = int32(len(calls)), append(callers, current)
				site := row{uint32(e[slotCallFile].n), uint32(e[slotLine].n), uint32(e[slotDiscriminator].n)}
				calls = append(calls, Call{unit: u, named: named, site: site})
				spans = u.appendRanges(spans, &e, inner)
			}
		} else if u.skip(&r, a); a.tag == dwarf.TagSubprogram {
			inner = foreign
		}
		if a.children {
			current, outside = inner, append(outside, current)
		}
	}
	u.chargeBudget(r.Pos - int(offset))
	for i := 1; i < len(calls); i++ {
		calls[i].Caller = &calls[callers[i]]
	}
	return &callTree{calls, flatten(spans)}
}

// isRecursion reports whether a function that was inlined into itself does call
// itself. GCC also splits a function in two and may inline one part into the
// other. It places that call where the function is declared.
func (u *unit) isRecursion(call *entry) bool {
	if u.language() == langGo { // which has no columns to tell a one-line recursion by
		return true
	}
	line, column := u.follow(call[slotOrigin]).declaredAt()
	return !line.present() || call[slotLine].n != line.n || call[slotColumn].n != column.n
}

// declaredAt returns the line and column of a function's entry.
func (at ref) declaredAt() (line, column value) {
	var e entry
	// A definition repeats only what differs from its declaration.
	for i := 0; i < maxReferences && at.unit != nil && at.unit.entryAt(at.offset, &e) != nil; i++ {
		line, column = cmp.Or(line, e[slotLine]), cmp.Or(column, e[slotColumn])
		at = at.unit.follow(e[slotOrigin])
	}
	return line, column
}
