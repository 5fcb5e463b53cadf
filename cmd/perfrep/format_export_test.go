package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// faults is the second event of two-events.data.
const faults = "page-faults/period=1/u"

func exportFixture(t *testing.T, name string, args ...string) string {
	t.Helper()
	return reportText(t, append([]string{"-i", testenv.Fixture(name + ".data"), "--symfs=" + testenv.Fixture("bin") + ",flat"}, args...)...)
}

func saveExport(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// periodsByName sums the lines that match, whose first group is a period and whose second is a name.
func periodsByName(t *testing.T, pattern, text string) (periods map[string]int, total int) {
	t.Helper()
	periods = make(map[string]int)
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
		if n, _ := strconv.Atoi(match[1]); n > 0 {
			periods[match[2]] += n
			total += n
		}
	}
	if total == 0 {
		t.Fatalf("no periods in:\n%s", text)
	}
	return periods, total
}

func textPeriods(t *testing.T, name, event string) (periods map[string]int, total int) {
	t.Helper()
	text := exportFixture(t, name, "--event", event, "--no-children", "--no-group", "-g", "none", "-F", "period,sym")
	return periodsByName(t, `^ *(\d+) +\[.\] (.*)$`, text)
}

func TestPprofTopIsTheTextReport(t *testing.T) {
	for _, c := range []struct{ fixture, event, flags string }{
		{"cxx", "cpu-clock", "-unit=ns"},
		{"rust-v0", "cpu-clock", "-unit=ns"},
		{"callchains", "cpu-clock", "-unit=ns -noinlines"},
		{"two-events", "cpu-clock", "-unit=ns"},
		{"two-events", faults, "-sample_index=" + faults},
	} {
		path := saveExport(t, exportFixture(t, c.fixture, "--format", "pprof"))
		top := testenv.Run(t, "", "go", slices.Concat(strings.Fields("tool pprof -top -nodefraction=0 "+c.flags), []string{path})...)
		got, _ := periodsByName(t, `^ *(\d+)(?:ns)? +\S+% +\S+% +\S+ +\S+% +(.*)$`, top)
		want, _ := textPeriods(t, c.fixture, c.event)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%v (-text +pprof):\n%s", c, diff)
		}
	}
}

func TestFoldedHasOneEventsTotal(t *testing.T) {
	for event, args := range map[string][]string{"cpu-clock": nil, faults: {"--event", faults}} {
		_, got := periodsByName(t, ` (\d+)()$`, exportFixture(t, "two-events", append(args, "--format", "folded")...))
		if _, want := textPeriods(t, "two-events", event); got != want {
			t.Errorf("%s: got %d, want %d", event, got, want)
		}
	}
}

func TestFoldedBearsAVerdict(t *testing.T) {
	path := saveExport(t, exportFixture(t, "callchains", "--format", "folded"))
	reportText(t, "diff", path, path) // fails on any status but 0
}

func TestCSVKeepsEachEventsTotal(t *testing.T) {
	for _, args := range []string{"--group", "--no-group", "--hierarchy", "-s tid,cpu,srcline"} {
		lines, err := csv.NewReader(strings.NewReader(exportFixture(t, "group-read", strings.Fields(args+" --format csv")...))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		got := make(map[string]int)
		period, depth := slices.Index(lines[0], "period"), slices.Index(lines[0], "depth")
		for _, line := range lines[1:] {
			if n, _ := strconv.Atoi(line[period]); depth < 0 || line[depth] == "0" {
				got[line[0]] += n
			}
		}
		for event, sum := range got {
			if _, want := textPeriods(t, "group-read", event); sum != want || len(got) != 3 {
				t.Errorf("%s: got %v, want %d of %s", args, got, want, event)
			}
		}
	}
}

func TestMarkdownKeepsTheTotal(t *testing.T) {
	_, want := textPeriods(t, "callchains", "cpu-clock")
	args := []string{"--format", "markdown", "--no-children", "-F", "period,comm,pid,srcline"}
	for _, limit := range [][]string{nil, {"--percent-limit", "0"}} {
		text := exportFixture(t, "callchains", append(limit, args...)...)
		if _, got := periodsByName(t, `^\| *(\d+) \|()`, text); got != want || limit != nil && strings.Contains(text, " more)") {
			t.Errorf("%v: got %d, want %d, in:\n%s", limit, got, want, text)
		}
	}
}
