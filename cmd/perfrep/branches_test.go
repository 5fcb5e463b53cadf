package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// branchRecording has branches of every kind between two files that don't exist.
func branchRecording(t *testing.T) string {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	w, err := perfdata.NewWriter(f, &perfdata.Header{Arch: "x86_64", Events: []*perfdata.Event{{
		Name: "cycles", IDs: []uint64{1}, Period: 1000, BranchFields: 1 << 3,
		SampleFields: perfdata.SampleIP | perfdata.SampleTID | perfdata.SampleBranchStack,
	}}})
	if err != nil {
		t.Fatal(err)
	}
	for i, path := range []string{"/absent/app", "/absent/lib.so"} {
		start := perfdata.Address(i+1) << 16
		err = errors.Join(err, w.Write(&perfdata.Mmap{Mode: perfdata.ModeUser, PID: 7, TID: 7, Start: start, Size: 1 << 16, Path: path, Executable: true}))
	}
	for i := range 50 {
		s := &perfdata.Sample{Mode: perfdata.ModeUser, PID: 7, TID: 7, IP: 0x10010}
		for j := range 8 {
			n := i*j + i + j
			s.Branches = append(s.Branches, perfdata.Branch{From: perfdata.Address(1+n%2)<<16 + 0x40, To: perfdata.Address(1+n%3/2)<<16 + 0x20})
			s.BranchFlags = append(s.BranchFlags, perfdata.BranchFlag(n%5<<4|n%7&3<<2|(1+n%3%2))) // with neither bit of prediction, perf shows Y or N by chance
		}
		err = errors.Join(err, w.Write(s))
	}
	if err = errors.Join(err, w.Close(), f.Close()); err != nil {
		t.Fatal(err)
	}
	return f.Name()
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
}
