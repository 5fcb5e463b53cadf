package verdict

import "slices"

// A CallGraph is the stacks of each side's mean run.
type CallGraph struct {
	Keys   []string // of the functions, as in [Run.Rows]
	Stacks []Stack
}

// A Stack is a call chain and its cost. Several may have the same frames.
type Stack struct {
	Frames []int32 // indexes in [CallGraph.Keys], outermost first
	// Row is the index in Frames of the function that the cost counts for. That
	// is the last, unless a function is judged together with some of its callees.
	Row           int
	Before, After float64
}

// function is an index in [CallGraph.Keys].
type function = int32

// noFunction is the caller of a stack's first frame, and the callee of its last.
const noFunction function = -1

// calls is a call graph, tied to the rows.
type calls struct {
	*CallGraph
	rows          []*row // by function; nil for one that has no row
	newOrVanished []bool // by function, with its callees
}

// newCalls gives each row a stack of its own where there is no graph, so that all are siblings.
func newCalls(graph func() *CallGraph, rows []*row) *calls {
	g := &CallGraph{}
	if graph != nil {
		g = graph()
	} else {
		for i, r := range rows {
			g.Keys = append(g.Keys, r.key)
			g.Stacks = append(g.Stacks, Stack{Frames: []function{function(i)}, Before: r.before, After: r.after})
		}
	}
	byKey := make(map[string]*row, len(rows))
	for _, r := range rows {
		byKey[r.key] = r
	}
	c := &calls{CallGraph: g, rows: make([]*row, len(g.Keys)), newOrVanished: make([]bool, len(g.Keys))}
	inclusive := make([]stackSum, len(g.Keys))
	for i := range g.Stacks {
		for _, f := range g.Stacks[i].Frames {
			inclusive[f].add(&g.Stacks[i])
		}
	}
	for f, key := range g.Keys {
		c.rows[f], c.newOrVanished[f] = byKey[key], isNewOrVanished(inclusive[f].before, inclusive[f].after)
	}
	return c
}

// rowOf returns the row that a stack's cost counts for, or nil.
func (c *calls) rowOf(s *Stack) *row { return c.rows[s.Frames[s.Row]] }

// callerOf returns the nearest caller of a stack's row that both sides have.
func (c *calls) callerOf(s *Stack) function {
	for _, f := range slices.Backward(s.Frames[:s.Row]) {
		if !c.newOrVanished[f] && f != s.Frames[s.Row] {
			return f
		}
	}
	return noFunction
}

// A stackSum sums stacks, each once however often it recurses.
type stackSum struct {
	before, after float64
	last          *Stack
}

func (t *stackSum) add(s *Stack) {
	if t.last != s {
		t.before, t.after, t.last = t.before+s.Before, t.after+s.After, s
	}
}
