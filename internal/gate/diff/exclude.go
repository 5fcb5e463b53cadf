package diff

import (
	"slices"

	"github.com/perfrep/perfrep/internal/gate/verdict"
)

// exclude takes rows out of all runs. It returns the largest share of any run's
// total that they had together, and the largest that one of them had.
func (c *comparison) exclude(costs []*runCosts, keys map[string]bool) (together, singly float64) {
	for _, rc := range costs {
		var sum verdict.Weight
		var largest float64
		for key := range keys {
			w := rc.Rows[key]
			sum.Cost, sum.Samples, largest = sum.Cost+w.Cost, sum.Samples+w.Samples, max(largest, w.Cost)
			delete(rc.Rows, key)
			delete(rc.Others, key+hiddenMark)
		}
		if rc.Total.Cost > 0 {
			together, singly = max(together, sum.Cost/rc.Total.Cost), max(singly, largest/rc.Total.Cost)
		}
		if c.isFiltered() && !c.Children { // the total is then the sum of the rows
			rc.Total = verdict.Weight{Cost: max(rc.Total.Cost-sum.Cost, 0), Samples: max(rc.Total.Samples-sum.Samples, 0)}
		}
	}
	return together, singly
}

// noticeableShare is the share from which missing rows or names matter.
const noticeableShare = 0.01

// excludeOmitted keeps the rows that a saved report may have left out, by a
// filter or a limit, from passing as new or vanished.
func (c *comparison) excludeOmitted(costs []*runCosts) {
	partial := slices.DeleteFunc(slices.Clone(costs), func(rc *runCosts) bool { return rc.omitted < noticeableShare })
	if len(partial) == 0 {
		return
	}
	least := map[string]float64{} // each row's smallest share, where it has one
	for _, rc := range costs {
		for key := range rc.all {
			if share, known := least[key]; !known || rc.share(key) < share {
				least[key] = rc.share(key)
			}
		}
	}
	unknown, names := map[string]bool{}, []string(nil)
	for _, rc := range partial {
		names = append(names, rc.run.name)
		for key, share := range least {
			// A caller needs no samples of its own, so any could be missing.
			if rc.share(key) == 0 && (share < 2*rc.omitted || c.Children) {
				unknown[key] = true
			}
		}
	}
	if _, singly := c.exclude(costs, unknown); singly >= max(c.Thresholds.MinShare, noticeableShare) {
		c.doubt("Rows were left out when %s was saved, so some can't be compared: save whole reports, or give the same filter here.", listRuns(names))
	} else if !c.isFiltered() {
		c.note("Rows were left out when %s was saved; they count only in the total.", listRuns(names))
	}
}

// excludeOverlapping takes out each row that a saved report has in several
// parts, such as a function and its clone, or unnamed addresses. One stack may
// pass through several of those, so the sum of their Children is too large
// beside a run that still has its stacks.
func (c *comparison) excludeOverlapping(e event, costs []*runCosts) {
	hasStacks := func(r *run) bool { return r.inclusive == nil }
	if !c.Children || !slices.ContainsFunc(c.runs, hasStacks) {
		return
	}
	parts := make([][]sample, len(c.runs))
	for i, r := range c.runs {
		counted := map[int32]bool{}
		for _, s := range e.in(i).only(r.inclusive) {
			if s.count = 0; !counted[s.frame] {
				s.count, counted[s.frame] = 1, true
			}
			parts[i] = append(parts[i], s)
		}
	}
	counts, err := c.sumRows(parts, query{keys: c.Keys})
	if err != nil { // no run is such a report
		return
	}
	self, _ := c.rows(e, query{keys: c.Keys})
	overlapping, names := map[string]bool{}, []string(nil)
	for i, set := range counts {
		for key, w := range set {
			if w.Samples > 1 && w.Period > self[i][key].Period {
				overlapping[key], names = true, slices.Compact(append(names, c.runs[i].name))
			}
		}
	}
	if _, singly := c.exclude(costs, overlapping); singly >= noticeableShare {
		c.note("Left out: %s that %s has in several parts, whose Children can't be added up. Archives and folded stacks keep them.",
			plural(len(overlapping), "row"), listRuns(names))
	}
}
