package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// The benchmark runs copies of itself, which here are copies of the test.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		main()
		return
	}
	m.Run()
}

func TestRaceRecordsOnceAndPrintsARow(t *testing.T) {
	testenv.NeedPerfEvents(t)
	perf, dir := testenv.Tool(t, "perf"), t.TempDir()
	var table strings.Builder
	if err := race(&table, []string{"-perf", perf, "-samply", "", "-dir", dir, "-scale", "0.02", "-runs", "1", "procs"}); err != nil {
		t.Fatal(err, "\n", &table)
	}
	if !regexp.MustCompile("(?m)^\\| `procs` \\| [1-9]\\d* \\| `-g none` \\|( [\\d.]+ \\|){6}$").MatchString(table.String()) {
		t.Errorf("no row of figures in:\n%s", &table)
	}
	if err := (raceRun{dir: dir}).record(raceCase{name: "procs", needs: []string{"no such tool"}}); err != nil {
		t.Errorf("the recording wasn't reused: %v", err)
	}
}

func TestTenfoldPrintsBothSizesWarmAndCold(t *testing.T) {
	testenv.NeedPerfEvents(t)
	var table strings.Builder
	// Only the table's shape is looked at, so any quick program can stand for perfrep.
	args := []string{"-perf", testenv.Tool(t, "perf"), "-binary", testenv.Tool(t, "true"), "-dir", t.TempDir(), "-scale", "0.005", "-runs", "1", "procs"}
	if err := tenfold(&table, args); err != nil {
		t.Fatal(err, "\n", &table)
	}
	if !regexp.MustCompile(`(?m)^\| .procs. .* \| warm \|( [\d.]+, [\d.]+ \| [\d.]+ \|){3}\n.* \| cold \|`).MatchString(table.String()) {
		t.Errorf("no rows of figures in:\n%s", &table)
	}
}

func TestReportsMustHaveTheSameTotals(t *testing.T) {
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "report")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const heading = "# Samples: 3K of event 'cpu-clock'\n# Event count (approx.): 999750000\n"
	for text, same := range map[string]bool{
		"#\n" + heading:                           true,
		strings.Replace(heading, "3K", "4K", 1):   false,
		strings.Replace(heading, "750", "500", 1): false,
		"": false,
	} {
		if err := sameTotals(write(heading), write(text)); (err == nil) != same {
			t.Errorf("%q: got %v, want the same totals: %v", text, err, same)
		}
	}
}

func TestASlowRunIsStopped(t *testing.T) {
	spent, err := command{args: []string{testenv.Tool(t, "sleep"), "60"}, timeout: 10 * time.Millisecond}.measure()
	if err != nil || !spent.TimedOut {
		t.Errorf("got %+v, %v, want a time-out", spent, err)
	}
}
