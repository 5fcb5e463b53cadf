package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/reportcmd"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

var firstCell = regexp.MustCompile(`(?m)^\|([^|]*)\|`)

// fromPerf returns the code in the first column of the tables under some headings of docs/from-perf.md.
func fromPerf(t *testing.T, headings ...string) (names []string) {
	t.Helper()
	for section := range strings.SplitSeq(readManualPage(t, "docs/from-perf.md").text, "\n#") {
		if heading, body, _ := strings.Cut(section, "\n"); slices.Contains(headings, strings.TrimLeft(heading, "# ")) {
			names = append(names, submatches(codeSpan, strings.Join(submatches(firstCell, body), ""))...)
		}
	}
	if len(names) == 0 {
		t.Fatalf("docs/from-perf.md lists nothing under %q", headings)
	}
	slices.Sort(names)
	return names
}

func TestManualFromPerfMatchesOptionTable(t *testing.T) {
	table := reportcmd.New().Describe()
	var have, lacking []string
	for o := range table.Options() {
		have = append(have, "--"+o.Name, "-"+o.Short)
	}
	for _, name := range fromPerf(t, "Same", "Different") {
		if !slices.Contains(have, name) {
			t.Errorf("%s is listed, and isn't an option", name)
		}
	}
	for _, names := range table.Lacking {
		if short, name, ok := strings.Cut(names, ","); ok {
			lacking = append(lacking, "-"+short, "--"+name)
		} else {
			lacking = append(lacking, "--"+names)
		}
	}
	slices.Sort(lacking)
	if diff := cmp.Diff(lacking, fromPerf(t, "Absent")); diff != "" {
		t.Errorf("absent options (-table +manual):\n%s", diff)
	}
}

func TestManualFromPerfMatchesKeys(t *testing.T) {
	for _, key := range fromPerf(t, "Keys") {
		if _, err := flags.ParseKnownFields(key); err != nil {
			t.Error(err)
		}
	}
	absent := fromPerf(t, "Absent keys")
	if diff := cmp.Diff(slices.Sorted(strings.FieldsSeq(flags.LackingFields)), absent); diff != "" {
		t.Errorf("absent keys (-table +manual):\n%s", diff)
	}
	for _, key := range absent {
		if _, err := flags.ParseKnownFields(key); err == nil || !strings.Contains(err.Error(), "not supported") {
			t.Errorf("%s: got %v, want a refusal by name", key, err)
		}
	}
}

func TestManualFromPerfCoversInstalledPerf(t *testing.T) {
	usage, _ := exec.Command(testenv.Tool(t, "perf"), "report", "-h").CombinedOutput() // its status is 129
	options := submatches(regexp.MustCompile(`(?m)^ {4}(?:-\w,|   ) (--[\w-]+)`), string(usage))
	options = append(options, submatches(regexp.MustCompile(`(?m)^ {4}(-\w),`), string(usage))...)
	keys := strings.Fields(strings.Join(submatches(regexp.MustCompile(`sort by key\(s\):([\w\s]+)`), string(usage)), " "))
	if len(options) < 50 || len(keys) < 30 {
		t.Fatalf("found %d options and %d keys in:\n%s", len(options), len(keys), usage)
	}
	listed := fromPerf(t, "Same", "Different", "Absent", "Keys", "Absent keys")
	for _, name := range slices.Concat(options, keys) {
		if !slices.Contains(listed, name) {
			t.Errorf("docs/from-perf.md lacks %s", name)
		}
	}
}
