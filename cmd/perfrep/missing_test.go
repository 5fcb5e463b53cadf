package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// shapesIn returns the arguments that report on the C++ fixture with its binary in dir.
func shapesIn(dir string, more ...string) []string {
	return append([]string{"-i", testenv.Fixture("cxx.data"), "--symfs", dir + ",flat", "--dsos", "shapes"}, more...)
}

func strippedShapes(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	testenv.Run(t, dir, "strip", "-o", "shapes", testenv.Fixture("bin/shapes"))
	return dir
}

// samplesBySymbol reads the rows of a report with the fields sample,sym.
func samplesBySymbol(t *testing.T, args []string) map[string]int {
	t.Helper()
	samples := map[string]int{}
	for line := range strings.Lines(reportText(t, append(args, "-q", "--no-demangle", "-F", "sample,sym")...)) {
		if count, symbol, ok := strings.Cut(strings.TrimSpace(line), "  [.] "); ok {
			samples[symbol], _ = strconv.Atoi(count)
		}
	}
	return samples
}

func TestUnresolvedFunctionsAreThoseOfTheUnstrippedFile(t *testing.T) {
	starts := map[string]string{}
	for line := range strings.Lines(testenv.Run(t, "", "nm", "--defined-only", testenv.Fixture("bin/shapes"))) {
		cells := strings.Fields(line)
		starts[cells[2]] = "0x" + cells[0] // in this PIE, addresses are file offsets
	}
	want, total := map[string]int{}, 0
	for symbol, count := range samplesBySymbol(t, shapesIn(testenv.Fixture("bin"))) {
		if start, listed := starts[symbol]; listed {
			symbol, total = start, total+count
		}
		want[symbol] = count
	}
	dir := strippedShapes(t)
	if diff := cmp.Diff(want, samplesBySymbol(t, shapesIn(dir, "--unresolved", "function"))); diff != "" || len(want) < 3 {
		t.Errorf("-by nm +by unwind tables:\n%s", diff)
	}
	if got := samplesBySymbol(t, shapesIn(dir)); len(got) <= len(want) {
		t.Errorf("by address there are only %d rows", len(got))
	}
	if got := samplesBySymbol(t, shapesIn(dir, "--unresolved", "dso")); got["[shapes]"] != total {
		t.Errorf("by file: got %v, want %d samples", got, total)
	}
}

func TestMissingNamesAreExplained(t *testing.T) {
	holding := func(content []byte) string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "shapes"), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	other, err := os.ReadFile(testenv.Fixture("bin/workers"))
	if err != nil {
		t.Fatal(err)
	}
	for cause, dir := range map[string]string{
		"not found": t.TempDir(), "stripped": strippedShapes(t), "build ID differs": holding(other), "damaged": holding(other[:40]),
	} {
		row := regexp.MustCompile(fmt.Sprintf(`(?m)^  shapes +(9\d|100)\.\d\d%%  %s  +\w.*--binary-path`, cause))
		for options, want := range map[string]struct {
			status console.Status
			warned bool
		}{"--stdio": {console.Done, true}, "-q": {console.Done, false}, "--strict -q": {console.Damaged, true}, "--strict -s dso": {console.Done, false}} {
			var stdout, stderr strings.Builder
			got := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, shapesIn(dir, strings.Fields(options)...))
			if got != want.status || row.MatchString(stderr.String()) != want.warned || !strings.Contains(stdout.String(), "%") {
				t.Errorf("%s, %s: status %d, and on stderr:\n%s", cause, options, got, &stderr)
			}
		}
	}
}

func TestStrictPassesWhenAllHasNames(t *testing.T) {
	var stdout, stderr strings.Builder
	if got := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, shapesIn(testenv.Fixture("bin"), "--strict")); got != console.Done || stderr.Len() > 0 {
		t.Errorf("status %d, and on stderr:\n%s", got, &stderr)
	}
}
