package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// copier is a library without frame pointers whose cost grows with COPIES, though its own code's doesn't.
const copier = `
#include <string.h>
char a[100000], b[100000];
unsigned long digest(void) {
	unsigned long h = 0;
	for (int i = 0; i < sizeof a; i++) h = (h ^ a[i]) * 0x100000001b3;
	for (int i = 0; i < COPIES; i++) { memcpy(b, a, sizeof a); __asm__ volatile("" : : "r"(b) : "memory"); }
	return h;
}`

func diffRun(args ...string) (result status, stdout, stderr string) {
	var out, messages strings.Builder
	result = run(&console{stdout: &out, stderr: &messages}, append([]string{"diff"}, args...))
	return result, out.String(), messages.String()
}

func TestRunBlamesALibraryForWhatItCalls(t *testing.T) {
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range map[string]string{"lib.c": copier, "main.c": "unsigned long digest(void); int main() { for (int i = 0; i < 500; i++) digest(); }"} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for side, copies := range map[string]string{"old": "1", "new": "200"} {
		if err := os.Mkdir(side, 0o755); err != nil {
			t.Fatal(err)
		}
		testenv.Run(t, dir, "gcc", "-O2", "-fno-builtin", "-DCOPIES="+copies, "-shared", "-fPIC", "lib.c", "-o", side+"/libfoo.so")
	}
	testenv.Run(t, dir, "gcc", "main.c", "-Lold", "-lfoo", "-o", "bench")

	got, stdout, stderr := diffRun("--dsos", "libfoo.so", "--keep", "runs", "--run", "LD_LIBRARY_PATH=old ./bench", "LD_LIBRARY_PATH=new ./bench")
	if got != statusRegressed || !strings.HasPrefix(stdout, "Regression: digest spends ") {
		t.Errorf("status %d:\n%s%s", got, stdout, stderr)
	}
	if got, stdout, stderr = diffRun("--dsos", "libfoo.so", "runs/base", "runs/head"); got != statusRegressed || !strings.Contains(stdout, "pairs of runs") {
		t.Errorf("the kept runs: status %d:\n%s%s", got, stdout, stderr)
	}
	got, stdout, stderr = diffRun("--together", "--max-time", "2", "--min-increase", "50", "--run", "LD_LIBRARY_PATH=old ./bench", "LD_LIBRARY_PATH=old ./bench")
	if got != statusDone || !strings.HasPrefix(stdout, "No regression") {
		t.Errorf("one build twice: status %d:\n%s%s", got, stdout, stderr)
	}
}

func TestRunVerdictsAndFailures(t *testing.T) {
	testenv.NeedPerfEvents(t)
	temporary := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", temporary)
	for _, c := range []struct {
		args []string
		want status
		text string
	}{
		{[]string{"--run", "sleep 0.01", "sleep 0.2"}, statusRegressed, "wall time is up"},
		{[]string{"--max-time", "0.01", "--run", "sleep 0.1", "sleep 0.1"}, statusDone, "No regression found in 0.01 s; these runs could only have shown +"},
		{[]string{"--run", "true", `sh -c 'echo one >&2; echo two >&2; exit 7'`}, statusNoResult, "exit status 7:\nperfrep: one\nperfrep: two\n"},
		{[]string{"--run", "./absent", "true"}, statusNoResult, "the base command (./absent) can't start"},
		{[]string{"--run", "true", "true | true"}, statusNoResult, "sh -c"},
		{[]string{"--dsos", "libtypo.so", "--max-time", "1", "--run", "ls -R /proc/self/", "ls -R /proc/self/"}, statusNoResult, "libtypo.so"},
		{[]string{"-o", ".", "--run", "false", "false"}, statusNoResult, "--output"},
		{[]string{"--run", "true"}, statusNoResult, "two commands"},
		{[]string{"--together", "a", "b"}, statusNoResult, "need --run"},
		{[]string{"--max-time", "soon", "--run", "true", "true"}, statusNoResult, "not a time"},
		{[]string{"-o", "absent/out.md", "--run", "false", "false"}, statusNoResult, "--output"},
	} {
		if got, stdout, stderr := diffRun(c.args...); got != c.want || !strings.Contains(stdout+stderr, c.text) {
			t.Errorf("%q: want status %d and %q, got %d:\n%s%s", c.args, c.want, c.text, got, stdout, stderr)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
