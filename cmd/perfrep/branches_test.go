package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

func eventWith(name string, id uint64, fields perfdata.SampleField, branches uint64) *perfdata.Event {
	return &perfdata.Event{Name: name, Config: id - 1, IDs: []uint64{id}, Flags: perfdata.FlagSampleIDAll, SampleFields: usualFields | fields, BranchFields: branches}
}

func allBranches() *perfdata.Header {
	return &perfdata.Header{Events: []*perfdata.Event{eventWith("cycles", 1, perfdata.SampleBranchStack, 1<<3)}}
}

// branchRecording has branches of every kind.
func branchRecording(t *testing.T) string {
	t.Helper()
	var samples []perfdata.Sample
	for i := range 50 {
		s := perfdata.Sample{IP: 0x10010}
		for j := range 8 {
			n := i*j + i + j
			s.Branches = append(s.Branches, perfdata.Branch{From: perfdata.Address(1+n%2)<<16 + 0x40, To: perfdata.Address(1+n%3/2)<<16 + 0x20})
			s.BranchFlags = append(s.BranchFlags, perfdata.BranchFlag(n%5<<4|n%7&3<<2|(1+n%3%2))) // with neither bit of prediction, perf shows Y or N by chance
		}
		samples = append(samples, s)
	}
	return saveSamples(t, allBranches(), samples...)
}

func TestBranchKeysAgreeWithPerf(t *testing.T) {
	rows := func(text string) map[string]int { // perf may split a row in several
		counts := map[string]int{}
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) > 2 {
				n, _ := strconv.Atoi(words[1])
				counts[strings.Join(words[2:], " ")] += n
			}
		}
		return counts
	}
	path := branchRecording(t)
	for _, keys := range []string{"dso_from,dso_to,cycles", "mispredict,abort,in_tx"} {
		args := []string{"report", "--stdio", "-f", "-q", "-n", "-b", "-i", path, "--sort", keys}
		got := rows(reportText(t, args...))
		if diff := cmp.Diff(rows(testenv.Run(t, "", "perf", args...)), got); diff != "" || len(got) < 8 {
			t.Errorf("%s has %d rows, -perf +perfrep:\n%s", keys, len(got), diff)
		}
	}
}

func TestBranchCountsOfARealProgram(t *testing.T) {
	views := filepath.Join(testenv.Corpus(t), "views")
	symfs := testenv.Tree{"export/hda3/tmp/test.binary": testenv.ReadFile(t, views, "test.binary")}.Write(t)
	input := []string{"-q", "-i", filepath.Join(views, "autofdo-branches.data"), "--symfs", symfs}

	profile := reportText(t, append([]string{"report", "--format", "llvm"}, input...)...)
	for _, line := range []string{" 6: 1000\n", " 31: 1047 longest_match:1047\n", " 17: 1229 send_bits:1229\n"} { // as llvm-profgen 19 has them
		if !strings.Contains(profile, line) {
			t.Errorf("the profile lacks %q", line)
		}
	}
	const jump = "# taken 18021 (75.3%), mispredicted 1789\n" // the counts are those of perf script -F brstack
	if listing := reportText(t, append([]string{"annotate", "longest_match"}, input...)...); !strings.Contains(listing, jump) {
		t.Errorf("the listing lacks %q", jump)
	}
	again := testenv.Tree{"again.data": testenv.ReadFile(t, views, "autofdo-branches.data")}.Write(t)
	const twice = "# taken 36042 (75.3%), mispredicted 3578\n"
	if listing := reportText(t, append([]string{"annotate", "longest_match", "-i", filepath.Join(again, "again.data")}, input...)...); !strings.Contains(listing, twice) {
		t.Errorf("the listing of two recordings lacks %q", twice)
	}
}

