package saved

import (
	"math"

	"github.com/perfrep/perfrep/internal/number/capped"
	"github.com/perfrep/perfrep/report"
)

// rounding is the most that a printed share is off by.
const rounding = whole / 100 / 200

// sums returns an event's figures, summed over the rows.
func (t *table) sums(event int) (sum figures) {
	for _, row := range t.rows {
		for f, n := range row.figures[event] {
			sum[f] = capped.Add(sum[f], n)
		}
	}
	return sum
}

// shown returns the part of the total that the rows hold, and whether that is
// all of it, as far as the table can tell.
func (t *table) shown() (part float64, complete bool) {
	if t.names == nil { // no heading promises a total
		return 1, true
	}
	var samples, period uint64
	for event := range t.events {
		sum := t.sums(event)
		samples, period = capped.Add(samples, sum[report.Samples]), capped.Add(period, sum[report.Period])
	}
	share := t.sums(0)[report.Overhead]
	switch {
	case t.has(report.Period) && t.period > 0:
		return float64(period) / float64(t.period), period >= t.period
	case t.has(report.Overhead):
		enough := !t.has(report.Samples) || samples >= t.leastSamples
		return float64(share) / whole, enough && share+rounding*uint64(len(t.rows)) >= whole
	case t.has(report.Samples):
		return float64(samples) / float64(max(1, t.leastSamples)), samples >= t.leastSamples
	}
	return 1, true
}

// weigh returns the rows' weights and their totals, by event. If the table lacks
// the counts for that, it says so, and the weights are just in proportion.
func (t *table) weigh() (weights [][]report.Weight, totals []report.Weight, uncounted error) {
	const advice = "save the run with --format json, or as text with -n --show-total-period"
	hasBoth := t.has(report.Samples) && t.has(report.Period)
	switch {
	case !t.has(report.Overhead) && !t.has(report.Period) && !t.has(report.Samples):
		uncounted = lineError(t.start, "the table has Children but no Self: %s", advice)
	case hasBoth:
	case t.stable:
		uncounted = lineError(t.start, "a --stable report has rounded shares and no counts: %s", advice)
	case t.events > 1:
		uncounted = lineError(t.start, "the counts of a group are summed over its events: %s or --no-group", advice)
	case t.names == nil || !t.hasPeriod:
		uncounted = lineError(t.start, "the table has no heading that counts its samples, as after -q: %s", advice)
	}
	for event := range max(1, t.events) {
		total := t.total(event, uncounted == nil)
		column := make([]report.Weight, len(t.rows))
		for i, row := range t.rows {
			column[i] = t.weight(row.figures[event], total)
		}
		weights, totals = append(weights, column), append(totals, total)
	}
	return weights, totals, uncounted
}

// total returns an event's total, with no more samples than it had.
func (t *table) total(event int, counted bool) report.Weight {
	sum := t.sums(event)
	switch {
	case t.events <= 1 && t.hasPeriod && counted:
		return report.Weight{Samples: max(t.leastSamples, sum[report.Samples]), Period: t.period}
	case !t.has(report.Period) && t.has(report.Samples) && !t.has(report.Overhead):
		return report.Weight{Samples: sum[report.Samples], Period: sum[report.Samples]}
	case !t.has(report.Period):
		return report.Weight{Samples: sum[report.Samples], Period: whole}
	}
	// Only the shares tell how much of this event is hidden.
	total := report.Weight{Samples: sum[report.Samples], Period: sum[report.Period]}
	if share := sum[report.Overhead]; share > 0 && share+rounding*uint64(len(t.rows)) < whole {
		total.Samples, total.Period = scale(total.Samples, whole, share), scale(total.Period, whole, share)
	}
	return total
}

// weight fills in the figures that a row lacks from those that it has.
func (t *table) weight(f figures, total report.Weight) report.Weight {
	w := report.Weight{Samples: f[report.Samples], Period: f[report.Period], Children: scale(total.Period, f[report.Children], whole)}
	if !t.has(report.Period) {
		// With a fixed period, the count is more exact than the share.
		w.Period = scale(total.Period, w.Samples, total.Samples)
		byShare := scale(total.Period, f[report.Overhead], whole)
		if t.has(report.Overhead) && max(w.Period, byShare)-min(w.Period, byShare) > scale(total.Period, rounding, whole) || w.Period == 0 {
			w.Period = byShare
		}
	}
	if !t.has(report.Samples) && total.Samples > 0 && w.Period > 0 {
		// This rounds down, but loses no whole sample to the rounding of the share.
		part := float64(w.Period)/float64(max(1, total.Period)) + float64(rounding)/whole
		w.Samples = max(1, min(capped.FromFloat(part*float64(total.Samples)), scale(total.Samples, w.Period, total.Period)))
	}
	w.Children = max(w.Children, min(f[report.Children], 1)*w.Period)
	return w
}

// scale returns n*num/den, rounded, or 0 if den is.
func scale(n, num, den uint64) uint64 {
	if den == 0 {
		return 0
	}
	return capped.FromFloat(math.Round(float64(n) * float64(num) / float64(den)))
}
