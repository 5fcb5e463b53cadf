package main

import (
	"bytes"
	"os"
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

// rawReport are the options under which perf and perfrep print the same rows.
// fixtures/remake.sh gives perf the same ones.
var rawReport = []string{
	"--stdio", "-n", "--show-total-period", "--sort", "comm,dso,sym", "--no-demangle",
	"--no-children", "--no-group", "--no-inline", "-g", "none", "-t", "\t",
}

func TestFixturesAgreeWithPerf(t *testing.T) {
	recordings, err := filepath.Glob(testenv.Fixture("*.data"))
	if err != nil || len(recordings) == 0 {
		t.Fatalf("found no fixtures (error: %v)", err)
	}
	for _, recording := range recordings {
		t.Run(filepath.Base(recording), func(t *testing.T) {
			t.Parallel()
			stored, err := os.ReadFile(strings.TrimSuffix(recording, ".data") + ".report")
			if err != nil {
				t.Fatal(err)
			}
			want := parseRawReport(t, string(stored))
			got := perfrepTables(t, "-i", recording, "--symfs", testenv.Fixture("bin")+",flat")
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-perf +perfrep:\n%s", diff)
			}
		})
	}
}

func TestFreshRecordingsAgreeWithPerf(t *testing.T) {
	testenv.NeedKernelPerfEvents(t)
	bin := t.TempDir()
	testenv.Run(t, testenv.Fixture("src"), "gcc", "-O1", "-fno-omit-frame-pointer", "-pthread",
		"-o", filepath.Join(bin, "workers"), "workers.c", "scramble.c")
	// Threads, short-lived processes, and time in the kernel.
	const workload = `"$0"/workers; for i in $(seq 20); do head -c 500000 /dev/urandom | cksum; done`

	for name, options := range map[string][]string{
		"plain":      {"-e", "cpu-clock"},
		"callchains": {"-e", "cpu-clock", "-g"},
		"two-events": {"-e", "cpu-clock", "-e", "page-faults", "--buildid-mmap"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := filepath.Join(t.TempDir(), "perf.data")
			testenv.Run(t, "", "perf", slices.Concat(
				[]string{"record", "--no-buildid-cache", "--no-bpf-event", "-F", "2000", "-o", data},
				options, []string{"sh", "-c", workload, bin})...)
			want := parseRawReport(t, testenv.Run(t, "", "perf", slices.Concat([]string{"report", "-i", data}, rawReport)...))
			got := perfrepTables(t, "-i", data)

			if diff := cmp.Diff(byDSO(want), byDSO(got)); diff != "" {
				t.Fatalf("-perf +perfrep:\n%s", diff)
			}
			for i := range want {
				checkNames(t, want[i], got[i])
			}
			if !want[0].hasSymbol("[k] ") || !want[0].hasSymbol("[.] step") {
				t.Errorf("the recording lacks kernel or user samples: %v", want[0])
			}
		})
	}
}

// vagueSymbol matches the rows where perf's versions disagree with one another:
// unnamed addresses, and PLT stubs, which older ones misname or credit to _init.
var vagueSymbol = regexp.MustCompile(`^\[.\] ((0x)?[0-9a-f]{16}|.*@plt|\.plt|_init)$`)

// checkNames checks that perfrep gives each function what perf gives it.
// Naming what perf leaves unnamed is no fault.
func checkNames(t *testing.T, want, got eventTable) {
	t.Helper()
	for key, w := range want.Rows {
		if g := got.Rows[key]; g != w && !vagueSymbol.MatchString(key.Symbol) {
			t.Errorf("%s %v: perfrep has %+v, perf %+v", want.Event, key, g, w)
		}
	}
}

// An eventTable is one event's part of a report.
type eventTable struct {
	Event, Samples, Period string // as the heading has them
	Rows                   map[rowLabel]rowWeight
}

type rowLabel struct{ Comm, DSO, Symbol string }

type rowWeight struct{ Samples, Period uint64 }

func (e eventTable) add(label rowLabel, w rowWeight) {
	sum := e.Rows[label]
	e.Rows[label] = rowWeight{sum.Samples + w.Samples, sum.Period + w.Period}
}

func (e eventTable) hasSymbol(prefix string) bool {
	for label := range e.Rows {
		if strings.HasPrefix(label.Symbol, prefix) {
			return true
		}
	}
	return false
}

// byDSO sums each table's rows over their symbols.
func byDSO(tables []eventTable) []eventTable {
	sums := slices.Clone(tables)
	for i, table := range tables {
		sums[i].Rows = map[rowLabel]rowWeight{}
		for label, w := range table.Rows {
			sums[i].add(rowLabel{Comm: label.Comm, DSO: label.DSO}, w)
		}
	}
	return sums
}

func perfrepTables(t *testing.T, args ...string) []eventTable {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if result := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, slices.Concat(args, rawReport)); result != console.Done {
		t.Fatalf("perfrep %v: exit status %d\n%s", args, result, &stderr)
	}
	return parseRawReport(t, stdout.String())
}

var eventHeading = regexp.MustCompile(`^# Samples: (\w+) +of events? '(.*)'$`)

// parseRawReport reads what either tool prints under [rawReport].
// Rows that read alike are summed.
func parseRawReport(t *testing.T, text string) []eventTable {
	t.Helper()
	var tables []eventTable
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if m := eventHeading.FindStringSubmatch(line); m != nil {
			tables = append(tables, eventTable{Samples: m[1], Event: m[2], Rows: map[rowLabel]rowWeight{}})
		} else if period, ok := strings.CutPrefix(line, "# Event count (approx.): "); ok {
			tables[len(tables)-1].Period = period
		} else if line != "" && line[0] != '#' {
			tables[len(tables)-1].add(parseRawRow(t, line))
		}
	}
	if len(tables) == 0 || len(tables[0].Rows) == 0 {
		t.Fatalf("no rows in report:\n%s", text)
	}
	return tables
}

func parseRawRow(t *testing.T, line string) (rowLabel, rowWeight) {
	t.Helper()
	cells := strings.Split(line, "\t")
	if len(cells) != 6 {
		t.Fatalf("row %q has %d cells, want 6", line, len(cells))
	}
	text := func(i int) string { return strings.TrimSpace(cells[i]) }
	number := func(i int) uint64 {
		n, err := strconv.ParseUint(text(i), 10, 64)
		if err != nil {
			t.Fatalf("row %q: %v", line, err)
		}
		return n
	}
	return rowLabel{text(3), text(4), text(5)}, rowWeight{number(1), number(2)}
}
