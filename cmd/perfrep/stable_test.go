package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func stableReport(t *testing.T, fixture string, args ...string) string {
	t.Helper()
	return reportText(t, append(args, "--stable", "-i", testenv.Fixture(fixture), "--symfs", testenv.Fixture("bin")+",flat")...)
}

// People commit these reports. If this fails, the format needs a new version.
func TestStableFormat1(t *testing.T) {
	want, err := os.ReadFile(testenv.Fixture("stable-v1.txt"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), stableReport(t, "rust-legacy.data")); diff != "" {
		t.Error(diff)
	}
}

func TestStableTakesAnyKeysAndEvents(t *testing.T) {
	for _, c := range []struct{ fixture, options, want string }{
		// perf gives mix 19.29%, and the two instances of add 7.70% and 6.68%.
		{"rust-legacy.data", "-s sym --stable-step 0.1", "\n 19.3%  [.] tally::hash::mix\n"},
		{"rust-legacy.data", "-s sym --stable-step 1", "\n 14%  [.] tally::Table<K>::add\n"},
		{"rust-legacy.data", "-s sym --stable-limit 50", "Symbol\n100%  (smaller rows)\n"},
		{"rust-legacy.data", "-s pid,tgid", "\n100%  tally-legacy  tally-legacy\n"},
		{"callchains.data", "-s sym", "# Children  Self  Symbol\n"},
		{"callchains.data", "-s sym --stable-limit 100", "\n   -  100%  (smaller rows)\n"},
		{"group.data", "-s comm", "\n100%  100%  shapes\n"},
		{"two-events.data", "-s dso", "(smaller rows)\n\n# Event: page-faults"},
		{"cpu.data", "-s cpu,srcline,srcfile", "# Overhead  CPU  Source:Line  Source File\n"},
	} {
		if got := stableReport(t, c.fixture, strings.Fields(c.options)...); !strings.Contains(got, c.want) {
			t.Errorf("%s %s lacks %q:\n%s", c.fixture, c.options, c.want, got)
		}
	}
}

func TestStableRefusesRunDetails(t *testing.T) {
	for options, want := range map[string]string{
		"--stable -n":                  "has no counts",
		"--stable -F period,sym":       "has no periods",
		"--stable -g":                  "has no call graphs",
		"--stable --header":            "has no details",
		"--stable -H":                  "has no hierarchy",
		"--stable --stable-step 0":     "multiple of 0.01",
		"--stable --stable-step 0.125": "multiple of 0.01",
		"--stable-limit 1":             "need --stable",
	} {
		var stdout, stderr strings.Builder
		result := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, append([]string{"-i", testenv.Fixture("callchains.data")}, strings.Fields(options)...))
		if result != console.NoResult || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, and %q lacks %q", options, result, &stderr, want)
		}
	}
}
