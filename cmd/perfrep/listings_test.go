package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// matchesOf returns each match of a pattern, sorted, with single spaces.
func matchesOf(pattern, text string) []string {
	found := regexp.MustCompile("(?m)"+pattern).FindAllString(text, -1)
	for i := range found {
		found[i] = strings.Join(strings.Fields(found[i]), " ")
	}
	slices.Sort(found)
	return found
}

func TestListingsAgreeWithPerf(t *testing.T) {
	testenv.NeedPerfEvents(t)
	data := filepath.Join(t.TempDir(), "perf.data")
	testenv.Run(t, "", "perf", "record", "-N", "--no-bpf-event", "-s", "-g", "-o", data, "-e", "cpu-clock/period=200000/u",
		"-e", "page-faults/period=7,name=on/u", "-e", "page-faults/period=17,name=off/u",
		"sh", "-c", "(:); (:); (:); ls / | cksum; :")
	const sampleLine = `\d+\.\d{6}: +\S+:`
	for _, test := range []struct{ args, pattern string }{
		{"report --tasks", `^ +\d+ +\d+ +-?\d+ \||\w+$`},
		{"report --stdio -T", `^(# +PID.*|( +\d+){5})$`},
		{"report --stdio -T --pretty raw", `\d+ +\d+ +\S+ +\d +\d+\b`},
		{"report --header-only -I", `^# (sibling|CPU|node| L\d).*`},
		{"report -D", `^\d+ 0x\w+ \[\w+\]: PERF_RECORD_(SAMPLE|MMAP|COMM|FORK|EXIT|READ).*|^\.{5} +\d+: \w+`},
		{"script -F time,event --switch-on on", sampleLine},
		{"script -F time,event --switch-on on --switch-off off", sampleLine},
		{"script -F time,event --switch-on on --switch-off on", sampleLine},
		{"script -F time,event --switch-on on --switch-off off --show-on-off-events", sampleLine},
		{"report --stdio --switch-on on --switch-off off", `^# Event count.*[1-9].*`},
	} {
		t.Run(test.args, func(t *testing.T) {
			t.Parallel()
			args := append(strings.Fields(test.args), "-i", data)
			want := matchesOf(test.pattern, testenv.Run(t, "", "perf", args...))
			if diff := cmp.Diff(want, matchesOf(test.pattern, reportText(t, args...))); diff != "" || len(want) == 0 {
				t.Errorf("perf has %d matches; -perf +perfrep:\n%s", len(want), diff)
			}
		})
	}
	t.Run("mmaps", func(t *testing.T) {
		const mapping = `\w+-\w+ r-x. \w+ \d+ /.*`
		// perf also lists what a process had mapped before it called exec, but its parent has that too.
		want := slices.Compact(matchesOf(mapping, strings.ReplaceAll(testenv.Run(t, "", "perf", "report", "--mmaps", "-i", data), "r-xs", "r-xp")))
		if diff := cmp.Diff(want, slices.Compact(matchesOf(mapping, reportText(t, "--mmaps", "-i", data)))); diff != "" || len(want) == 0 {
			t.Errorf("perf has %d mappings; -perf +perfrep:\n%s", len(want), diff)
		}
	})
}

func TestListingsSayHowToRecord(t *testing.T) {
	for args, want := range map[string]string{
		"-T":                  "record with perf record -s",
		"--switch-on nothing": "add it to perf record with -e",
		"-D --format json":    "only text",
		"-D --tasks":          "only one of",
	} {
		var stdout, stderr strings.Builder
		status := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, append(strings.Fields(args), "-i", testenv.Fixture("c.data")))
		if status != console.NoResult || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got status %d and %q, want %q", args, status, &stderr, want)
		}
	}
}

func TestDumpGoesOnAfterDamage(t *testing.T) {
	const sample = `^.*PERF_RECORD_SAMPLE.*`
	whole := matchesOf(sample, reportText(t, "-D", "-i", testenv.Fixture("c.data")))
	data := testenv.ReadFile(t, testenv.Fixture(""), "c.data")
	offset, err := strconv.ParseInt(regexp.MustCompile(`0x\w+`).FindString(whole[len(whole)/2]), 0, 64)
	if err != nil {
		t.Fatal(err)
	}
	clear(data[offset:][:8])
	var stdout, stderr strings.Builder
	status := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, []string{"-D", "-i", testenv.WriteFile(t, t.TempDir(), "bad.data", data)})
	if status != console.Damaged || !strings.Contains(stderr.String(), "a record is broken") {
		t.Errorf("got status %d and %q", status, &stderr)
	}
	if diff := cmp.Diff(slices.Delete(whole, len(whole)/2, len(whole)/2+1), matchesOf(sample, stdout.String())); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestDumpEndsQuietlyOnAClosedPipe(t *testing.T) {
	expectQuietOnClosedPipe(t, "-D", "-i", testenv.Fixture("c.data"))
}
