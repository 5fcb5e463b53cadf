package verdict

import (
	"cmp"
	"math"
	"slices"
)

// A gauge tells how slow the machine was in each run, by the rows that didn't change.
type gauge struct {
	anchors []*series
	weights []float64
	runs    int
}

const (
	// An anchor needs this many samples in a run to say anything.
	minAnchorSamples = 20
	maxAnchors       = 100
	// With fewer anchors, one that rose can't be told from others that fell.
	minAnchors = 3
	// No anchor counts for more than this many samples, so that no single row is the gauge.
	maxAnchorWeight = 300
	// An anchor that is this many standard errors from the crowd has no say.
	outlier = 3
)

func newGauge(rows []*series) *gauge {
	anchors := slices.DeleteFunc(slices.Clone(rows), func(s *series) bool { return s.samples < minAnchorSamples || s.isOneSided() })
	if len(anchors) < minAnchors {
		return &gauge{}
	}
	slices.SortStableFunc(anchors, func(a, b *series) int { return cmp.Compare(b.samples, a.samples) })
	g := &gauge{anchors: anchors[:min(len(anchors), maxAnchors)], runs: len(anchors[0].logs)}

	// The median is rough, but the rows that did change can't drag it.
	rough, column := make([]float64, g.runs), make([]float64, len(g.anchors))
	for run := range rough {
		for i, s := range g.anchors {
			column[i] = s.logs[run]
		}
		rough[run] = median(column)
	}
	noise := learnNoise(g.anchors, func(*series) *slowness { return &slowness{logs: rough} })
	for _, s := range g.anchors {
		e := noise.estimate(s, &slowness{logs: rough})
		distance := min(math.Abs(e.change/e.stdErr)/outlier, 1)
		g.weights = append(g.weights, min(s.samples, maxAnchorWeight)*(1-distance*distance)*(1-distance*distance))
	}
	return g
}

// A slowness is how slow the machine was in each run.
type slowness struct {
	logs     []float64
	variance float64 // of each, from counting samples alone
}

// without returns the slowness as all but a row, or a pool's rows, tell it. It is nil if they can't.
func (g *gauge) without(row *series) *slowness {
	x := &slowness{logs: make([]float64, g.runs)}
	var total float64
	for i, s := range g.anchors {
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
