package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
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

func diffRun(args ...string) (result console.Status, stdout, stderr string) {
	var out, messages strings.Builder
	result = command.Run(&console.Console{Stdout: &out, Stderr: &messages}, append([]string{"diff"}, args...))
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
	if got != console.Regressed || !strings.HasPrefix(stdout, "Regression: digest spends ") {
		t.Errorf("status %d:\n%s%s", got, stdout, stderr)
	}
	if got, stdout, stderr = diffRun("--dsos", "libfoo.so", "runs/base", "runs/head"); got != console.Regressed || !strings.Contains(stdout, "pairs of runs") {
		t.Errorf("the kept runs: status %d:\n%s%s", got, stdout, stderr)
	}
	got, stdout, stderr = diffRun("--together", "--max-time", "2", "--min-increase", "50", "--run", "LD_LIBRARY_PATH=old ./bench", "LD_LIBRARY_PATH=old ./bench")
	if got != console.Done || !strings.HasPrefix(stdout, "No regression") {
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
		want console.Status
		text string
	}{
		{[]string{"--run", "sleep 0.01", "sleep 0.2"}, console.Regressed, "wall time is up"},
		{[]string{"--max-time", "0.01", "--run", "sleep 0.1", "sleep 0.1"}, console.Done, "No regression found in 0.01 s; these runs could only have shown +"},
		{[]string{"--run", "true", `sh -c 'echo one >&2; echo two >&2; exit 7'`}, console.NoResult, "exit status 7:\nperfrep: one\nperfrep: two\n"},
		{[]string{"--run", "./absent", "true"}, console.NoResult, "the base command (./absent) can't start"},
		{[]string{"--run", "true", "true | true"}, console.NoResult, "sh -c"},
		{[]string{"--dsos", "libtypo.so", "--max-time", "1", "--run", "ls -R /proc/self/", "ls -R /proc/self/"}, console.NoResult, "libtypo.so"},
		{[]string{"-o", ".", "--run", "false", "false"}, console.NoResult, "--output"},
		{[]string{"--run", "true"}, console.NoResult, "two commands"},
		{[]string{"--together", "a", "b"}, console.NoResult, "need --run"},
		{[]string{"--max-time", "soon", "--run", "true", "true"}, console.NoResult, "not a time"},
		{[]string{"-o", "absent/out.md", "--run", "false", "false"}, console.NoResult, "--output"},
	} {
		if got, stdout, stderr := diffRun(c.args...); got != c.want || !strings.Contains(stdout+stderr, c.text) {
			t.Errorf("%q: want console.Status %d and %q, got %d:\n%s%s", c.args, c.want, c.text, got, stdout, stderr)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
