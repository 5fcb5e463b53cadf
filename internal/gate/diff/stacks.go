package diff

import (
	"slices"
	"sync"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/report"
)

// haveCallers reports whether all runs that have samples have call chains.
func (c *comparison) haveCallers() bool {
	return !slices.ContainsFunc(c.runs, func(r *run) bool { return !r.hasCallers && len(r.samples) > 0 })
}

// rowsAreFunctions reports whether each row is one frame of a stack.
func (c *comparison) rowsAreFunctions() bool {
	isFiner := func(key report.Field) bool { return key != report.Comm && !slices.Contains(defaultKeys, key) }
	return slices.Contains(c.Keys, report.Symbol) && !slices.ContainsFunc(c.Keys, isFiner)
}

// calls returns a function that builds the call graph once, or nil unless the runs have stacks of the rows.
func (c *comparison) calls(e event, q query) func() *verdict.CallGraph {
	if !c.haveCallers() || !c.rowsAreFunctions() {
		return nil
	}
	return sync.OnceValue(func() *verdict.CallGraph { return c.callGraph(e, q) })
}

// callGraph returns the stacks of each side's mean run, whichever of their frames the filters show.
func (c *comparison) callGraph(e event, q query) *verdict.CallGraph {
	q.filter, q.dropUnresolved = report.Filter{Comms: q.filter.Comms, PIDs: q.filter.PIDs, TIDs: q.filter.TIDs}, false
	wholes := c.sideWholes(e)
	stacks, err := report.BuildStacks(c.profile(c.sumSides(e), q, true), c.reportOptions(q))
	if err != nil { // the rows have shown that the filters match
		return &verdict.CallGraph{}
	}
	inFilter := func(int32) bool { return true }
	if q.withCallees {
		passes, known := c.inFilter(), make([]bool, len(stacks.Frames))
		for i := range stacks.Frames {
			known[i] = passes(stacks.Frames[i].File)
		}
		inFilter = func(frame int32) bool { return known[frame] }
	}
	type place struct{ origin, frame int32 }
	var keys intern.Table[string]
	functions, unit := map[place]int32{}, c.unit(e)
	g := &verdict.CallGraph{Stacks: make([]verdict.Stack, len(stacks.Samples))}
	for i, s := range stacks.Samples {
		stack := verdict.Stack{Frames: make([]int32, len(s.Frames)), Row: len(s.Frames) - 1} // samples may share s.Frames
		for depth, frame := range s.Frames {
			if inFilter(frame) {
				stack.Row = depth
			}
			function, known := functions[place{s.Origin, frame}]
			if !known {
				f := &stacks.Frames[frame]
				names := map[report.Field]string{report.Comm: stacks.Origins[s.Origin].Comm, report.DSO: f.DSO, report.Symbol: f.Name}
				function = keys.Number(joinKey(c.Keys, func(key report.Field) string { return names[key] }))
				functions[place{s.Origin, frame}] = function
			}
			stack.Frames[depth] = function
		}
		side := Side(setNumber(stacks.Events[s.Event].Name))
		if cost := c.meanCost(unit, side, s.Weight, wholes[side]); side == Base {
			stack.Before = cost
		} else {
			stack.After = cost
		}
		g.Stacks[i] = stack
	}
	g.Keys = keys.Values
	return g
}

func (c *comparison) sideOf(run int) Side {
	if run < c.bases {
		return Base
	}
	return Head
}

// sumSides returns the samples of each side's runs as those of one.
func (c *comparison) sumSides(e event) [][]sample {
	var sets [2][][]sample
	for i, r := range c.runs {
		sets[c.sideOf(i)] = append(sets[c.sideOf(i)], e.in(i).only(r.samples))
	}
	return [][]sample{Base: merged(sets[Base]...), Head: merged(sets[Head]...)}
}

// sideWholes returns the whole weight of each side's runs.
func (c *comparison) sideWholes(e event) (wholes [2]report.Weight) {
	for i, r := range c.runs {
		add(&wholes[c.sideOf(i)], e.in(i).whole(r))
	}
	return wholes
}

// meanCost turns a weight that is summed over a side's runs into its cost in one.
func (c *comparison) meanCost(unit Unit, side Side, sum, whole report.Weight) float64 {
	if unit == Percent {
		return unit.cost(sum, whole)
	}
	return unit.cost(sum, whole) / float64(len(c.sides[side]))
}
