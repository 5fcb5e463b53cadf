package main

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// childrenBySymbol reads the rows of a report with the columns Children, Self and Symbol.
func childrenBySymbol(text string) map[string]float64 {
	shares := map[string]float64{}
	for line := range strings.Lines(text) {
		if cells := strings.Fields(line); len(cells) >= 4 && cells[2] == "[.]" && !strings.HasPrefix(cells[3], "0") {
			share, _ := strconv.ParseFloat(strings.TrimSuffix(cells[0], "%"), 64)
			shares[cells[3]] = max(shares[cells[3]], share)
		}
	}
	return shares
}

func TestStackDumpsUnwindAtLeastAsFarAsInPerf(t *testing.T) {
	testenv.NeedPerfEvents(t)
	for name, compiler := range map[string]string{
		"PIE": "gcc", "non-PIE": "gcc -no-pie", "static": "gcc -static", "lld": "clang -fuse-ld=lld",
		"debug_frame only": "gcc -g -fno-asynchronous-unwind-tables",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, words := t.TempDir(), strings.Fields(compiler)
			program, data := filepath.Join(dir, "workers"), filepath.Join(dir, "perf.data")
			testenv.Run(t, testenv.Fixture("src"), words[0],
				slices.Concat(words[1:], []string{"-O1", "-fomit-frame-pointer", "-pthread", "-Wl,--build-id", "-o", program, "workers.c", "scramble.c"})...)
			testenv.Run(t, dir, "perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "1000", "--call-graph", "dwarf,2048", "-o", data, program)

			options := []string{"report", "-i", data, "--stdio", "-q", "--children", "-g", "none", "--no-inline", "--no-demangle", "--sort", "sym"}
			ours := childrenBySymbol(reportText(t, options...))
			for symbol, share := range childrenBySymbol(testenv.Run(t, dir, "perf", options...)) {
				if ours[symbol] < share-2 { // perf splits equal names, and may name a stub otherwise
					t.Errorf("%s has %.2f%% with its children, and %.2f%% in perf", symbol, ours[symbol], share)
				}
			}
			// Every sample but those in the loader is below one of the two.
			if whole := ours["main"] + ours["start_thread"]; whole < 95 {
				t.Errorf("only %.2f%% of the stacks reach a thread's entry function", whole)
			}
		})
	}
}
