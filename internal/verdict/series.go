package verdict

import (
	"math"
	"slices"
)

// A series is one row through all runs, the base's first.
type series struct {
	key     string
	weights []Weight
	split   int // the number of base runs

	// logs are the logarithms of the costs, less their mean. Each cost has a
	// sample's worth added, so that a run without the row has one too.
	logs    []float64
	samples float64 // in a mean run
}

func newSeries(key string, weights []Weight, split int) *series {
	s := &series{key: key, weights: weights, split: split, logs: make([]float64, len(weights))}
	sum := add(weights...)
	if sum.Samples <= 0 || sum.Cost <= 0 {
		return s
	}
	s.samples = sum.Samples / float64(len(weights))
	for i, w := range weights {
		s.logs[i] = math.Log(w.Cost + sum.Cost/sum.Samples)
	}
	centre := mean(s.logs)
	for i := range s.logs {
		s.logs[i] -= centre
	}
	return s
}

// costs returns the mean cost on each side.
func (s *series) costs() (before, after float64) {
	base, head := s.weights[:s.split], s.weights[s.split:]
	return add(base...).Cost / float64(len(base)), add(head...).Cost / float64(len(head))
}

func (s *series) isNewOrVanished() bool {
	before, after := s.costs()
	return before == 0 || after == 0
}

// pool returns the sum of some series.
func pool(parts []*series) *series {
	weights := make([]Weight, len(parts[0].weights))
	for _, part := range parts {
		for i, w := range part.weights {
			weights[i] = add(weights[i], w)
		}
	}
	return newSeries("", weights, parts[0].split)
}

// collect returns a series for each key of the rows that pick takes from a run, sorted by key.
func collect(runs []Run, split int, pick func(Run) map[string]Weight) []*series {
	weights := map[string][]Weight{}
	var keys []string
	for i, run := range runs {
		for key, w := range pick(run) {
			if weights[key] == nil {
				weights[key], keys = make([]Weight, len(runs)), append(keys, key)
			}
			weights[key][i] = w
		}
	}
	slices.Sort(keys)
	all := make([]*series, len(keys))
	for i, key := range keys {
		all[i] = newSeries(key, weights[key], split)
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

// shift returns how far the mean of the values after split is above that of those before.
func shift(values []float64, split int) float64 { return mean(values[split:]) - mean(values[:split]) }

// scatter returns the sum of the products of a's and b's distances from their own side's mean.
func scatter(a, b []float64, split int) (sum float64) {
	for _, side := range [][2]int{{0, split}, {split, len(a)}} {
		a, b := a[side[0]:side[1]], b[side[0]:side[1]]
		centreA, centreB := mean(a), mean(b)
		for i := range a {
			sum += (a[i] - centreA) * (b[i] - centreB)
		}
	}
	return sum
}
