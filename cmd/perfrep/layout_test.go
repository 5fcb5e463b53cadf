package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command/reportcmd"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

var (
	perfHints  = regexp.MustCompile(`\A# To display.*\n#\n|#\n# \(.*\n#\n\z`)
	lineBlanks = regexp.MustCompile(`(?m) +$`)
)

// perfText runs perf, and returns its report without hints and trailing blanks.
func perfText(t *testing.T, dir string, args []string) string {
	t.Helper()
	text := perfHints.ReplaceAllString(testenv.Run(t, dir, "perf", args...), "")
	text = strings.ReplaceAll(text, "[...] (inlined)", "[...]") // perf 6.1 prints this mark on some runs and not on others
	return strings.TrimRight(lineBlanks.ReplaceAllString(text, ""), "\n") + "\n"
}

// TestLayoutIsPerfs compares whole reports, byte for byte, but for perf's hints
// and trailing blanks. The recording is fresh, so that any perf can read it.
func TestLayoutIsPerfs(t *testing.T) {
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	testenv.Run(t, dir, "perf", "--buildid-dir", dir, "record", "--no-bpf-event", "--sample-cpu",
		"-o", "perf.data", "-F", "2000", "-e", "{cpu-clock:u,task-clock:u}", testenv.Fixture("bin/shapes"))
	for _, options := range []string{
		"-d shapes",
		"-d shapes -q",
		"-d shapes --no-group -n --show-total-period",
		"-d shapes -n -t , -s comm,pid,cpu,dso,sym",
		"-d shapes --no-group -w 10,3,5,12",
		"-d shapes --percentage relative --percent-limit 5",
		"-d shapes --no-group --hierarchy -n -s dso,comm,sym",
		"-d shapes --no-group --hierarchy -s {comm,dso},sym --percent-limit 50",
		"-d shapes -F sample,sym,overhead,dso",
		"-d shapes -F period,dso -s sym",
		"-d shapes -s sym,overhead",
		"-d shapes -s +cpu",
		"-d shapes --time 20%/2",
		"-d shapes --time 0%-30%,50%-100%",
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			args := slices.Concat([]string{"report", "--stdio", "--no-demangle", "-i", dir + "/perf.data"}, strings.Fields(options))
			if diff := cmp.Diff(perfText(t, dir, args), reportText(t, args...)); diff != "" {
				t.Errorf("-perf +perfrep:\n%s", diff)
			}
		})
	}
}

func TestEveryPerfOptionIsKnown(t *testing.T) {
	// perf's exit status after its help is not 0.
	help, _ := exec.Command(testenv.Tool(t, "perf"), "report", "-h").CombinedOutput()
	options := regexp.MustCompile(`(?m)^ {4}(?:(-\w), | {4})(--\w[\w-]*)`).FindAllStringSubmatch(string(help), -1)
	if len(options) < 50 {
		t.Fatalf("found only %d options in:\n%s", len(options), help)
	}
	for _, forms := range options {
		for _, form := range forms[1:] {
			_, err := reportcmd.New().Describe().Parse([]string{form})
			if err != nil && regexp.MustCompile(`unknown|ambiguous`).MatchString(err.Error()) {
				t.Error(err)
			}
		}
	}
}
