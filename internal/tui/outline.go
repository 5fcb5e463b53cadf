package tui

import "github.com/perfrep/perfrep/internal/tui/sums"

// An outline is a table's rows, and the branches that are unfolded under them.
// It is walked from line to line and never listed, so that unfolding everything
// costs only what comes into view.
type outline struct {
	table           *sums.Table
	stacks, callers bool
	root            line
}

// A line is a row, or a branch of a row's call graph.
type line struct {
	parent *line
	index  int // among its parent's lines
	row    *sums.Row
	branch *sums.Branch // for a row, nil until it is unfolded
	lines  map[int]*line
	indent int

	open bool
	deep bool // the lines below start open
	// continues marks a function through which all of its parent's samples go. It can't be folded by itself.
	continues bool
}

func (l *line) isRow() bool { return l.parent.parent == nil }

// head returns the line that folds l.
func (l *line) head() *line {
	for l.continues {
		l = l.parent
	}
	return l
}

// setAll folds or unfolds a line and all below it.
func (l *line) setAll(open bool) { l.open, l.deep, l.lines = open, open, nil }

// size returns the number of lines right below l, were it open.
func (o *outline) size(l *line) int {
	switch {
	case l == &o.root:
		return len(o.table.Rows)
	case !o.stacks:
		return 0
	case l.branch == nil:
		l.branch = o.table.Graph(l.row, o.callers)
	}
	return len(l.branch.Branches())
}

func (o *outline) isUnfolded(l *line) bool { return l.open && o.size(l) > 0 }

func (o *outline) child(parent *line, i int) *line {
	if l, ok := parent.lines[i]; ok {
		return l
	}
	l := &line{parent: parent, index: i, row: parent.row, indent: parent.indent, open: parent.deep, deep: parent.deep}
	if parent == &o.root {
		l.row = &o.table.Rows[i]
	} else {
		l.branch = parent.branch.Branches()[i]
		if l.continues = !parent.isRow() && l.branch.Period == parent.branch.Period; l.continues {
			l.open = true
		} else {
			l.indent++
		}
	}
	if parent.lines == nil {
		parent.lines = map[int]*line{}
	}
	parent.lines[i] = l
	return l
}

// next returns the line after l, or nil.
func (o *outline) next(l *line) *line {
	if o.isUnfolded(l) {
		return o.child(l, 0)
	}
	for ; l != &o.root; l = l.parent {
		if l.index+1 < o.size(l.parent) {
			return o.child(l.parent, l.index+1)
		}
	}
	return nil
}

// previous returns the line before l, or nil.
func (o *outline) previous(l *line) *line {
	switch {
	case l.index > 0:
		return o.last(o.child(l.parent, l.index-1))
	case l.isRow():
		return nil
	}
	return l.parent
}

// last returns the last line that shows under l, or l itself.
func (o *outline) last(l *line) *line {
	for o.isUnfolded(l) {
		l = o.child(l, o.size(l)-1)
	}
	return l
}

// step goes down by some lines, or up, as far as there are any, and tells how far that was.
func (o *outline) step(l *line, lines int) (_ *line, moved int) {
	move, direction := o.next, 1
	if lines < 0 {
		move, direction = o.previous, -1
	}
	for ; moved != lines; moved += direction {
		to := move(l)
		if to == nil {
			break
		}
		l = to
	}
	return l, moved
}
