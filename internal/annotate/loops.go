package annotate

import (
	"cmp"
	"slices"
)

// A Loop is a set of instructions of which each can lead to every other. A jump
// backwards need not make one, and other code may lie between its instructions.
type Loop struct {
	First, Last int   // indexes of instructions
	Outer       *Loop // nil for an outermost one
	Depth       int   // 1 for an outermost one
	Costs       Costs // with those of the loops in it
}

// maxLoopDepth bounds the passes over a function.
const maxLoopDepth = 16

// findLoops takes the strongly connected components of the flow graph as the
// outermost loops. Without the edges to its entries, each falls apart into the loops in it.
func (an *Annotation) findLoops() {
	graph := an.flowGraph()
	loopOf := make([]*Loop, len(graph))
	for depth := 1; depth <= maxLoopDepth; depth++ {
		cycles := graph.cycles()
		if len(cycles) == 0 {
			break
		}
		for _, nodes := range cycles {
			loop := &Loop{First: len(graph), Outer: loopOf[nodes[0]], Depth: depth}
			for _, node := range nodes {
				if loopOf[node] = loop; node < len(an.Instructions) {
					an.Instructions[node].Loop = loop
					loop.First, loop.Last = min(loop.First, node), max(loop.Last, node)
					loop.Costs.addAll(an.Instructions[node].Costs)
				}
			}
			an.Loops = append(an.Loops, loop)
		}
		graph.cutBackEdges(loopOf, depth)
	}
	slices.SortStableFunc(an.Loops, func(a, b *Loop) int { return cmp.Compare(a.First, b.First) })
}

// cutBackEdges removes the edges by which each loop of a depth returns to where it is entered.
func (g flowGraph) cutBackEdges(loopOf []*Loop, depth int) {
	isEntry, entered := make([]bool, len(g)), map[*Loop]bool{}
	for from := range g {
		for _, to := range g[from] {
			if loopOf[from] != loopOf[to] {
				isEntry[to], entered[loopOf[to]] = true, true
			}
		}
	}
	for from, loop := range loopOf {
		if loop != nil && loop.Depth == depth {
			g[from] = slices.DeleteFunc(g[from], func(to int) bool {
				return loopOf[to] == loop && (isEntry[to] || !entered[loop] && to == loop.First)
			})
		}
	}
}

// cycles returns the strongly connected components that have an edge, by Tarjan's algorithm.
func (g flowGraph) cycles() (components [][]int) {
	const unvisited = 0
	finished := len(g) + 1
	order := make([]int, len(g)) // a node's place on the stack, from 1
	var stack []int
	var visit func(node int) (lowest int)
	visit = func(node int) int {
		stack = append(stack, node)
		order[node] = len(stack)
		lowest := order[node]
		for _, next := range g[node] {
			if order[next] == unvisited {
				lowest = min(lowest, visit(next))
			} else {
				lowest = min(lowest, order[next])
			}
		}
		if lowest < order[node] {
			return lowest
		}
		component := stack[lowest-1:]
		if len(component) > 1 || slices.Contains(g[node], node) {
			components = append(components, slices.Clone(component))
		}
		for _, member := range component {
			order[member] = finished
		}
		stack = stack[:lowest-1]
		return finished
	}
	for node := range g {
		if order[node] == unvisited {
			visit(node)
		}
	}
	return components
}
