package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/perfrep/perfrep/internal/dev/property"
)

func TestLayout(t *testing.T) {
	for name, c := range map[string]struct {
		opts   Options
		layout TextOptions
		want   string
	}{
		"a pinned DSO": {Options{Filter: Filter{DSOs: []string{"libc.so"}}}, TextOptions{}, `
# dso: libc.so
#
# Total Lost Samples: 0
#
# Samples: 8  of event 'cycles'
# Event count (approx.): 100
#
# Overhead  Command  Symbol
# ........  .......  ..........
#
    30.00%  app      [.] memcpy
    10.00%  worker   [.] memcpy
`},
		"an unresolved row widens the DSOs even from below the limit": {Options{MinPercent: 40}, TextOptions{Quiet: true}, `
    40.00%  app      app               [.] vec::push
`},
		"a separator keeps the padding": {Options{Columns: by(Samples, CPU, Symbol), MinPercent: 40}, TextOptions{Quiet: true, Separator: ":"}, `
 40.00% : 2          :-001:[.] memcpy
 40.00% : 2          :-001:[.] vec..push
`},
		"widths cut names but not addresses": {
			Options{Columns: by(Comm, Symbol), Filter: Filter{DSOs: []string{"libc.so", "[unknown]"}}},
			TextOptions{Quiet: true, Widths: map[Field]int{Overhead: 10, Comm: 2, Symbol: 7}}, `
      30.00%  ap  [.] mem
      10.00%  wo  [.] mem
       5.00%  wo  [.] 0000000000000000
`},
		"verbose": {Options{Columns: by(DSO, Symbol), Verbose: true, Filter: Filter{TIDs: []int32{6}, DSOs: []string{"app", "libunused.so"}}}, TextOptions{Quiet: true}, `
     5.00%  /bin/app       0                  d [.] fa
     5.00%  /bin/app       0x10               ! [.] 0x0000000000000010
     5.00%  /bin/app       0x20               ! [.] 0x0000000000000020
`},
	} {
		if diff := cmp.Diff(c.want[1:], text(t, newProfile(mixed, "cycles"), c.opts, c.layout)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestCommandsAreCutToTheLastNames(t *testing.T) {
	for comm, want := range map[string]string{"averylongname": "averylo", "résuméé": "résum"} {
		p := newProfile([]hit{{comm: comm, period: 1}}, "cycles")
		p.Samples[0].Thread.LastComm = "x"
		checkRows(t, p, Options{Columns: []Field{Comm}}, want)
	}
}

func TestNamesCannotBreakLinesOrDriveATerminal(t *testing.T) {
	const name, escaped = "a\n\x1b[2J", `a\x0a\x1b[2J`
	p := newProfile([]hit{{comm: name, file: name, symbol: name, period: 1}}, name)
	got := text(t, p, Options{Columns: by(Comm, Thread, DSO, Symbol), Filter: Filter{Comms: []string{name}}}, TextOptions{})
	if n := strings.Count(got, escaped); n != 5 || strings.Contains(got, "\x1b") {
		t.Errorf("%d escaped names, want the event's and four keys', in %q", n, got)
	}
}

func TestRoughCount(t *testing.T) {
	for n, want := range map[uint64]string{
		0: "0 ", 1000: "1000 ", 1001: "1K", 1999: "1K", 1_000_999: "1000K", 1_001_000: "1M", 5e9: "5G", 5e12: "5000G",
	} {
		if got := roughCount(n); got != want {
			t.Errorf("roughCount(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestAppendPercentIsPrintf(t *testing.T) {
	const total = 200_000 // every twentieth share is a half in the third decimal
	for period := range uint64(total + 1) {
		percent := Weight{Period: period}.Percent(Weight{Period: total})
		if got, want := string(appendPercent(nil, percent)), fmt.Sprintf("%.2f%%", percent); got != want {
			t.Fatalf("%v: got %s, want %s", percent, got, want)
		}
	}
}

func TestMatchGlobAgreesWithRegexp(t *testing.T) {
	translate := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	property.Check(t, func(t *rapid.T) {
		glob := rapid.StringMatching(`[aé/\[*?]{0,5}`).Draw(t, "glob")
		name := rapid.StringMatching(`[aé/\[*]{0,5}`).Draw(t, "name")
		want := regexp.MustCompile("^" + translate.Replace(regexp.QuoteMeta(glob)) + "$").MatchString(name)
		if got := matchGlob(glob, name); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
