package verdict

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// steady returns runs of a quiet machine: only the counts themselves vary.
func steady(seed uint64, n int, expected map[string]float64) (runs []Run) {
	random := rand.New(rand.NewPCG(seed, 1))
	for range n {
		counts := map[string]float64{}
		for _, key := range slices.Sorted(maps.Keys(expected)) {
			counts[key] = math.Round(expected[key] + math.Sqrt(expected[key])*random.NormFloat64())
		}
		runs = append(runs, runOf(counts))
	}
	return runs
}

type counts = map[string]float64

func TestOutcomes(t *testing.T) {
	five := counts{"a": 4000, "b": 2000, "c": 1000, "d": 1000, "e": 500}
	with := func(changes counts) counts {
		changed := maps.Clone(five)
		maps.Copy(changed, changes)
		return changed
	}
	for name, c := range map[string]struct {
		runs       int
		base, head counts
		want       map[string]Outcome // the total has the key ""
	}{
		"nothing":                 {5, five, five, nil},
		"one row up":              {5, five, with(counts{"e": 700}), map[string]Outcome{"e": Regressed}},
		"too small to matter":     {10, with(counts{"f": 40}), with(counts{"f": 70}), nil},
		"the hottest gone":        {1, five, with(counts{"a": 0}), map[string]Outcome{"a": Improved, "": Improved}},
		"a new function":          {1, five, with(counts{"f": 300}), map[string]Outcome{"f": Regressed}},
		"a renamed function":      {5, five, with(counts{"c": 0, "f": 1000}), map[string]Outcome{"c": Moved, "f": Moved}},
		"renamed and slower":      {5, five, with(counts{"e": 0, "f": 800}), map[string]Outcome{"e": Moved, "f": Regressed}},
		"all slower":              {5, five, counts{"a": 4400, "b": 2200, "c": 1100, "d": 1100, "e": 550}, map[string]Outcome{"": Regressed}},
		"all but one faster":      {5, five, counts{"a": 2000, "b": 1000, "c": 500, "d": 500, "e": 500}, map[string]Outcome{"": Improved}},
		"one of two faster":       {5, counts{"a": 900, "b": 900}, counts{"a": 900, "b": 450}, map[string]Outcome{"b": Improved, "": Improved}},
		"the only row doubles":    {1, counts{"a": 3000}, counts{"a": 6000}, map[string]Outcome{"a": Regressed, "": Regressed}},
		"a handful of samples":    {1, counts{"a": 3, "b": 2}, counts{"a": 7, "b": 1}, nil},
		"a side without anything": {2, five, nil, map[string]Outcome{"a": Improved, "b": Improved, "c": Improved, "d": Improved, "e": Improved, "": Improved}},
	} {
		result, got := Compare(steady(1, c.runs, c.base), steady(2, c.runs, c.head), Options{Thresholds: Defaults}), map[string]Outcome{}
		for _, change := range append(result.Rows, result.Total) {
			if change.Outcome > Unchanged {
				got[change.Key] = change.Outcome
			}
			if math.IsNaN(change.Change + change.Low + change.High + change.Detectable + change.ShareAfter) {
				t.Errorf("%s: %+v", name, change)
			}
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestOneStraySampleDoesNotHideANewCost(t *testing.T) {
	same := counts{"a": 4000, "b": 2000, "c": 1000}
	base := steady(1, 5, same)
	base[0].Rows["f"] = Weight{250_000, 1}
	same["f"] = 250
	if r := Compare(base, steady(2, 5, same), Options{Thresholds: Defaults}); !flags("f")(r) || math.Abs(r.Rows[0].Added/r.Rows[0].After-1) > 0.15 {
		t.Errorf("got %+v", r.Rows)
	}
}

func TestPairsSeeThroughADriftingMachine(t *testing.T) {
	five := counts{"a": 4000, "b": 2000, "c": 1000, "d": 1000, "e": 500}
	for _, c := range []struct {
		factor float64
		paired bool
		want   Outcome
	}{{1.05, true, Regressed}, {1.05, false, Unchanged}, {1.015, true, Unchanged}, {0.95, true, Improved}} {
		base, head := steady(1, 30, five), steady(2, 30, five)
		for i := range base {
			slowness := 1 + float64(i%5)/4
			base[i], head[i] = scaled(base[i:i+1], slowness, "a", "b", "c", "d", "e")[0], scaled(head[i:i+1], slowness*c.factor, "a", "b", "c", "d", "e")[0]
		}
		if r := Compare(base, head, Options{Thresholds: Defaults, Paired: c.paired}); r.Total.Outcome != c.want || r.Count(Regressed) > 0 {
			t.Errorf("%+v: got %+v", c, r.Total)
		}
	}
}

// With the differences 0.10, 0.12, 0.08, 0.14 and 0.06, a paired t-test has a standard error of 0.01414.
func TestPairedEstimateIsTheTextbookOne(t *testing.T) {
	logs := []float64{1, 5, 2, 9, 3, 1.10, 5.12, 2.08, 9.14, 3.06}
	e := unadjustedEstimate(&series{design: newDesign(5, 5, true), logs: logs, samples: math.Inf(1)})
	if math.Abs(e.change-0.1) > 1e-9 || math.Abs(e.stdErr-0.01414) > 1e-5 || e.df != 4 {
		t.Errorf("got %+v", e)
	}
}

func TestIntervalAndDetectableMeanWhatTheySay(t *testing.T) {
	five := counts{"a": 4000, "b": 2000, "c": 1000, "d": 1000, "e": 1000}
	row := func(r Result) Change {
		return r.Rows[slices.IndexFunc(r.Rows, func(c Change) bool { return c.Key == "c" })]
	}
	base, head := steady(1, 200, five), steady(2, 200, five)
	increase := row(Compare(base[:3], head[:3], Options{Thresholds: Defaults})).Detectable
	head = scaled(head, 1+increase, "c")
	covered := rate(base, head, 3, func(r Result) bool { return row(r).Low <= increase && increase <= row(r).High })
	if found := rate(base, head, 3, flags("c")); covered < 98 || found < 70 || found > 97 {
		t.Errorf("an increase of %.3f was within its interval in %.1f%% of draws, and found in %.1f%%", increase, covered, found)
	}
}

// The values are those of any table of Student's t.
func TestMargin(t *testing.T) {
	for df, want := range map[float64]float64{2: 6.965, 10: 2.764, 30: 2.457, math.Inf(1): 2.326} {
		if got := (quantiles{}).margin(estimate{stdErr: 1, df: df}, 0.01); math.Abs(got-want) > 0.001 {
			t.Errorf("%v degrees of freedom: got %v, want %v", df, got, want)
		}
	}
}
