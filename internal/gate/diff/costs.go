package diff

import (
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// runCosts is one run's rows of one event, ready to be judged.
type runCosts struct {
	verdict.Run
	run *run

	all     rows // hidden or not
	whole   report.Weight
	omitted float64 // the share that a saved report has no rows for
}

// share returns a row's part of the whole run, hidden or not.
func (rc *runCosts) share(key string) float64 { return rc.all[key].Percent(rc.whole) / 100 }

// hiddenMark keeps the hidden part of a row apart from the part that is shown.
const hiddenMark = keySeparator + "hidden"

func (c *comparison) costs(e event, q query) ([]*runCosts, error) {
	shown, err := c.rows(e, q)
	if err != nil {
		return nil, err
	}
	all, totals := shown, []report.Weight(nil)
	if q.isFiltered() {
		all, _ = c.rows(e, query{keys: q.keys, children: q.children, withCallees: q.withCallees})
		totals = c.totals(e, q)
	}
	runningRows, runningTotals := c.runningParts(e, q)
	costs, unit := make([]*runCosts, len(c.runs)), c.unit(e)
	for i, r := range c.runs {
		whole := e.in(i).whole(r)
		weight := func(w, running report.Weight) verdict.Weight {
			return verdict.Weight{Cost: unit.cost(w, whole), Samples: e.precision(w, running)}
		}
		rc := &runCosts{run: r, all: all[i], whole: whole}
		rc.Rows, rc.Others, rc.Total = make(map[string]verdict.Weight, len(shown[i])), map[string]verdict.Weight{}, weight(whole, runningTotals[i])
		for key, w := range all[i] {
			part, isShown := shown[i][key]
			if isShown {
				rc.Rows[key] = weight(part, runningRows[i][key])
			}
			if w.Period > part.Period && w.Samples > part.Samples {
				rc.Others[key+hiddenMark] = weight(report.Weight{Samples: w.Samples - part.Samples, Period: w.Period - part.Period}, report.Weight{})
			}
		}
		if totals != nil {
			rc.Total = weight(totals[i], runningTotals[i])
		}
		if whole.Period > 0 {
			rc.omitted = 1 - e.in(i).sum(r.sums).Percent(whole)/100
		}
		costs[i] = rc
	}
	return costs, nil
}

// cost returns a weight in this unit, given that of its whole run.
func (u Unit) cost(w, whole report.Weight) float64 {
	switch u {
	case Samples:
		return float64(w.Samples)
	case Percent:
		return w.Percent(whole)
	}
	return float64(w.Period)
}
