package diff

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/flame"
	"github.com/perfrep/perfrep/internal/verdict"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A graph is where an event's cost lies in the mean run of each side. A cost's
// Width is the head's and its Other the base's. A frame's Key is that of its row.
type graph struct {
	flame.Tree
	flat bool // its levels are the keys, not calls
}

// stackOptions shows inlined code only where the rows do, so that a box and its row mean the same.
func (o Options) stackOptions(opts report.Options) report.Options {
	opts.Inline = opts.Inline && o.Children
	return opts
}

// newGraph leaves out the runs in which the filters match nothing: they count as zero.
func (c *comparison) newGraph(e event, unit Unit) *graph {
	g := &graph{Tree: flame.Tree{KeepSpikes: true}, flat: !c.hasStacks()} // a finding may lie in one
	for i, r := range c.runs {
		cost := func(w report.Weight) flame.Cost {
			if unit == Samples {
				w.Period = w.Samples
			}
			if i < c.bases {
				return flame.Cost{Other: float64(w.Period) / float64(c.bases)}
			}
			return flame.Cost{Width: float64(w.Period) / float64(len(c.runs)-c.bases)}
		}
		if g.flat {
			c.addRows(g, r, e.in(i), cost)
		} else {
			c.addStacks(g, r, e.in(i), cost)
		}
	}
	return g
}

// hasStacks reports whether all runs have call chains, and the rows are functions.
func (c *comparison) hasStacks() bool {
	isFiner := func(key report.Field) bool { return key != report.Comm && !slices.Contains(defaultKeys, key) }
	isFlat := func(r *run) bool {
		return !slices.ContainsFunc(r.Profile.Samples, func(s profile.Sample) bool { return len(s.Stack) > 1 })
	}
	return slices.Contains(c.Keys, report.Symbol) && !slices.ContainsFunc(c.Keys, isFiner) && !slices.ContainsFunc(c.runs, isFlat)
}

func (c *comparison) addRows(g *graph, r *run, k counter, cost func(report.Weight) flame.Cost) {
	own, _ := c.view(r, c.Keys, c.Report.Filter, false)
	for key, w := range own.of(k) {
		names := splitKey(key, len(c.Keys))
		path := make([]int32, len(names))
		for i, name := range names {
			frame := flame.Frame{Name: name}
			if i == len(names)-1 {
				frame.Key = key
			}
			path[i] = g.ID(frame)
		}
		g.Add(path, cost(w))
	}
}

func (c *comparison) addStacks(g *graph, r *run, k counter, cost func(report.Weight) flame.Cost) {
	s, err := report.BuildStacks(numberEvents(r.Profile), c.stackOptions(c.reportOptions(c.Keys, c.Report.Filter, c.Children)))
	if err != nil {
		return
	}
	type place struct{ origin, frame int32 }
	ids := map[place]int32{}
	for _, stack := range s.Samples {
		if !slices.Contains(k.indexes, eventNumber(s.Events[stack.Event].Name)) {
			continue
		}
		comm, path := s.Origins[stack.Origin].Comm, make([]int32, 0, 1+len(stack.Frames))
		if slices.Contains(c.Keys, report.Comm) {
			path = append(path, g.ID(flame.Frame{Name: comm}))
		}
		for _, frame := range stack.Frames {
			id, known := ids[place{stack.Origin, frame}]
			if !known {
				id = g.ID(c.graphFrame(comm, &s.Frames[frame]))
				ids[place{stack.Origin, frame}] = id
			}
			path = append(path, id)
		}
		g.Add(path, cost(stack.Weight))
	}
}

func (c *comparison) graphFrame(comm string, f *report.Frame) flame.Frame {
	frame := flame.Frame{Name: f.Name, Key: rowKey(&report.Row{Comm: comm, DSO: f.DSO, Symbol: &f.Location}, c.Keys)}
	if slices.Contains(c.Keys, report.DSO) {
		frame.File = f.DSO
	}
	return frame
}

// pictures returns an event's graph as SVG: the head's, and then the base's if
// a row has lost most of its cost, since the head's has little room for that.
func (r *Result) pictures(e *Event) []string {
	if e.graph == nil {
		return nil
	}
	pictures := []string{r.picture(e, false)}
	if slices.ContainsFunc(e.Rows, func(row Row) bool { return row.isNews() && row.After < row.Before/2 }) {
		e.graph.Swap()
		defer e.graph.Swap()
		pictures = append(pictures, r.picture(e, true))
	}
	return pictures
}

var outcomePaints = map[verdict.Outcome]flame.Paint{verdict.Regressed: flame.Regressed, verdict.Improved: flame.Improved}

func (r *Result) picture(e *Event, ofBase bool) string {
	findings := map[string]Row{}
	for _, row := range e.Rows {
		if row.isChanged() && r.Verdict() != Inconclusive {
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
		hover, hasOwn := []string{costs(b.Total)}, b.Self != flame.Cost{}
		if hasOwn && b.Self != b.Total {
			hover = append(hover, "self: "+costs(b.Self))
		}
		// A verdict on a function's own cost says nothing of a place where it only calls others.
		row, found := findings[b.Key]
		if !found || b.Key == "" || !hasOwn && !r.Children {
			return flame.Neutral, hover
		}
		return outcomePaints[row.Outcome], append(hover, row.result()+", over all its places: "+row.changeText())
	})
}
