package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// sample is a program's stacks. Its function parse calls scan, and three functions call alloc.
var sample = counts{
	"main;parse": 1500, "main;parse;scan": 1000, "main;parse;alloc": 100,
	"main;plan": 2000, "main;plan;alloc": 300, "main;plan;alloc;lock": 100,
	"main;emit": 1500, "main;emit;hash": 800, "main;emit;alloc": 200,
	"main;read": 1500, "main;check": 1000, "main;check;hash": 400,
}

// compareCommit judges five quiet runs a side of sample, and of sample with some stacks changed.
func compareCommit(changes counts, opts Options) Result {
	head := maps.Clone(sample)
	maps.Copy(head, changes)
	g, self := &CallGraph{}, [2]counts{{}, {}}
	for side, stacks := range []counts{sample, head} {
		for _, stack := range slices.Sorted(maps.Keys(stacks)) {
			names, s := strings.Split(stack, ";"), Stack{}
			if stacks[stack] == 0 {
				continue
			}
			for _, name := range names {
				if !slices.Contains(g.Keys, name) {
					g.Keys = append(g.Keys, name)
				}
				s.Frames = append(s.Frames, int32(slices.Index(g.Keys, name)))
			}
			s.Row, *[]*float64{&s.Before, &s.After}[side] = len(names)-1, 250_000*stacks[stack]
			self[side][names[s.Row]] += stacks[stack]
			g.Stacks = append(g.Stacks, s)
		}
	}
	opts.Thresholds, opts.Calls = Defaults, func() *CallGraph { return g }
	return Compare(steady(1, 5, self[0]), steady(2, 5, self[1]), opts)
}

func keysWith(r Result, outcome Outcome) string {
	var keys []string
	for _, row := range r.Rows {
		if row.Outcome == outcome {
			keys = append(keys, row.Key)
		}
	}
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

func TestMovedCostIsNoRegression(t *testing.T) {
	for name, c := range map[string]struct {
		changes          counts
		moves, regressed string
	}{
		"split":                      {counts{"main;plan": 500, "main;plan;walk": 1500}, "[plan] [walk]", ""},
		"split, its caller skipped":  {counts{"main;plan": 500, "main;walk": 1500}, "[plan] [walk]", ""},
		"split into small pieces":    {counts{"main;plan": 1550, "main;plan;a": 200, "main;plan;b": 250}, "[plan] [b a]", ""},
		"inlined":                    {counts{"main;parse": 2500, "main;parse;scan": 0}, "[scan] [parse]", ""},
		"inlined into two callers":   {counts{"main;emit": 2300, "main;emit;hash": 0, "main;check": 1400, "main;check;hash": 0}, "[hash] [emit check]", ""},
		"inlined into one of two":    {counts{"main;emit": 2300, "main;emit;hash": 0}, "[hash] [emit]", ""},
		"renamed with its callee":    {counts{"main;parse": 0, "main;parse;scan": 0, "main;parse;alloc": 0, "main;p": 1500, "main;p;s": 1000, "main;p;alloc": 100}, "[parse] [p], [scan] [s]", ""},
		"new":                        {counts{"main;plan;sum": 300}, "", "sum"},
		"split, and slower":          {counts{"main;plan": 500, "main;plan;walk": 1900}, "[plan] [walk]", "walk"},
		"renamed, another slower":    {counts{"main;read": 0, "main;load": 1500, "main;check": 1250}, "[read] [load]", "check"},
		"renamed, its caller slower": {counts{"main;parse;scan": 0, "main;parse;lex": 1000, "main;parse": 1900}, "[scan] [lex]", "parse"},
		"inlined, and slower":        {counts{"main;parse": 2900, "main;parse;scan": 0}, "[scan] [parse]", "parse"},
		"one up, its sibling down":   {counts{"main;read": 2000, "main;check": 500}, "", "read"},
	} {
		r := compareCommit(c.changes, Options{})
		var moves []string
		for _, m := range r.Moves {
			moves = append(moves, fmt.Sprint(m.From, m.To))
		}
		if got := strings.Join(moves, ", "); got != c.moves || keysWith(r, Regressed) != c.regressed {
			t.Errorf("%s: moves %q and regressed %q, want %q and %q", name, got, keysWith(r, Regressed), c.moves, c.regressed)
		}
		if c.regressed == "" && r.Has(Improved) {
			t.Errorf("%s: %s improved", name, keysWith(r, Improved))
		}
	}
}

func TestCauseIsTheCallThatGrew(t *testing.T) {
	for name, c := range map[string]struct {
		changes       counts
		culprit, path string
	}{
		"a caller of a shared function": {counts{"main;parse;alloc": 600}, "parse", "parse alloc"},
		"a new call, two levels deep":   {counts{"main;read;alloc": 200, "main;read;alloc;lock": 400}, "read", "read alloc lock"},
		"a shared function itself":      {counts{"main;emit;hash": 1200, "main;check;hash": 600}, "hash", "hash"},
		"a leaf with one caller":        {counts{"main;parse;scan": 1400}, "scan", "parse scan"},
		"a function that has callees":   {counts{"main;emit": 2000}, "emit", "emit"},
		"a new function":                {counts{"main;plan;sum": 300}, "sum", "plan sum"},
		"a recursion":                   {counts{"main;read;hash;hash;hash": 600}, "read", "read hash"},
		"beside a renamed caller": {
			counts{"main;parse;alloc": 500, "main;plan": 0, "main;plan;alloc": 0, "main;plan;alloc;lock": 0, "main;p": 2000, "main;p;alloc": 300, "main;p;alloc;lock": 100},
			"parse", "parse alloc",
		},
	} {
		cause := compareCommit(c.changes, Options{}).Cause
		if cause == nil {
			t.Errorf("%s: no cause", name)
			continue
		}
		var path []string
		for _, step := range cause.Path {
			path = append(path, step.Key)
		}
		if got := strings.Join(path, " "); cause.Culprit().Key != c.culprit || got != c.path {
			t.Errorf("%s: got %s and %q, want %s and %q", name, cause.Culprit().Key, got, c.culprit, c.path)
		}
	}
}

func TestUniformSlowdownHasNoCause(t *testing.T) {
	slower := counts{}
	for stack, count := range sample {
		slower[stack] = 1.2 * count
	}
	if r := compareCommit(slower, Options{}); r.Total.Outcome != Regressed || r.Cause != nil {
		t.Errorf("got %+v and %+v", r.Total, r.Cause)
	}
}