func TestBranchHistoryHasMeans(t *testing.T) {
	const predicted, missed, aborted = perfdata.BranchPredicted, perfdata.BranchMispredicted, perfdata.BranchAborted
	exit, loop, entry := perfdata.Branch{From: 0x10050, To: 0x10060}, perfdata.Branch{From: 0x10040, To: 0x10030}, perfdata.Branch{From: 0x10010, To: 0x10020}
	path := saveSamples(t, allBranches(), []perfdata.Sample{
		{IP: 0x10070, Branches: []perfdata.Branch{exit, loop, loop, loop, entry}, BranchFlags: []perfdata.BranchFlag{2<<4 | missed, 8<<4 | predicted, 8<<4 | predicted, 14<<4 | predicted, 1<<4 | predicted}},
		{IP: 0x10070, Branches: []perfdata.Branch{exit, loop, entry}, BranchFlags: []perfdata.BranchFlag{4<<4 | predicted, 10<<4 | predicted, 1<<4 | predicted | aborted}},
	}...)
	want := strings.Fields(`100.00% app[70] [.] 0x0000000000000070 app 87.5% 1 6 | ---0x70
		0x60 0x50 (predicted:50.0% cycles:3) 0x30 0x40 (cycles:12 iter:3 avg_cycles:10) 0x20 0x10 (abort:50.0% cycles:1)`)
	if diff := cmp.Diff(want, strings.Fields(reportText(t, "-q", "-i", path, "--branch-history"))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if got := reportText(t, "-q", "-i", path, "-g", "branch"); !strings.Contains(got, "0x50 (predicted:50.0% cycles:3)") {
		t.Errorf("-g branch has no history:\n%s", got)
	}
}

// compileSum returns a folder with a library, and where saveSamples maps each instruction of its one function.
func compileSum(t *testing.T) (dir string, starts []perfdata.Address) {
	t.Helper()
	dir = testenv.Tree{"app.c": []byte("int sum(int *a, int n) { int s = 0; while (n--) s += a[n] * n; return s; }")}.Write(t)
	testenv.Run(t, dir, "gcc", "-O1", "-shared", "-o", "app", "app.c")
	for _, hex := range submatches(regexp.MustCompile(`(?m)^ +(\w+):`), testenv.Run(t, dir, "objdump", "--no-show-raw-insn", "--disassemble=sum", "app")) {
		address, _ := strconv.ParseUint(hex, 16, 64)
		starts = append(starts, 1<<16+perfdata.Address(address))
	}
	return dir, starts
}

// saveBlock writes a sample in which the instructions took 4 cycles.
func saveBlock(t *testing.T, starts []perfdata.Address) string {
	t.Helper()
	return saveSamples(t, allBranches(), []perfdata.Sample{{
		IP: starts[0], Branches: []perfdata.Branch{{From: starts[len(starts)-1], To: 0x20000}, {From: 0x20000, To: starts[0]}}, BranchFlags: []perfdata.BranchFlag{4 << 4, 1 << 4},
	}}...)
}

func TestIPCCountsInstructionsAsObjdumpDoes(t *testing.T) {
	dir, starts := compileSum(t)
	path := saveBlock(t, starts)
	want := []string{"4.0", fmt.Sprintf("%.2f", float64(len(starts))/4), "[.]", "sum"}
	if diff := cmp.Diff(want, strings.Fields(reportText(t, "-q", "-i", path, "--symfs", dir+",flat", "-F", "avg_cycles,ipc_lbr,sym"))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func speedscopeTotal(t *testing.T, args ...string) (total int) {
	t.Helper()
	var file struct{ Profiles []struct{ Weights []int } }
	if err := json.Unmarshal([]byte(reportText(t, append(args, "-q", "--format", "speedscope")...)), &file); err != nil {
		t.Fatal(err)
	}
	for _, weight := range file.Profiles[0].Weights {
		total += weight
	}
	return total
}

func TestTimelinesWeighBranchesAsTheReportDoes(t *testing.T) {
	path := branchRecording(t)
	for _, view := range []string{"-b", "--total-cycles"} {
		total := speedscopeTotal(t, "-i", path, view)
		if text := reportText(t, "-i", path, view); !strings.Contains(text, fmt.Sprintf("(approx.): %d\n", total)) {
			t.Errorf("%s: the timeline has %d, and the report:\n%s", view, total, text)
		}
	}
}

// callersIn returns the counts and callers in a report's folded graphs, with addresses as offsets in the first file.
func callersIn(text string) (stacks []string) {
	for _, match := range regexp.MustCompile(`(?m)^(\d+) 0x\w+(;.*)$`).FindAllStringSubmatch(text, -1) {
		stacks = append(stacks, match[1]+regexp.MustCompile(`0x10(\w{3})\b`).ReplaceAllString(match[2], "0x$1"))
	}
	slices.Sort(stacks)
	return stacks
}

func TestStitchingAgreesWithPerf(t *testing.T) {
	const depth, callStack, hardwareIndex = 4, 1 << 11, 1 << 17
	var samples []perfdata.Sample
	for i, calls := range [][]perfdata.Address{{1, 2, 3, 4}, {1, 2, 3, 4, 5, 6}, {1, 2, 3, 4, 5, 6, 7, 8}, {1, 2, 3, 4, 5, 9, 10, 11, 12}, {1, 2}} {
		ip := perfdata.Address(0x10f00 + i)
		s := perfdata.Sample{IP: ip, Callchain: []perfdata.Address{perfdata.ContextUser, ip}, BranchIndex: uint64(len(calls)-1) % depth}
		for _, call := range slices.Backward(calls[max(len(calls)-depth, 0):]) {
			s.Branches = append(s.Branches, perfdata.Branch{From: 0x10100 + call, To: 0x10200 + call})
		}
		samples = append(samples, s)
	}
	path := saveSamples(t, &perfdata.Header{BranchDepth: depth, Events: []*perfdata.Event{
		eventWith("cycles", 1, perfdata.SampleBranchStack|perfdata.SampleCallchain, callStack|hardwareIndex),
	}}, samples...)
	args := []string{"report", "--stdio", "-f", "-q", "-i", path, "--no-branch-stack", "--no-children", "-g", "folded,0,callee,count", "--stitch-lbr"}
	want, got := callersIn(testenv.Run(t, "", "perf", args...)), callersIn(reportText(t, args...))
	if diff := cmp.Diff(want, got); diff != "" || len(got) != len(samples) || !slices.Contains(got, "1;0x108;0x107;0x106;0x105;0x104;0x103;0x102;0x101") {
		t.Errorf("got %q, -perf +perfrep:\n%s", got, diff)
	}
}

func TestReferenceCallGraphAgreesWithPerf(t *testing.T) {
	chain := func(caller perfdata.Address) []perfdata.Address {
		return []perfdata.Address{perfdata.ContextUser, 0x10f00, caller}
	}
	path := saveSamples(t, &perfdata.Header{Events: []*perfdata.Event{
		eventWith("cycles", 1, perfdata.SampleCallchain, 0), eventWith("instructions/call-graph=no/", 2, 0, 0),
	}}, []perfdata.Sample{
		{IP: 0x10f00, Callchain: chain(0x10100)}, {Event: 1, IP: 0x10f00}, {Event: 1, IP: 0x10f00}, {IP: 0x10f00, Callchain: chain(0x10200)}, {Event: 1, IP: 0x10f00},
	}...)
	args := []string{"report", "--stdio", "-f", "-i", path, "-g", "folded,0,callee,count", "--show-ref-call-graph"}
	got := slices.Compact(callersIn(reportText(t, args...))) // perf gives an address without a name two rows
	if diff := cmp.Diff(slices.Compact(callersIn(testenv.Run(t, "", "perf", args...))), got); diff != "" || !slices.Contains(got, "2;0x100") {
		t.Errorf("got %q, -perf +perfrep:\n%s", got, diff)
	}
}

func TestMeansOrderRows(t *testing.T) {
	means := submatches(regexp.MustCompile(`(?m)^ *([\d.]+) `), reportText(t, "-q", "-i", branchRecording(t), "-F", "avg_cycles,mispredict,in_tx"))
	if len(means) < 2 || means[0] == means[len(means)-1] || !slices.IsSortedFunc(means, func(a, b string) int { return strings.Compare(b, a) }) {
		t.Errorf("the means are %q, and should fall", means)
	}
}

func TestReferenceCallGraphInventsNoCall(t *testing.T) {
	path := saveSamples(t, &perfdata.Header{Events: []*perfdata.Event{eventWith("cycles", 1, perfdata.SampleCallchain, 0), eventWith("faults", 2, 0, 0)}},
		perfdata.Sample{IP: 0x10f00, Callchain: []perfdata.Address{perfdata.ContextUser, 0x10f00, 0x10100}}, perfdata.Sample{Event: 1, IP: 0x20f00})
	if got := reportText(t, "-i", path, "--show-ref-call-graph", "--event", "faults", "--format", "folded"); strings.Count(got, ";") != 1 {
		t.Errorf("a sample in another file got callers: %s", got)
	}
}
