package flame

import (
	"cmp"
	"fmt"
	"slices"
)

// A Box is a frame in one place.
type Box struct {
	Frame
	Total, Self Cost // with its callees, and without

	row    int     // 0 for the root
	start  float64 // the cost to its left
	folded []int32 // the frames that it stands for, if they are several
}

// These bound a picture's size, whatever the stacks.
const (
	foldFrom = 48 // rows
	maxRows  = 100
	maxBoxes = 4000

	// Past freeRows, a picture ends tailRows below its last box of at least tailShare.
	freeRows  = 32
	tailRows  = 6
	tailShare = 0.02
)

// A layout places the boxes that are wide enough, and never visits the others' callees.
type layout struct {
	*Tree
	minWidth float64
	rowLimit int
	fold     bool // show long runs of frames that only pass a call on as one box

	boxes []Box
	rows  int
}

// layOut returns the boxes, callers first, of a picture that many pixels wide.
func (t *Tree) layOut(pixels float64) (boxes []Box, rows int) {
	total := sum(t.stacks)
	l := layout{Tree: t, minWidth: total.Width / pixels, rowLimit: maxRows}
	for {
		l.boxes, l.rows = nil, 0
		l.place(Box{Frame: Frame{Name: "all"}, Total: total}, t.stacks, 0)
		switch useful := l.usefulRows(); {
		case l.rows > useful && !t.KeepSpikes:
			l.rowLimit = useful
		case l.rows > foldFrom && !l.fold:
			l.fold = true
		case len(l.boxes) > maxBoxes:
			l.minWidth *= 1.5
		default:
			return l.boxes, l.rows
		}
	}
}

// usefulRows keeps a few thin spikes from making the picture tall.
func (l *layout) usefulRows() int {
	rows := freeRows
	for _, b := range l.boxes {
		if b.Total.Width >= tailShare*l.boxes[0].Total.Width {
			rows = max(rows, b.row+1+tailRows)
		}
	}
	return rows
}

func sum(stacks []stack) (total Cost) {
	for _, s := range stacks {
		total.add(s.cost)
	}
	return total
}

// place adds a box and its callees. Its stacks agree in their first depth frames.
func (l *layout) place(b Box, stacks []stack, depth int) {
	slices.SortFunc(stacks, func(x, y stack) int { return cmp.Compare(x.at(depth), y.at(depth)) })
	own := runOf(stacks, depth, ended)
	b.Self, stacks = sum(stacks[:own]), stacks[own:]
	l.boxes, l.rows = append(l.boxes, b), max(l.rows, b.row+1)

	const foldAtLeast, keptCallers = 3, 2
	next := Box{row: b.row + 1, start: b.start, Total: sum(stacks)}
	switch {
	case !l.shows(next.Total):
		return
	case next.row == l.rowLimit-1:
		next.Frame = Frame{Name: "… deeper frames"}
		l.boxes, l.rows = append(l.boxes, next), l.rowLimit
		return
	case l.fold && depth > 1:
		if n := shared(stacks, depth) - keptCallers; n >= foldAtLeast && next.row < l.rowLimit-2 {
			next.Frame, next.folded = Frame{Name: fmt.Sprintf("… %d frames", n)}, stacks[0].frames[depth:depth+n]
			l.place(next, stacks, depth+n)
			return
		}
	}
	l.placeCallees(next, stacks, depth)
}

// placeCallees fills a row from next on. Those too thin to see share a last
// box, since a gap would pass for the caller's own cost.
func (l *layout) placeCallees(next Box, stacks []stack, depth int) {
	shown, thin, rest := l.callees(stacks, depth)
	for _, c := range shown {
		next.Frame, next.Total = *c.frame, c.total
		l.place(next, c.stacks, depth+1)
		next.start += c.total.Width
	}
	if l.shows(rest) {
		next.Frame, next.Total = Frame{Name: fmt.Sprintf("… %d small", thin)}, rest
		l.boxes, l.rows = append(l.boxes, next), max(l.rows, next.row+1)
	}
}

func (l *layout) shows(c Cost) bool { return c.Width > 0 && c.Width >= l.minWidth }

type callee struct {
	frame  *Frame
	total  Cost
	stacks []stack
}

// callees splits stacks that are sorted by their frame at depth. It returns those
// to show, by name, and the number and cost of the others.
func (l *layout) callees(stacks []stack, depth int) (shown []callee, thin int, rest Cost) {
	for len(stacks) > 0 {
		id := stacks[0].at(depth)
		n := runOf(stacks, depth, id)
		if total := sum(stacks[:n]); l.shows(total) {
			shown = append(shown, callee{&l.frames.Values[id], total, stacks[:n]})
		} else {
			thin++
			rest.add(total)
		}
		stacks = stacks[n:]
	}
	slices.SortStableFunc(shown, func(a, b callee) int {
		return cmp.Or(cmp.Compare(a.frame.Name, b.frame.Name), cmp.Compare(a.frame.File, b.frame.File))
	})
	return shown, thin, rest
}

// ended stands for the frames past a stack's end.
const ended = -1

func (s stack) at(depth int) int32 {
	if depth < len(s.frames) {
		return s.frames[depth]
	}
	return ended
}

// runOf returns how many of the first stacks have the frame id at depth.
func runOf(stacks []stack, depth int, id int32) (n int) {
	for n < len(stacks) && stacks[n].at(depth) == id {
		n++
	}
	return n
}

// shared returns for how many frames from depth on all stacks agree.
func shared(stacks []stack, depth int) (n int) {
	for depth+n < len(stacks[0].frames) && runOf(stacks, depth+n, stacks[0].frames[depth+n]) == len(stacks) {
		n++
	}
	return n
}
