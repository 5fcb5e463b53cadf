package sums

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Branch is a function in a call graph, as reached by one path.
type Branch struct {
	Parent *Branch         // nil for the graph's root, which is no function
	Frame  profile.FrameID // one of the function's
	Period uint64

	graph    *graph
	function int32
	links    []link // the nodes that it merges, until it has its branches
	branches []*Branch
}

// A link is a node of the tree, with the period that a graph takes of it.
type link struct {
	node   int32
	period uint64
}

type graph struct {
	*Profile
	tree    *tree
	callers bool
	periods []uint64 // by node, with all below it; only toward callees
}

// Branches returns the function's callees, or its callers, the heaviest first.
func (b *Branch) Branches() []*Branch {
	if b.links == nil {
		return b.branches
	}
	g, t := b.graph, b.graph.tree
	next := b.links[:0] // toward callers, a link leads to at most one
	if !g.callers {
		next = nil
	}
	for _, l := range b.links {
		if g.callers {
			if parent := t.parent[l.node]; parent != 0 {
				next = append(next, link{parent, l.period})
			}
			continue
		}
		for child := t.firstChild[l.node]; child != 0; child = t.nextSibling[child] {
			if g.periods[child] > 0 {
				next = append(next, link{child, g.periods[child]})
			}
		}
	}
	b.divide(next)
	return b.branches
}

// divide makes a branch for each function among the links.
func (b *Branch) divide(links []link) {
	g := b.graph
	if g.branchOf == nil {
		g.branchOf = make([]*Branch, g.functions)
	}
	b.links = nil
	for _, l := range links {
		place := &g.places[g.tree.place[l.node]]
		branch := g.branchOf[place.function]
		if branch == nil {
			branch = &Branch{Parent: b, Frame: place.frame, graph: g, function: place.function}
			g.branchOf[place.function], b.branches = branch, append(b.branches, branch)
		}
		branch.Period += l.period
		if last := len(branch.links) - 1; last >= 0 && branch.links[last].node == l.node {
			branch.links[last].period += l.period
		} else {
			branch.links = append(branch.links, l)
		}
	}
	for _, branch := range b.branches {
		g.branchOf[branch.function] = nil
	}
	slices.SortFunc(b.branches, func(x, y *Branch) int {
		return cmp.Or(cmp.Compare(y.Period, x.Period), cmp.Compare(x.function, y.function))
	})
}

// A nodePeriods is the period below each node, of the samples of one group, and perhaps only of one row's own.
type nodePeriods struct {
	originClass, ownClass int32
	periods               []uint64
}

// periodsOf returns the period below each node of the tree, for a row's graph.
func (t *Table) periodsOf(row *Row) []uint64 {
	p, tree := t.profile, t.profile.tree()
	w := nodePeriods{originClass: p.origins[row.Origin].class, ownClass: -1}
	if !t.filter.Children {
		w.ownClass = p.classOf(row.Frame)
	}
	if last := t.lastPeriods; last.periods != nil && last.originClass == w.originClass && last.ownClass == w.ownClass {
		return last.periods
	}
	w.periods = make([]uint64, len(tree.parent))
	for _, i := range t.samplesOf(row) {
		leaf := &tree.leaves[i]
		if t.filter.origins[p.index.Origins[i]] && (w.ownClass < 0 || t.filter.places[leaf.own] && p.places[leaf.own].class == w.ownClass) {
			w.periods[leaf.node] += leaf.period
		}
	}
	tree.accumulate(w.periods)
	t.lastPeriods = w
	return w.periods
}

// Graph returns the callers of a row, or its callees. Under recursion, callers
// start from the innermost call and callees from the outermost, so that a sample
// counts once. Without Children a row has no callees, and gets the paths down to it.
func (t *Table) Graph(row *Row, callers bool) *Branch {
	p := t.profile
	g := &graph{Profile: p, tree: p.tree(), callers: callers, periods: t.periodsOf(row)}
	root := &Branch{Frame: row.Frame, Period: row.Children, graph: g, links: []link{{}}}
	if !callers && !t.filter.Children {
		return root
	}
	root.links = t.startNodes(g, p.classOf(row.Frame))
	if callers {
		g.periods = nil
	}
	if !slices.Contains(p.options.Columns, report.Symbol) { // else the row itself names the first function
		root.divide(root.links)
	}
	return root
}

// startNodes returns the nodes of a class at which its graph starts.
func (t *Table) startNodes(g *graph, class int32) (links []link) {
	inRow := func(node int32) bool {
		place := g.tree.place[node]
		return g.places[place].class == class && t.filter.places[place]
	}
	for _, node := range g.tree.byClass[class] {
		if g.periods[node] == 0 || !inRow(node) {
			continue
		}
		outer := g.tree.parent[node]
		for outer != 0 && !inRow(outer) {
			outer = g.tree.parent[outer]
		}
		if outer != 0 && g.callers {
			i, _ := slices.BinarySearchFunc(links, outer, func(l link, node int32) int { return int(l.node - node) })
			links[i].period -= g.periods[node]
		}
		if outer == 0 || g.callers {
			links = append(links, link{node, g.periods[node]})
		}
	}
	return slices.DeleteFunc(links, func(l link) bool { return l.period == 0 })
}

// Flame returns the graph of all that a selection shows: from the outermost
// callers down or, inverted, from the sampled functions up. As in
// [report.BuildStacks], with Children a stack is shown if any of its frames is.
func (p *Profile) Flame(s Selection, inverted bool) (root *Branch, total report.Weight) {
	f, t := p.newFilter(s), p.tree()
	passes := make([]bool, len(t.parent))
	for node := 1; node < len(passes) && s.Children; node++ {
		passes[node] = f.places[t.place[node]] || passes[t.parent[node]]
	}
	g := &graph{Profile: p, tree: t, callers: inverted, periods: make([]uint64, len(t.parent))}
	root = &Branch{graph: g, links: []link{{}}}
	for _, group := range p.groups[s.Event] {
		for _, i := range group.samples {
			leaf := &t.leaves[i]
			total.Period += leaf.period
			if f.origins[p.index.Origins[i]] && (passes[leaf.node] || f.places[leaf.own]) {
				g.periods[leaf.node] += leaf.period
				root.Period += leaf.period
			}
		}
	}
	if s.Relative {
		total.Period = root.Period
	}
	if !inverted {
		t.accumulate(g.periods)
		return root, total
	}
	var leaves []link
	for node, period := range g.periods {
		if period > 0 {
			leaves = append(leaves, link{int32(node), period})
		}
	}
	g.periods = nil
	root.divide(leaves)
	return root, total
}
