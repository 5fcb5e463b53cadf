package verdict

import (
	"cmp"
	"math"
	"slices"
)

// A Move is cost that went from some rows to others, as when a function is
// renamed, split or inlined.
type Move struct {
	From, To []string // the rows' keys, by how much they lost or gained
	Cost     float64  // how much moved
	Together Change   // of the rows and their callers, as one
}

const (
	// minorPart is the part of a function's cost, or of its change, that is too small to follow up.
	minorPart = 0.1
	// A move of less than this part of what its pool adds may well be noise.
	slightMove = 0.25
	// A row has visibly changed if it did by this many standard errors.
	visibleChange = 2
)

// findMoves sets each row's gain against related rows' losses, and the reverse.
// It pools the rows that exchanged cost, and keeps a change only if the pool as a whole shows it too.
func (c *comparison) findMoves(g *calls) (moves []Move) {
	n, pools := newNeighbours(g), disjointSets{}
	changed := slices.DeleteFunc(slices.Clone(c.rows), func(r *row) bool { return !r.Outcome.IsChange() })
	slices.SortStableFunc(changed, byLikelihoodOfMove)
	for _, r := range changed {
		for _, other := range n.moveCandidates(r) {
			if r.hasUnmatched() && other.hasUnmatched() {
				matched := min(r.unmatched(), other.unmatched())
				r.matched, other.matched = r.matched+matched, other.matched+matched
				pools.join(r, other)
			}
		}
		for _, caller := range n.callerRows(r) {
			if r.isNewOrVanished() && r.hasUnmatched() { // a large caller's matching change may be lost in its noise
				pools.join(r, caller)
			}
		}
	}
	for _, members := range pools.sets(c.rows) {
		if move := c.testPool(members); move != nil {
			moves = append(moves, *move)
		}
	}
	slices.SortStableFunc(moves, func(a, b Move) int { return cmp.Compare(b.Cost, a.Cost) })
	return moves
}

func (r *row) unmatched() float64 { return math.Abs(r.Added) - r.matched }
func (r *row) hasUnmatched() bool { return r.unmatched() > minorPart*math.Abs(r.Added) }

// byLikelihoodOfMove puts new and vanished rows first, and then the largest changes.
func byLikelihoodOfMove(a, b *row) int {
	switch {
	case a.isNewOrVanished() == b.isNewOrVanished():
		return cmp.Compare(math.Abs(b.Added), math.Abs(a.Added))
	case a.isNewOrVanished():
		return -1
	}
	return 1
}

// moveCandidates returns the rows that r may have exchanged cost with. Inlining and
// splitting move cost between a caller and its callee. Renaming moves it between
// siblings, as inlining seems to where frame pointers skip a leaf's caller.
func (n *neighbours) moveCandidates(r *row) []*row {
	callers := n.callerRows(r)
	related := slices.Concat(callers, n.calleeRows(r))
	for _, caller := range n.callers[r] {
		for _, sibling := range n.callees[caller] {
			// Among many siblings, small ones come and go by chance.
			if (r.isNewOrVanished() || sibling.isNewOrVanished()) && math.Abs(sibling.Added) >= minorPart*math.Abs(r.Added) {
				related = append(related, sibling)
			}
		}
	}
	related = slices.DeleteFunc(related, func(other *row) bool {
		switch {
		case other.Added*r.Added >= 0:
			return true
		case other.isNewOrVanished(), r.isNewOrVanished() && (slices.Contains(callers, other) || math.Abs(other.Added) >= math.Abs(r.Added)/2):
			return false
		}
		return other.Outcome == Untested || math.Abs(other.estimate.change) < visibleChange*other.estimate.stdErr
	})
	slices.SortStableFunc(related, byLikelihoodOfMove)
	return related
}

