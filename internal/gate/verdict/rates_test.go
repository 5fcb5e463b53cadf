package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A program is a supply of runs in three versions; in slower, one row is about 15% up.
type program struct {
	base, same, slower []Run
	slowRow            string
}

func runOf(counts map[string]float64) Run {
	run := Run{Rows: map[string]Weight{}}
	for key, count := range counts {
		if count > 0 {
			run.Rows[key] = Weight{count * 250_000, count}
			run.Total = add(run.Total, run.Rows[key])
		}
	}
	return run
}

// scaled returns the runs with some rows multiplied.
func scaled(runs []Run, factor float64, keys ...string) (changed []Run) {
	for _, run := range runs {
		counts := map[string]float64{}
		for key, w := range run.Rows {
			if counts[key] = w.Samples; slices.Contains(keys, key) {
				counts[key] = math.Round(w.Samples * factor)
			}
		}
		changed = append(changed, runOf(counts))
	}
	return changed
}

func hottest(run Run, part string) string {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(run.Rows)), func(key string) bool { return !strings.Contains(key, part) })
	return slices.MaxFunc(keys, func(a, b string) int { return cmp.Compare(run.Rows[a].Cost, run.Rows[b].Cost) })
}

// rate returns the percentage of seeded draws of n runs a side for which happened is true.
func rate(base, head []Run, n int, happened func(Result) bool) float64 {
	const trials = 500
	random := rand.New(rand.NewPCG(uint64(n), 7))
	draw := func(runs []Run) (some []Run) {
		for _, i := range random.Perm(len(runs))[:n] {
			some = append(some, runs[i])
		}
		return some
	}
	count := 0
	for range trials {
		if happened(Compare(draw(base), draw(head), Options{Thresholds: Defaults})) {
			count++
		}
	}
	return 100 * float64(count) / trials
}

func anyRegression(r Result) bool {
	return r.Total.Outcome == Regressed || len(r.Rows) > 0 && r.Rows[0].Outcome == Regressed
}

func flags(key string) func(Result) bool {
	return func(r Result) bool {
		return slices.ContainsFunc(r.Rows, func(c Change) bool { return c.Key == key && c.Outcome == Regressed })
	}
}

// checkRates holds a program to the goals; detectInFive is the one for five runs a side.
func checkRates(t *testing.T, p program, detectInFive float64) {
	t.Helper()
	top := hottest(p.base[0], "")
	for _, goal := range []struct {
		runs               int
		falseAlarms, found float64
	}{{1, 2, 90}, {3, 3, 0}, {5, 3, detectInFive}, {10, 2, 95}} {
		alarms, found := rate(p.base, p.same, goal.runs, anyRegression), rate(p.base, p.slower, goal.runs, flags(p.slowRow))
		doubled := rate(p.base, scaled(p.same, 2, top), goal.runs, flags(top))
		blamed := rate(p.base, scaled(p.same, 0.5, top), goal.runs, anyRegression)
		summary := fmt.Sprintf("%2d runs: false alarms %.1f%%, found %.1f%%, found if doubled %.1f%%, others blamed if halved %.1f%%",
			goal.runs, alarms, found, doubled, blamed)
		if alarms > goal.falseAlarms || goal.runs > 1 && found < goal.found || doubled < 90 || blamed > 10 {
			t.Error(summary)
		} else {
			t.Log(summary)
		}
	}
}

func readFolded(t *testing.T, dir string) (runs []Run) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.folded"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		counts := map[string]float64{}
		for line := range strings.Lines(string(text)) {
			space := strings.LastIndexByte(line, ' ')
			count, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			if err != nil {
				t.Fatal(err)
			}
			counts[line[:space]] += count
		}
		runs = append(runs, runOf(counts))
	}
	return runs
}

func TestRatesOnMeasuredRuns(t *testing.T) {
	root := os.Getenv("PERFREP_NOISE")
	if root == "" {
		t.Skip("PERFREP_NOISE names no folder of measured runs")
	}
	for name, c := range map[string]struct {
		slowRow      string
		detectInFive float64
	}{"rust": {"<index::Nest as index::Stage>::run", 95}, "cpp": {"std::__detail::_Executor", 55}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			read := func(version string) []Run { return readFolded(t, filepath.Join(root, name, version)) }
			p := program{base: read("base"), same: read("same"), slower: read("slower")}
			p.slowRow = hottest(p.base[0], c.slowRow)
			checkRates(t, p, c.detectInFive)
		})
	}
}

// simulate returns runs on a machine with a fast and a slow state, which each
// row feels in its own way. Rows are named 0, 1, ... from the hottest.
func simulate(random *rand.Rand, slopes []float64, samples float64, count int) (runs []Run) {
	for range count {
		runs = append(runs, simulateRun(random, slopes, samples, randomSlowness(random)))
	}
	return runs
}

func randomSlowness(random *rand.Rand) float64 {
	return 0.3*float64(random.IntN(2)) + 0.06*random.NormFloat64()
}

func simulateRun(random *rand.Rand, slopes []float64, samples, slowness float64) Run {
	counts := map[string]float64{}
	for i, slope := range slopes {
		expected := samples / 4 / float64(i+1) * math.Exp(slope*slowness+0.015*random.NormFloat64())
		counts[strconv.Itoa(i)] = math.Round(expected + math.Sqrt(2*expected)*random.NormFloat64())
	}
	return runOf(counts)
}

func TestRatesOnSimulatedRuns(t *testing.T) {
	for name, c := range map[string]struct {
		rows    int
		samples float64
	}{"usual": {30, 10_000}, "long": {30, 1_000_000}, "few rows": {5, 10_000}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(5, uint64(c.rows)))
			slopes := make([]float64, c.rows)
			for i := range slopes {
				slopes[i] = 0.2 + 1.6*random.Float64()
			}
			more := func() []Run { return simulate(random, slopes, c.samples, 500) }
			checkRates(t, program{more(), more(), scaled(more(), 1.15, "0"), "0"}, 55)
		})
	}
}
