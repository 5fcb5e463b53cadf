package saved

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

func mustRead(t testing.TB, text string) *Input {
	t.Helper()
	in, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v\n%.1500s", err, text)
	}
	return in
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// rowsOf returns what a report of p has, by event number and keys.
func rowsOf(t *testing.T, p *profile.Profile, keys []report.Field) map[string]report.Weight {
	t.Helper()
	r, err := report.Build(p, report.Options{Sort: keys, Grouping: report.GroupNone, Unresolved: report.UnresolvedByFile})
	if err != nil {
		t.Fatal(err)
	}
	rows := make(map[string]report.Weight)
	for event, table := range r.Tables {
		for _, row := range table.Rows {
			key := fmt.Sprintf("%d|%s|%s", event, row.Comm, row.DSO)
			if row.Symbol != nil {
				key += "|" + row.Symbol.Name
			}
			rows[key] = row.Weights[0]
		}
	}
	return rows
}

// TestPerfLayouts has perf print one recording in many ways. Each must read as
// its tab-separated form with exact counts does.
func TestPerfLayouts(t *testing.T) {
	testenv.NeedPerfEvents(t)
	perf := testenv.Tool(t, "perf")
	events := map[string]string{
		"c": "-e cpu-clock:u --sample-cpu", "callchains": "-e cpu-clock:u -g",
		"group": "-e {cpu-clock:u,task-clock:u}", "two-events": "-e cpu-clock:u,task-clock:u",
	}
	const exact = "-n --show-total-period"
	for data, layouts := range map[string][]string{
		"c": {"", "-n", exact, "--header", "-v", "-q", "-q " + exact, "-t ,", "-q -t ;", "-n -t ;", "-w 10,20,30,40", "--sort sym,dso",
			"--sort pid,comm,cpu,dso", "-F sym,period,overhead", "-F sample,dso", "--hierarchy", "--hierarchy -n --sort dso,comm", "--stdio-color always"},
		"callchains": {"", "-q", "-n -g folded", "-g flat", "--no-children -g fractal,callee", "-g folded,count --sort dso"},
		"group":      {exact, "--no-group", ""},
		"two-events": {"", "-q"},
	} {
		t.Run(data, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testenv.Run(t, dir, perf, slices.Concat([]string{"record", "-o", "perf.data", "-N", "-F", "997"}, strings.Fields(events[data]), []string{testenv.Fixture("bin/workers")})...)
			run := func(args ...string) string {
				return testenv.Run(t, dir, perf, append([]string{"report", "--stdio", "-i", "perf.data"}, args...)...)
			}
			want := mustRead(t, run("-n", "--show-total-period", "--no-group", "--no-children", "-g", "none", "-t", "\t"))
			for _, layout := range layouts {
				text := run(strings.Fields(layout)...)
				t.Run(layout, func(t *testing.T) {
					got := mustRead(t, text)
					uncounted := strings.Contains(layout, "-q") && !strings.Contains(layout, exact) || data == "group" && layout == ""
					if (got.Uncounted != nil) != uncounted || got.Partial != nil {
						t.Errorf("Uncounted is %v, and Partial %v", got.Uncounted, got.Partial)
					}
					compareShares(t, got, want)
				})
			}
		})
	}
}

func compareShares(t *testing.T, got, want *Input) {
	t.Helper()
	keys := slices.DeleteFunc(slices.Clone(got.Keys), func(f report.Field) bool { return !slices.Contains(want.Keys, f) })
	if !slices.Contains(keys, report.DSO) {
		keys = []report.Field{report.Overhead}
	}
	if len(got.Totals) != len(want.Totals) {
		t.Fatalf("totals are %v, want %v", got.Totals, want.Totals)
	}
	rows, slack := rowsOf(t, got.Profile, keys), 0.005*float64(len(got.Profile.Samples))
	for key, w := range rowsOf(t, want.Profile, keys) {
		g, event := rows[key], key[0]-'0'
		if math.Abs(g.Percent(got.Totals[event])-w.Percent(want.Totals[event])) > slack || g.Samples > w.Samples ||
			got.Uncounted == nil && g.Samples < w.Samples/2 {
			t.Errorf("%s is %v of %v, want %v of %v", key, g, got.Totals[event], w, want.Totals[event])
		}
	}
}

const plainText = `# dso: app
#
# Samples: 12K of event 'cycles:u'
# Event count (approx.): 9000000000
#
# Overhead  Command      Symbol
# ........  ...........  ..........................
#
    75.00%  Web Content  [.] std::map<int, int>::at
    24.50%  a  b         [.] _ZN3geo4walkIdEET_i
     0.50%  app          [.] 0x0000000000001234
`

func TestText(t *testing.T) {
	in := mustRead(t, plainText)
	want := map[string]report.Weight{
		"0|Web Content|app|std::map<int, int>::at": {Samples: 9000, Period: 6750e6},
		"0|a  b|app|geo::walk<double>":             {Samples: 2940, Period: 2205e6},
		"0|app|app|[app]":                          {Samples: 60, Period: 45e6},
	}
	if got := rowsOf(t, in.Profile, in.Keys); fmt.Sprint(got) != fmt.Sprint(want) || in.Uncounted != nil {
		t.Errorf("got %v (%v), want %v", got, in.Uncounted, want)
	}
}

func TestStable(t *testing.T) {
	in := mustRead(t, stableText)
	if w := rowsOf(t, in.Inclusive, in.Keys)["0||app|main"]; w.Percent(in.Totals[0]) != 100 || in.Uncounted == nil {
		t.Errorf("main has %v of %v, and Uncounted is %v", w, in.Totals, in.Uncounted)
	}
}

const stableText = `# perfrep stable report, format 1

# Event: cpu-clock
# Children  Self  Shared Object  Symbol
100%    5%  app  [.] main
 95%   95%  app  [.] work
   -    0%  (smaller rows)
`

// TestCutShort cuts perf's reports at each line, and in the middle of each.
func TestCutShort(t *testing.T) {
	for _, name := range []string{"c.report", "rust-v0.report"} {
		text := readFile(t, filepath.Join(testenv.Fixture(""), name))
		for end := range strings.LastIndex(text, "%") {
			if in, err := Read(strings.NewReader(text[:end])); err == nil && in.Uncounted == nil && in.Partial == nil {
				t.Fatalf("%s passes for whole when it ends at %q", name, text[max(0, end-80):end])
			}
		}
	}
}
