package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/dev/property"
	"github.com/perfrep/perfrep/profile"
)

// drawProfile returns a profile whose periods are small, or else nearly fill 64 bits.
func drawProfile(t *rapid.T) (p *profile.Profile, total Weight) {
	frame := rapid.SampledFrom([]string{"app:main", "app:sort", "app:", "libc:sort", "libc:qsort", "libc:", ":", "app:sort app:swap+"})
	samples := make([]string, rapid.IntRange(1, 40).Draw(t, "samples"))
	most := rapid.SampledFrom([]uint64{1000, (math.MaxUint64 - 1) / uint64(len(samples))}).Draw(t, "most")
	for i := range samples {
		samples[i] = fmt.Sprint(most-rapid.Uint64Range(0, most-1).Draw(t, "below"), " ", rapid.SampledFrom([]string{"a", "b"}).Draw(t, "comm"),
			" ", strings.Join(rapid.SliceOfN(frame, 1, 6).Draw(t, "stack"), " "))
	}
	p = stackProfile(samples...)
	for i := range p.Samples {
		s := &p.Samples[i]
		s.Count, s.CPU, s.Thread.TID = rapid.Uint64Range(1, 9).Draw(t, "count"), rapid.Int32Range(0, 2).Draw(t, "cpu"), rapid.Int32Range(0, 3).Draw(t, "tid")
		s.Thread.PID = s.Thread.TID / 2
		if line := rapid.IntRange(0, 3).Draw(t, "line"); line > 0 {
			p.Frames[s.Frame].Source, p.Frames[s.Frame].Line = fmt.Sprint(line/2, ".c"), line
		}
		total.Samples, total.Period = total.Samples+s.Count, total.Period+s.Period
	}
	return p, total
}

func drawOptions(t *rapid.T) Options {
	keys := rapid.Permutation([]Field{Comm, Thread, Process, DSO, Symbol, CPU, SourceLine, SourceFile}).Draw(t, "keys")
	keys = keys[:rapid.IntRange(1, len(keys)).Draw(t, "key count")]
	opts := Options{Columns: by(keys...), Inline: rapid.Bool().Draw(t, "inline"), Stable: rapid.Bool().Draw(t, "stable")}
	if rapid.Bool().Draw(t, "children") {
		opts.Columns = slices.Insert(opts.Columns, 0, Children)
	}
	if opts.Sort = opts.Columns; rapid.Bool().Draw(t, "hierarchy") {
		opts.Levels = slices.Collect(slices.Chunk(keys, 2))
	}
	if rapid.Bool().Draw(t, "graphs") {
		opts.Graph = Graph{Style: FractalGraph, MinPercent: rapid.SampledFrom([]float64{0, 5, 100}).Draw(t, "threshold")}
	}
	return opts
}

func TestRowsSumToTheTotalUnderAnyKeys(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		p, total := drawProfile(t)
		r, err := Build(p, drawOptions(t))
		if err != nil {
			t.Fatal(err)
		}
		table, sums := r.Tables[0], make([]Weight, max(len(r.Levels), 1))
		for _, row := range table.Rows {
			w := row.Weights[0]
			sums[row.Depth].add(Weight{Samples: w.Samples, Period: w.Period})
			if w.Period > total.Period || w.Children > total.Period || slices.Contains(r.Columns, Children) && w.Children < w.Period {
				t.Fatalf("a row has %+v of %+v", w, total)
			}
		}
		for depth, sum := range sums {
			if sum != total || table.Totals[0] != total {
				t.Fatalf("the rows at depth %d sum to %+v and the table says %+v, want %+v", depth, sum, table.Totals[0], total)
			}
		}
	})
}

func TestProfileWhoseSumsWouldWrapIsRefused(t *testing.T) {
	p := stackProfile("10000000000000000000 a app:main", "10000000000000000000 a app:sort")
	if _, err := Build(p, Options{}); err == nil {
		t.Error("Build took it")
	}
	if _, err := BuildStacks(p, Options{}); err == nil {
		t.Error("BuildStacks took it")
	}
}
