package diff

import (
	"github.com/perfrep/perfrep/internal/verdict"
	"github.com/perfrep/perfrep/report"
)

// A sheet is one run's rows of one event, ready to be judged.
type sheet struct {
	verdict.Run
	source *run

	shares  map[string]float64 // of the whole run, for all rows, hidden or not
	omitted float64            // the share that a saved report has no rows for
}

// hiddenMark keeps the hidden part of a row apart from the part that is shown.
const hiddenMark = keySeparator + "hidden"

func (c *comparison) newSheet(r *run, k counter, unit Unit) *sheet {
	weight := func(w report.Weight) verdict.Weight {
		if unit == Samples {
			w.Period = w.Samples
		}
		return verdict.Weight{Cost: float64(w.Period), Samples: float64(w.Samples)}
	}
	whole := k.whole(r)
	s := &sheet{source: r, shares: map[string]float64{}, omitted: 1 - k.sum(r.sums).Percent(whole)/100}
	s.Rows, s.Others = map[string]verdict.Weight{}, map[string]verdict.Weight{}
	shown := r.shown.of(k)
	for key, w := range shown {
		s.Rows[key] = weight(w)
	}
	for key, w := range r.all.of(k) {
		s.shares[key] = w.Percent(whole) / 100
		if part := shown[key]; w.Period > part.Period && w.Samples > part.Samples {
			s.Others[key+hiddenMark] = weight(report.Weight{Samples: w.Samples - part.Samples, Period: w.Period - part.Period})
		}
	}
	if c.isFiltered() {
		whole = k.sum(r.total)
	}
	s.Total = weight(whole)
	return s
}

// setAside takes rows out of all sheets. It returns the largest share that they
// had of what a sheet shows, together and singly.
func (c *comparison) setAside(sheets []*sheet, keys map[string]bool) (together, singly float64) {
	for _, s := range sheets {
		var sum verdict.Weight
		for key := range keys {
			w := s.Rows[key]
			sum.Cost, sum.Samples = sum.Cost+w.Cost, sum.Samples+w.Samples
			singly = max(singly, w.Cost/max(s.Total.Cost, 1))
			delete(s.Rows, key)
			delete(s.Others, key+hiddenMark)
		}
		together = max(together, sum.Cost/max(s.Total.Cost, 1))
		if c.isFiltered() && !c.Children { // the total is then the sum of the rows
			s.Total = verdict.Weight{Cost: max(s.Total.Cost-sum.Cost, 0), Samples: max(s.Total.Samples-sum.Samples, 0)}
		}
	}
	return together, singly
}

// noticeable is the share from which missing rows or names matter.
const noticeable = 0.01

// setAsideOmitted keeps the rows that a saved report may have left out, by a
// filter or a limit, from passing as new or vanished.
func (c *comparison) setAsideOmitted(sheets []*sheet) {
	unknown := map[string]bool{}
	var partial []string
	for _, s := range sheets {
		if s.omitted < noticeable {
			continue
		}
		partial = append(partial, s.source.Name)
		for _, other := range sheets {
			for key, share := range other.shares {
				// A caller needs no samples of its own, so any could be missing.
				if s.shares[key] == 0 && (share < 2*s.omitted || c.Children) {
					unknown[key] = true
				}
			}
		}
	}
	if len(partial) == 0 {
		return
	}
	if _, singly := c.setAside(sheets, unknown); singly >= max(c.Thresholds.MinShare, noticeable) {
		c.doubt("Rows were left out when %s was saved, so some can't be compared: save whole reports, or give the same filter here.", listRuns(partial))
	} else if !c.isFiltered() {
		c.note("Rows were left out when %s was saved; they count only in the total.", listRuns(partial))
	}
}
