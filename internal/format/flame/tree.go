// Package flame sums stacks into a flame graph, and draws it as SVG without script.
package flame

import "github.com/perfrep/perfrep/internal/number/intern"

// A Frame is a step of a stack. Equal frames under one caller make one box.
type Frame struct {
	Name, File string
	Paint      Paint
	Key        string // for the caller's use
}

// A Cost is what a stack weighs.
type Cost struct {
	Width float64 // sets the size of its boxes
	Other float64 // is only summed, as for the other side of a comparison
}

func (c *Cost) add(d Cost) { c.Width, c.Other = c.Width+d.Width, c.Other+d.Other }

// A Tree is a set of stacks. The zero value is empty.
type Tree struct {
	KeepSpikes bool // draw thin stacks in full, however tall that makes the picture

	frames intern.Table[Frame]
	stacks []stack
}

type stack struct {
	frames []int32
	cost   Cost
}

// ID returns the number by which [Tree.Add] knows a frame.
func (t *Tree) ID(f Frame) int32 { return t.frames.Number(f) }

// Add adds a stack, outermost frame first, and keeps the slice.
func (t *Tree) Add(frames []int32, cost Cost) { t.stacks = append(t.stacks, stack{frames, cost}) }

// Swap exchanges the two parts of each cost.
func (t *Tree) Swap() {
	for i := range t.stacks {
		c := &t.stacks[i].cost
		c.Width, c.Other = c.Other, c.Width
	}
}
