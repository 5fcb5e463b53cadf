package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// checkStrippedLikeTwin records program, and checks that once strip has taken
// its .symtab, perfrep agrees with what perf said before of the functions whose
// names start with prefix.
func checkStrippedLikeTwin(t *testing.T, program, prefix string, strip func()) {
	t.Helper()
	data := filepath.Join(t.TempDir(), "perf.data")
	testenv.Run(t, "", "perf", "record", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "2000", "-o", data, program)
	want := parseRawReport(t, testenv.Run(t, "", "perf", slices.Concat([]string{"report", "-i", data}, rawReport)...))
	maps.DeleteFunc(want[0].Rows, func(row rowLabel, _ rowWeight) bool { return !strings.HasPrefix(row.Symbol, "[.] "+prefix) })
	if len(want[0].Rows) == 0 {
		t.Fatalf("the recording has no sample in %s", prefix)
	}
	strip()
	// perf may record no build ID for a Go program, so the changed file needs vouching for.
	checkNames(t, want[0], perfrepTables(t, "-i", data, "--binary-path", filepath.Dir(program))[0])
}

func TestMiniDebugInfoNamesWhatPerfDoes(t *testing.T) {
	testenv.NeedPerfEvents(t)
	testenv.Tool(t, "xz")
	program := filepath.Join(t.TempDir(), "workers")
	testenv.Run(t, testenv.Fixture("src"), "gcc", "-O1", "-pthread", "-Wl,--build-id", "-o", program, "workers.c", "scramble.c")
	checkStrippedLikeTwin(t, program, "step", func() {
		testenv.Run(t, "", "sh", filepath.Join(testenv.Root(), "internal/obj/symbols/testdata/minidebuginfo.sh"), program, program+".mini")
		testenv.Run(t, "", "mv", program+".mini", program)
	})
}

func TestStrippedGoNamesWhatPerfDoes(t *testing.T) {
	testenv.NeedPerfEvents(t)
	program := filepath.Join(t.TempDir(), "spin")
	testenv.Run(t, testenv.Root(), "go", "build", "-ldflags=-w", "-o", program, "internal/obj/symbols/testdata/go/main.go")
	checkStrippedLikeTwin(t, program, "main.", func() { testenv.Run(t, "", "strip", program) })
}
