package verdict

import (
	"cmp"
	"math"
	"slices"
)

// A Cause is where to look for a regression.
type Cause struct {
	// Path leads from a caller whose calls grew down to where most of the cost
	// went. It has only the latter if no one caller stands out.
	Path []Step
	// Self means that the last function's own cost explains the rise as well as any caller does.
	Self bool
}

// Culprit returns the step whose function to look at.
func (c *Cause) Culprit() Step {
	if c.Self {
		return c.Path[len(c.Path)-1]
	}
	return c.Path[0]
}

// A Step is a function, as far as it is reached by the steps before it. Its
// costs include its callees'; the first step's are those of its call to the second.
type Step struct {
	Key                  string
	Before, After, Added float64 // as in [Change]
}

// An edge is a call, or with no callee a function's own cost.
type edge struct{ caller, callee function }

// An edgeCost is the sum of the stacks that have an edge.
type edgeCost struct {
	stackSum
	edge
	depth   int      // where it was first seen
	suspect stackSum // of the stacks whose rows regressed
	score   float64
}

// nearTie is how close two edges' evidence must be for neither to stand out.
const nearTie = 0.9

// findCause ranks the edges above the regressed rows by their rise. Those
// further out add cost that didn't change, and those further in miss part of
// the change, so the call that was added or repeated comes first.
func (c *comparison) findCause(g *calls, total Change) *Cause {
	isRegressed := func(r *row) bool { return r != nil && r.Outcome == Regressed }
	isSuspect := func(s *Stack) bool { return isRegressed(g.rowOf(s)) }
	var worst *row
	for _, r := range c.rows {
		if isRegressed(r) && (worst == nil || r.Added > worst.Added) {
			worst = r
		}
	}
	least := total.Added / 2 // the cost that a cause must add
	if worst != nil {
		least = worst.Added / 2
	}
	if c.Waits { // one delay also counts in each thread that it holds up
		least /= 2
	}
	switch {
	case worst == nil:
		if total.Outcome != Regressed || c.Calls == nil {
			return nil
		}
		isSuspect = func(*Stack) bool { return true }
	case c.Self != nil:
		isSuspect = func(s *Stack) bool {
			return slices.ContainsFunc(s.Frames, func(f function) bool { return isRegressed(g.rows[f]) })
		}
	}
	edges := slices.DeleteFunc(c.rankEdges(g, isSuspect), func(e *edgeCost) bool { return c.added(&e.stackSum) < least })
	switch {
	case len(edges) > 0:
		return c.chooseCause(g, edges)
	case worst != nil:
		return &Cause{[]Step{{worst.key, worst.before, worst.after, worst.Added}}, true}
	}
	return nil
}

// chooseCause decides between the best call and the own cost of the function that it leads to.
func (c *comparison) chooseCause(g *calls, edges []*edgeCost) *Cause {
	best, self := edges[0], edges[0]
	var path []Step
	if best.callee != noFunction {
		path = c.heaviestPath(g, best.edge)
		i := slices.IndexFunc(edges, func(e *edgeCost) bool { return e.callee == noFunction && g.Keys[e.caller] == path[len(path)-1].Key })
		if i < 0 {
			return &Cause{path, false}
		}
		self = edges[i]
	}
	// A function that rose under other callers too is itself the cause.
	explains := func(call *edgeCost) bool { return c.added(&call.stackSum) >= (1-minorBranch)*c.added(&self.stackSum) }
	if path != nil && explains(best) {
		return &Cause{path, self.score >= nearTie*best.score}
	}
	for _, e := range edges {
		if e.callee != noFunction && e.score >= nearTie*self.score && explains(e) {
			if path := c.heaviestPath(g, e.edge); path[len(path)-1].Key == g.Keys[self.caller] {
				return &Cause{path, true}
			}
		}
	}
	return &Cause{[]Step{c.step(g, self.caller, &self.stackSum)}, true}
}

