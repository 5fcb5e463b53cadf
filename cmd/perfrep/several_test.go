package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func inputArgs(paths ...string) []string {
	args := []string{"--symfs", testenv.Fixture("bin") + ",flat"}
	for _, path := range paths {
		args = append(args, "-i", path)
	}
	return args
}

// rowsByEvent sums tables by the name of their event.
func rowsByEvent(tables []eventTable) map[string]map[rowLabel]rowWeight {
	sums := map[string]map[rowLabel]rowWeight{}
	for _, table := range tables {
		if sums[table.Event] == nil {
			sums[table.Event] = map[rowLabel]rowWeight{}
		}
		for label, w := range table.Rows {
			eventTable{Rows: sums[table.Event]}.add(label, w)
		}
	}
	return sums
}

func fixtureBytes(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Fixture(name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// storedSum returns the sum of perf's reports of some fixtures.
func storedSum(t *testing.T, names ...string) map[string]map[rowLabel]rowWeight {
	t.Helper()
	var tables []eventTable
	for _, name := range names {
		tables = append(tables, parseRawReport(t, string(fixtureBytes(t, name+".report")))...)
	}
	return rowsByEvent(tables)
}

// runFolder makes a folder of files with the given contents.
func runFolder(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestMergeIsTheSumOfPerfsReports(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Fixture("*.data"))
	paths = append(paths, testenv.Fixture("archive-v1.zip"))
	var names []string
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	want := storedSum(t, names...)
	for range 2 {
		if diff := cmp.Diff(want, rowsByEvent(perfrepTables(t, inputArgs(paths...)...))); diff != "" {
			t.Errorf("-perf +perfrep:\n%s", diff)
		}
		slices.Reverse(paths)
	}
}

func TestWaysToNameSeveral(t *testing.T) {
	c, cxx := fixtureBytes(t, "c.data"), fixtureBytes(t, "cxx.data")
	t.Chdir(runFolder(t, map[string][]byte{
		"run-1.data": c, "run-2.data": cxx, "perf.data.old": c, ".hidden.data": c, "README": []byte("notes"),
	}))
	odd := runFolder(t, map[string][]byte{"[a].data": cxx, "a.data": c})
	want := storedSum(t, "c", "cxx")
	for _, args := range [][]string{
		{"-i", "*.data"},
		{"-i", "."},
		{"-i", "run-1.data", "run-2.data"},
		{"-i", "run-1.data", "-i", "./run-1.data", "-i", "run-?.data"},
		{"-i", "run-1.data", "-i", filepath.Join(odd, "[a].data")},
	} {
		if diff := cmp.Diff(want, rowsByEvent(perfrepTables(t, append(inputArgs(), args...)...))); diff != "" {
			t.Errorf("%v: -perf +perfrep:\n%s", args, diff)
		}
	}
}

func TestSeveralStatusesAndMessages(t *testing.T) {
	c, pipe := fixtureBytes(t, "c.data"), fixtureBytes(t, "pipe.data")
	t.Chdir(runFolder(t, map[string][]byte{
		"a.data": c, "b.data": fixtureBytes(t, "cxx.data"), "cut.data": pipe[:len(pipe)-3], "junk.data": []byte("not a recording"),
	}))
	for _, test := range []struct {
		args string
		want console.Status
		says string
	}{
		{"-i a.data -i cut.data", console.Damaged, "warning: cut.data: "},
		{"-i a.data -i junk.data", console.NoResult, "junk.data: "},
		{"-i a.data -i gone.data", console.NoResult, "gone.data"},
		{"-i a.data -i *.gone", console.NoResult, "*.gone: no file matches"},
		{"-i a.data -i - -i -", console.Done, "Samples"},
		{"-i a.data b.data -C 0", console.NoResult, "a.data: --cpu"},
		{"-i a.data b.data -d nosuch", console.NoResult, "nosuch"},
		{"-i a.data b.data -o b.data", console.NoResult, "b.data"},
		{"-i a.data b.data --header-only", console.Done, "# b.data\n# ========"},
		{"archive -i a.data -i b.data", console.NoResult, "only one recording"},
		{"buildid-list -i a.data b.data", console.NoResult, "only one recording"},
	} {
		var out strings.Builder
		got := command.Run(&console.Console{Stdin: bytes.NewReader(pipe), Stdout: &out, Stderr: &out}, strings.Fields(test.args))
		if got != test.want || !strings.Contains(out.String(), test.says) {
			t.Errorf("%s: status %d, want %d and %q in:\n%s", test.args, got, test.want, test.says, &out)
		}
	}
}

func TestFilterNeedsToMatchInOnlyOne(t *testing.T) {
	for _, table := range parseRawReport(t, string(fixtureBytes(t, "cxx.report"))) {
		for label := range table.Rows {
			got := reportText(t, append(inputArgs(testenv.Fixture("c.data"), testenv.Fixture("cxx.data")), "--comms", label.Comm, "-s", "comm,dso")...)
			if !strings.Contains(got, label.DSO) {
				t.Fatalf("no %s in:\n%s", label.DSO, got)
			}
		}
	}
}

// Stacks, with inlined calls from shared DWARF, add up too, though some recordings have none.
func TestMergedStacksAreTheSumOfEach(t *testing.T) {
	chains := fixtureBytes(t, "callchains.data")
	dir := runFolder(t, map[string][]byte{"a.data": fixtureBytes(t, "c.data"), "b.data": chains, "c.data": chains})
	addFolded := func(sums map[string]uint64, path string) map[string]uint64 {
		for line := range strings.Lines(reportText(t, append(inputArgs(path), "--format", "folded")...)) {
			end := strings.LastIndexByte(line, ' ')
			period, err := strconv.ParseUint(strings.TrimSpace(line[end:]), 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			sums[line[:end]] += period
		}
		return sums
	}
	want := map[string]uint64{}
	for _, name := range []string{"a.data", "b.data", "c.data"} {
		addFolded(want, filepath.Join(dir, name))
	}
	if diff := cmp.Diff(want, addFolded(map[string]uint64{}, dir)); diff != "" || len(want) == 0 {
		t.Errorf("-each +merged:\n%s", diff)
	}
	if text := reportText(t, inputArgs(dir)...); !strings.Contains(text, "Children") {
		t.Errorf("a later recording has call chains, but the report has no Children:\n%s", text)
	}
}

func TestStatsOfSeveralAddUp(t *testing.T) {
	var samples uint64
	for _, rows := range storedSum(t, "c", "two-events") {
		for w := range maps.Values(rows) {
			samples += w.Samples
		}
	}
	got := reportText(t, append(inputArgs(testenv.Fixture("c.data"), testenv.Fixture("two-events.data")), "--stats")...)
	if want := fmt.Sprintf("SAMPLE events: %10d", samples); !strings.Contains(got, want) {
		t.Errorf("no %q in:\n%s", want, got)
	}
}
