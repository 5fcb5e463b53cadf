package verdict

import (
	"maps"
	"math"
	"slices"
)

// A series is one row through all runs, the base's first.
type series struct {
	design
	key     string
	weights []Weight
	parts   []*series // what it is the sum of, if it is a pool

	before, after float64 // the mean cost on each side
	samples       float64 // in a mean run
	// logs are the logarithms of the costs, less their mean. Each cost has
	// smoothing added, a sample's worth, so that a run without the row has one too.
	logs      []float64
	smoothing float64
}

func newSeries(key string, weights []Weight, d design) *series {
	s := &series{design: d, key: key, weights: weights, logs: make([]float64, len(weights))}
	base, head := add(weights[:d.bases]...), add(weights[d.bases:]...)
	s.before, s.after = base.Cost/float64(d.bases), head.Cost/float64(d.heads)
	sum := add(base, head)
	if sum.Samples <= 0 || sum.Cost <= 0 {
		return s
	}
	s.samples, s.smoothing = sum.Samples/float64(len(weights)), sum.Cost/sum.Samples
	for i, w := range weights {
		s.logs[i] = math.Log(w.Cost + s.smoothing)
	}
	centre := mean(s.logs)
	for i := range s.logs {
		s.logs[i] -= centre
	}
	return s
}

func (s *series) isNewOrVanished() bool { return isNewOrVanished(s.before, s.after) }

// isNewOrVanished reports whether a cost is new or has vanished. A little may be
// left on the other side, as of a function that is inlined in all but a cold caller.
func isNewOrVanished(before, after float64) bool {
	const remnant = 0.1
	return min(before, after) <= remnant*max(before, after)
}

// pool returns the sum of some series.
func pool(parts []*series) *series {
	weights := make([]Weight, len(parts[0].weights))
	for _, part := range parts {
		for i, w := range part.weights {
			weights[i] = add(weights[i], w)
		}
	}
	s := newSeries("", weights, parts[0].design)
	s.parts = parts
	return s
}

// collect returns a series for each key of the rows that pick takes from a run, sorted by key.
func collect(runs []Run, d design, pick func(Run) map[string]Weight) []*series {
	weights := map[string][]Weight{}
	for i, run := range runs {
		for key, w := range pick(run) {
			if weights[key] == nil {
				weights[key] = make([]Weight, len(runs))
			}
			weights[key][i] = w
		}
	}
	all := make([]*series, 0, len(weights))
	for _, key := range slices.Sorted(maps.Keys(weights)) {
		all = append(all, newSeries(key, weights[key], d))
	}
	return all
}

func add(weights ...Weight) (sum Weight) {
	for _, w := range weights {
		sum.Cost += w.Cost
		sum.Samples += w.Samples
	}
	return sum
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