// rankEdges returns the edges that rose in suspect stacks, the likeliest cause first.
func (c *comparison) rankEdges(g *calls, isSuspect func(*Stack) bool) (edges []*edgeCost) {
	known := map[edge]*edgeCost{}
	for i := range g.Stacks {
		s := &g.Stacks[i]
		suspect := isSuspect(s)
		g.eachEdge(s, func(e edge, depth int) {
			cost := known[e]
			if cost == nil {
				cost = &edgeCost{edge: e, depth: depth}
				known[e], edges = cost, append(edges, cost)
			}
			if cost.add(s); suspect {
				cost.suspect.add(s)
			}
		})
	}
	edges = slices.DeleteFunc(edges, func(e *edgeCost) bool { return c.added(&e.suspect) <= 0 })
	for _, e := range edges {
		e.score = c.score(&e.stackSum)
	}
	slices.SortStableFunc(edges, func(a, b *edgeCost) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.depth, b.depth))
	})
	return edges
}

// eachEdge visits the edges that start at or above a stack's row, with the
// depth of their caller. It skips two kinds of frame, whose edges come and go
// for no cost: a function that only one side has, unless it regressed, and a
// root without a row, which may be a command's name above a stack that was cut.
func (c *calls) eachEdge(s *Stack, visit func(e edge, depth int)) {
	caller, at := noFunction, 0
	for depth, f := range s.Frames {
		if r := c.rows[f]; depth == 0 && r == nil || c.newOrVanished[f] && depth <= s.Row && (r == nil || r.Outcome != Regressed) {
			continue
		}
		if caller != noFunction {
			visit(edge{caller, f}, at)
		}
		if depth > s.Row {
			return
		}
		caller, at = f, depth
	}
	if caller != noFunction {
		visit(edge{caller, noFunction}, at)
	}
}

// score is the log-likelihood ratio (the G-test) of an edge's counts differing,
// negative for a fall. It is scaled down for large counts, which drift by more than their Poisson noise.
func (c *comparison) score(t *stackSum) (ratio float64) {
	samplesPerCost := float64(min(c.total.bases, c.total.heads)) / c.total.smoothing
	before, after := t.before*samplesPerCost, t.after/c.slowdown*samplesPerCost
	for _, count := range []float64{before, after} {
		if count > 0 {
			ratio += count * math.Log(2*count/(before+after))
		}
	}
	return math.Copysign(ratio, after-before) / (1 + min(before, after)*singleRunDrift*singleRunDrift)
}

func (c *comparison) added(t *stackSum) float64 { return t.after/c.slowdown - t.before }

func (c *comparison) step(g *calls, f function, t *stackSum) Step {
	return Step{g.Keys[f], t.before, t.after, c.added(t)}
}

// minorBranch is the share of a rise that a callee needs for the path to continue into it.
const minorBranch = 0.25

// heaviestPath starts at a call and takes the callee that rose most, until a function's own cost did or the rise is scattered.
func (c *comparison) heaviestPath(g *calls, start edge) []Step {
	type suffix struct {
		*Stack
		frames []function // below the last step
	}
	var suffixes []suffix
	var all stackSum
	for i := range g.Stacks {
		s := &g.Stacks[i]
		g.eachEdge(s, func(e edge, depth int) {
			if e == start && all.last != s {
				all.add(s)
				suffixes = append(suffixes, suffix{s, s.Frames[depth+1:]})
			}
		})
	}
	path, at := []Step{c.step(g, start.caller, &all)}, start.caller
	next := func(s suffix) function {
		if len(s.frames) == 0 {
			return noFunction
		}
		return s.frames[0]
	}
	for {
		callees, best := map[function]*stackSum{}, next(suffixes[0])
		for _, s := range suffixes {
			if callees[next(s)] == nil {
				callees[next(s)] = &stackSum{}
			}
			callees[next(s)].add(s.Stack)
		}
		for f, t := range callees {
			if cmp.Or(cmp.Compare(c.added(t), c.added(callees[best])), cmp.Compare(best, f)) > 0 {
				best = f
			}
		}
		if best == noFunction || len(path) > 1 && c.added(callees[best]) < minorBranch*path[0].Added {
			return path
		}
		if best != at || len(path) == 1 { // a recursion is one step
			path, at = append(path, c.step(g, best, callees[best])), best
		}
		suffixes = slices.DeleteFunc(suffixes, func(s suffix) bool { return next(s) != best })
		for i := range suffixes {
			suffixes[i].frames = suffixes[i].frames[1:]
		}
	}
}
