package verdict

import (
	"cmp"
	"math"
	"slices"
)

// A controlGroup is the rows from which the machine's speed in each run is
// estimated. Rows that seem to have changed get little weight, or none.
type controlGroup struct {
	rows    []*series
	weights []float64
	runs    int
}

const (
	// minControlSamples is how many samples a control needs in a mean run.
	minControlSamples = 20
	maxControls       = 100
	// With fewer than minControls, a rise in one looks the same as a fall in the others.
	minControls = 3
	// maxControlWeight, in samples, keeps a single row from deciding the estimate.
	maxControlWeight = 300
	// biweightCutoff is the change, in standard errors, at which Tukey's biweight reaches 0.
	biweightCutoff = 3
)

func newControlGroup(candidates []*series) *controlGroup {
	rows := slices.DeleteFunc(slices.Clone(candidates), func(s *series) bool { return s.samples < minControlSamples || s.isNewOrVanished() })
	if len(rows) < minControls {
		return &controlGroup{}
	}
	slices.SortStableFunc(rows, func(a, b *series) int { return cmp.Compare(b.samples, a.samples) })
	g := &controlGroup{rows: rows[:min(len(rows), maxControls)], runs: len(rows[0].logs)}

	// Start from the median, which is imprecise but robust to the rows that did change.
	rough, column := make([]float64, g.runs), make([]float64, len(g.rows))
	for run := range rough {
		for i, s := range g.rows {
			column[i] = s.logs[run]
		}
		rough[run] = median(column)
	}
	noise := estimateNoise(g.rows, func(*series) *slowness { return &slowness{logs: rough} })
	for _, s := range g.rows {
		e := noise.estimate(s, &slowness{logs: rough})
		distance := min(math.Abs(e.change/e.stdErr)/biweightCutoff, 1)
		g.weights = append(g.weights, min(s.samples, maxControlWeight)*(1-distance*distance)*(1-distance*distance))
	}
	return g
}

// A slowness is how slow the machine was in each run.
type slowness struct {
	logs     []float64
	variance float64 // the sampling variance of each
}

// slownessWithout estimates the slowness from all controls but row, or the rows
// that it pools. It returns nil if none is left.
func (g *controlGroup) slownessWithout(row *series) *slowness {
	x := &slowness{logs: make([]float64, g.runs)}
	var total float64
	for i, s := range g.rows {
		if weight := g.weights[i]; row == nil || s != row && !slices.Contains(row.parts, s) {
			total, x.variance = total+weight, x.variance+weight*weight/s.samples
			for run, log := range s.logs {
				x.logs[run] += weight * log
			}
		}
	}
	if total == 0 {
		return nil
	}
	for run := range x.logs {
		x.logs[run] /= total
	}
	x.variance /= total * total
	return x
}