// testPool resets the outcomes that the pool as a whole doesn't confirm. It returns nil if no cost moved.
func (c *comparison) testPool(members []*row) *Move {
	var parts []*series
	var moved float64
	var culprit *row // for what the pool adds
	for _, r := range members {
		parts, moved = append(parts, r.series), moved+r.matched/2
		if r.Outcome == Regressed && (culprit == nil || r.unmatched() > culprit.unmatched()) {
			culprit = r
		}
	}
	// The thresholds are relative to the moved cost, so that a large caller in the pool can't mask a change.
	// If little moved, a row's own test has shown the change already, so alpha isn't divided again.
	together := c.testRow(pool(parts), c.rowAlpha)
	alpha, e := c.rowAlpha, together.estimate
	if moved < slightMove*math.Abs(together.Added) {
		alpha = c.Alpha * rowsAlphaShare
	}
	if math.Abs(e.change) > c.margin(e, alpha) && math.Abs(together.Added) >= max(c.MinIncrease*moved, c.MinImpact*c.total.before) {
		together.Outcome = direction(together.Added)
	}
	anyMoved := false
	for _, r := range members {
		r.RuledOut = together.RuledOut
		switch {
		case r.Outcome == Untested, r.Outcome == Unchanged && !r.isNewOrVanished(), r == culprit && together.Outcome == Regressed:
		case r.matched >= r.unmatched():
			r.Outcome, anyMoved = Moved, true
		case r.isNewOrVanished() && r.Outcome != together.Outcome:
			r.Outcome = Unchanged
		}
	}
	if !anyMoved {
		return nil
	}
	slices.SortStableFunc(members, func(a, b *row) int { return cmp.Compare(b.matched, a.matched) })
	move := &Move{Cost: moved, Together: together.Change}
	for _, r := range members {
		keys := &move.From
		if r.Added > 0 {
			keys = &move.To
		}
		if r.matched > 0 && (len(*keys) == 0 || r.matched >= minorPart*moved) {
			*keys = append(*keys, r.key)
		}
	}
	return move
}

// findInclusiveMoves is findMoves for inclusive rows, which can't be pooled. A new row
// may only wrap old functions, so it counts only if something else changed too.
func (c *comparison) findInclusiveMoves(self *Result) []Move {
	moved := map[string]bool{}
	for _, m := range self.Moves {
		for _, key := range slices.Concat(m.From, m.To) {
			moved[key] = m.Together.Outcome != Regressed
		}
	}
	for _, outcome := range []Outcome{Improved, Regressed} {
		elsewhere := self.Has(outcome) ||
			slices.ContainsFunc(c.rows, func(r *row) bool { return r.Outcome == outcome && !r.isNewOrVanished() && !moved[r.key] })
		for _, r := range c.rows {
			switch {
			case r.Outcome != outcome:
			case moved[r.key]:
				r.Outcome, r.RuledOut = Moved, self.RuledOut()
			case r.isNewOrVanished() && !elsewhere:
				r.Outcome, r.RuledOut = Unchanged, self.RuledOut()
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(self.Moves), func(m Move) bool {
		return !slices.ContainsFunc(c.rows, func(r *row) bool { return r.Outcome == Moved && slices.Contains(slices.Concat(m.From, m.To), r.key) })
	})
}

// disjointSets is a union-find structure. It maps each row to its parent.
type disjointSets map[*row]*row

func (d disjointSets) find(r *row) *row {
	if d[r] == nil {
		d[r] = r
	}
	for d[r] != r {
		r, d[r] = d[r], d[d[r]]
	}
	return r
}

func (d disjointSets) join(a, b *row) { d[d.find(b)] = d.find(a) }

// sets returns the rows that were joined, set by set, in the order of all.
func (d disjointSets) sets(all []*row) (sets [][]*row) {
	indexes := map[*row]int{}
	for _, r := range all {
		if d[r] == nil {
			continue
		}
		root := d.find(r)
		if _, known := indexes[root]; !known {
			indexes[root], sets = len(sets), append(sets, nil)
		}
		sets[indexes[root]] = append(sets[indexes[root]], r)
	}
	return sets
}
