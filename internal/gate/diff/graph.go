package diff

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/format/flame"
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// A graph is where an event's cost lies in the mean run of each side. A cost's
// Width is the head's and its Other the base's. A frame's Key is that of its row.
type graph struct {
	flame.Tree
	flat bool // its levels are the keys, not calls
}

// newGraph draws the calls if there are any, and else the rows.
func (c *comparison) newGraph(e event, q query, compared *Event, calls func() *verdict.CallGraph) *graph {
	g := &graph{Tree: flame.Tree{KeepSpikes: true}, flat: calls == nil} // a finding may lie in a spike
	if g.flat {
		c.addRows(g, e, q, compared.Unit)
	} else {
		c.addStacks(g, compared, calls())
	}
	return g
}

func (c *comparison) addRows(g *graph, e event, q query, unit Unit) {
	q.children = false
	wholes := c.sideWholes(e)
	self, _ := c.sumRows(c.sumSides(e), q) // the filters are known to match
	for side, rows := range self {
		for key, w := range rows {
			names := splitKey(key, len(c.Keys))
			path := make([]int32, len(names))
			for i, name := range names {
				frame := flame.Frame{Name: name}
				if i == len(names)-1 {
					frame.Key = key
				}
				path[i] = g.ID(frame)
			}
			if cost := c.meanCost(unit, Side(side), w, wholes[side]); Side(side) == Base {
				g.Add(path, flame.Cost{Other: cost})
			} else {
				g.Add(path, flame.Cost{Width: cost})
			}
		}
	}
}

// addStacks adds the stacks that count for a row, or all if no filter hides any.
func (c *comparison) addStacks(g *graph, compared *Event, calls *verdict.CallGraph) {
	isRow := map[string]bool{}
	for _, row := range compared.Rows {
		isRow[row.Key] = true
	}
	isShown := func(function int32) bool { return !c.isFiltered() || isRow[calls.Keys[function]] }
	frames, roots := make([]int32, len(calls.Keys)), make([][]int32, len(calls.Keys))
	for function, key := range calls.Keys {
		frames[function] = g.ID(flame.Frame{Name: c.result.nameOf(key, report.Symbol), File: c.result.nameOf(key, report.DSO), Key: key})
		if slices.Contains(c.Keys, report.Comm) {
			roots[function] = []int32{g.ID(flame.Frame{Name: c.result.nameOf(key, report.Comm)})}
		}
	}
	for _, s := range calls.Stacks {
		if isShown(s.Frames[s.Row]) || c.Children && slices.ContainsFunc(s.Frames, isShown) {
			path := slices.Grow(slices.Clone(roots[s.Frames[0]]), len(s.Frames))
			for _, function := range s.Frames {
				path = append(path, frames[function])
			}
			g.Add(path, flame.Cost{Width: s.After, Other: s.Before})
		}
	}
}

// flameGraphs returns an event's graph as SVG: the head's, and then the base's if
// a row has lost most of its cost, since the head's has little room for that.
func (r *Result) flameGraphs(e *Event) []string {
	if e == nil || e.graph == nil {
		return nil
	}
	flameGraphs := []string{r.flameGraph(e, false)}
	if slices.ContainsFunc(e.Rows, func(row verdict.Change) bool { return isReportable(row) && row.After < row.Before/2 }) {
		e.graph.Swap()
		defer e.graph.Swap()
		flameGraphs = append(flameGraphs, r.flameGraph(e, true))
	}
	return flameGraphs
}

var outcomePaints = map[verdict.Outcome]flame.Paint{verdict.Regressed: flame.Regressed, verdict.Improved: flame.Improved}

func (r *Result) flameGraph(e *Event, ofBase bool) string {
	findings := map[string]verdict.Change{}
	for _, row := range e.Rows {
		if row.Outcome.IsChange() && r.Verdict() != Inconclusive {
			findings[row.Key] = row
		}
	}
	title := "After: the head's mean run"
	if ofBase {
		title = "Before: the base's mean run, with what has shrunk or vanished"
	}
	if e.graph.flat {
		title += ", by " + strings.ReplaceAll(joinKeys(r.Keys), ",", " and ")
	}
	costs := func(c flame.Cost) string {
		if ofBase {
			c.Width, c.Other = c.Other, c.Width
		}
		return "before " + e.Unit.format(c.Other) + ", after " + e.Unit.format(c.Width)
	}
	return e.graph.SVG(title, func(b flame.Box) (flame.Paint, []string) {
		hover, hasSelf := []string{costs(b.Total)}, b.Self != flame.Cost{}
		if hasSelf && b.Self != b.Total {
			hover = append(hover, "self: "+costs(b.Self))
		}
		// A verdict on a function's own cost says nothing of a place where it only calls others.
		row, found := findings[b.Key]
		if !found || b.Key == "" || !hasSelf && !r.Children && !e.withCallees {
			return flame.Neutral, hover
		}
		return outcomePaints[row.Outcome], append(hover, resultText(row)+", over all its places: "+changeText(row))
	})
}
