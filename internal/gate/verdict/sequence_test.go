package verdict

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func TestLooksSpendTheChanceOnce(t *testing.T) {
	for _, pairs := range []int{1, 3, 10, 100_000} {
		var s Sequence
		var spent float64
		for n := 1; n < pairs; n++ {
			spent += s.Look(n)
		}
		if spent += s.LastLook(); math.Abs(spent-1) > 1e-9 {
			t.Errorf("%d pairs: spent %v", pairs, spent)
		}
	}
}

// runUntilSettled adds pairs as perfrep diff --run does, and returns the verdict and the number of pairs.
func runUntilSettled(nextPair func() (base, head Run), most int) (regressed bool, pairs int) {
	var sequence Sequence
	var bases, heads []Run
	var walls [2][]float64
	for pairs = 1; ; pairs++ {
		base, head := nextPair()
		bases, heads = append(bases, base), append(heads, head)
		walls[0], walls[1] = append(walls[0], base.Total.Cost), append(walls[1], head.Total.Cost)
		part := sequence.LastLook()
		if pairs < most {
			part = sequence.Look(pairs)
		}
		if part == 0 {
			continue
		}
		opts := Options{Thresholds: Defaults, Paired: true}
		opts.Alpha = part * SequentialAlpha
		r, wall := Compare(bases, heads, opts), CompareExact(walls[0], walls[1], opts)
		if regressed = r.Has(Regressed) || wall.Outcome == Regressed; regressed || pairs == most || r.RuledOut() && wall.RuledOut {
			return regressed, pairs
		}
	}
}

func TestRatesOfRepeatedLooks(t *testing.T) {
	const trials, mostPairs = 1000, 40
	for _, c := range []struct {
		machine     string
		total, row  float64 // the head's factors
		least, most float64 // percent of trials that may fail
	}{
		{"together", 1, 1, 0, 1}, {"in turns", 1, 1, 0, 1},
		{"together", 1.019, 1, 0, 3}, {"together", 1.05, 1, 90, 100},
		{"in turns", 1.2, 1, 80, 100}, {"in turns", 1, 1.15, 95, 100},
	} {
		t.Run(fmt.Sprintf("%s, total %g, row %g", c.machine, c.total, c.row), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, 4))
			slopes := make([]float64, 12)
			for i := range slopes {
				slopes[i] = 0.2 + 1.6*random.Float64()
			}
			nextPair := func() (base, head Run) {
				slowness := randomSlowness(random)
				base = simulateRun(random, slopes, 10_000, slowness)
				if c.machine == "in turns" {
					slowness = randomSlowness(random)
				}
				return base, scaled([]Run{simulateRun(random, slopes, 10_000*c.total, slowness)}, c.row, "0")[0]
			}
			failed, allPairs := 0, 0
			for range trials {
				regressed, pairs := runUntilSettled(nextPair, mostPairs)
				if allPairs += pairs; regressed {
					failed++
				}
			}
			rate := 100 * float64(failed) / trials
			summary := fmt.Sprintf("failed %.1f%%, after %.1f pairs", rate, float64(allPairs)/trials)
			if rate < c.least || rate > c.most {
				t.Error(summary)
			} else {
				t.Log(summary)
			}
		})
	}
}
