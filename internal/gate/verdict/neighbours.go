package verdict

import (
	"cmp"
	"maps"
	"slices"
)

// neighbours knows each row's main callers, and the reverse. A function that
// only one side has is skipped as a caller, as if it were inlined.
type neighbours struct {
	*calls
	functions map[*row]function
	callers   map[*row][]function
	callees   map[function][]*row
}

func newNeighbours(g *calls) *neighbours {
	n := &neighbours{calls: g, functions: map[*row]function{}, callers: map[*row][]function{}, callees: map[function][]*row{}}
	costs := make([]map[function]float64, len(g.Keys)) // by function and caller
	for i := range g.Stacks {
		s := &g.Stacks[i]
		f := s.Frames[s.Row]
		if costs[f] == nil {
			costs[f] = map[function]float64{}
		}
		costs[f][g.callerOf(s)] += s.Before + s.After
	}
	for f, r := range g.rows {
		if r == nil {
			continue
		}
		n.functions[r], n.callers[r] = function(f), mainCallers(costs[f])
		for _, caller := range n.callers[r] {
			n.callees[caller] = append(n.callees[caller], r)
		}
	}
	return n
}

// mainCallers returns the largest callers, until what is left is minor.
func mainCallers(costs map[function]float64) []function {
	callers := slices.SortedFunc(maps.Keys(costs), func(a, b function) int { return cmp.Or(cmp.Compare(costs[b], costs[a]), cmp.Compare(a, b)) })
	var all, taken float64
	for _, caller := range callers {
		all += costs[caller]
	}
	for i, caller := range callers {
		if taken += costs[caller]; all-taken < minorPart*all {
			return callers[:i+1]
		}
	}
	return callers
}

// callerRows returns those of a row's main callers that have a row.
func (n *neighbours) callerRows(r *row) (rows []*row) {
	for _, caller := range n.callers[r] {
		if caller != noFunction && n.rows[caller] != nil {
			rows = append(rows, n.rows[caller])
		}
	}
	return rows
}

// calleeRows returns the rows that r is a main caller of.
func (n *neighbours) calleeRows(r *row) []*row {
	if f, ok := n.functions[r]; ok {
		return n.callees[f]
	}
	return nil
}
