package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const (
	spinC = `#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#define FUNCTION __attribute__((noinline)) void
volatile long s;
FUNCTION spin(void) { for (int i = 0; i < 20000000; i++) s = s * 3 + 1; }
FUNCTION down(int n) { n ? down(n - 1) : spin(); s++; }
`
	deepC   = "int main(void) { down(200); s++; }"
	plainC  = "int main(void) { down(2); s++; }"
	threadC = "void *run(void *p) { down(2); return p; } int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); }"
	largeC  = "FUNCTION large(void) { volatile char b[200000]; b[0] = 0; down(2); s += b[0]; } int main(void) { large(); s++; }"
	mixedC  = `FUNCTION work(void) { volatile char b[400]; for (int i = 0; i < 20000000; i++) b[i & 255] = s++; }
__attribute__((optimize("no-omit-frame-pointer"))) int main(void) { work(); s++; }`
	signalC = `void handler(int n) { down(2); s++; }
int main(void) {
  sigaltstack(&(stack_t){.ss_sp = malloc(65536), .ss_size = 65536}, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
  return raise(SIGUSR1);
}`
	coroutineC = `int main(void) {
  ucontext_t from, to;
  getcontext(&to);
  to.uc_stack = (stack_t){.ss_sp = malloc(65536), .ss_size = 65536}, to.uc_link = &from;
  makecontext(&to, spin, 0);
  swapcontext(&from, &to);
}`
)

// A case that has no warning tries the remedy of the one before it, or is a whole stack that looks short.
func TestShortStacksGetTheirTrueCause(t *testing.T) {
	testenv.NeedPerfEvents(t)
	const keep, omit = "-fno-omit-frame-pointer", "-fomit-frame-pointer"
	for _, c := range []struct{ name, source, flag, callGraph, warning, caller string }{
		{"no frame pointers", plainC, omit, "fp", "no frame pointers in p.sort ", ""},
		{"dumps instead", plainC, omit, "dwarf", "", ";main;"},
		{"frame pointers", plainC, keep, "fp", "", ";main;"},
		{"only main has them", mixedC, omit, "fp", "no frame pointers in p.sort ", ""},
		{"deep chain", deepC, keep, "fp", "cut by the kernel at 127 frames", ""},
		{"lower limit", deepC, keep, "fp,20", "cut by the kernel at 20 frames", ""},
		{"deep dump", deepC, keep, "dwarf,1024", "--call-graph dwarf,65528", ""},
		{"largest dump", deepC, keep, "dwarf,65528", "", ";main;"},
		{"large frame", largeC, omit, "dwarf", "too large", ""},
		{"large frame by chain", largeC, keep, "fp", "", ";main;"},
		{"alternate stack", signalC, omit, "dwarf", "another stack", ""},
		{"thread", threadC, keep, "fp", "", ";run;"},
		{"coroutine", coroutineC, omit, "dwarf", "", ";spin"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testenv.WriteFile(t, dir, "p.c", []byte(spinC+c.source))
			testenv.Run(t, dir, "gcc", "-O1", c.flag, "-pthread", "p.c", "-o", "p.sort")
			testenv.Run(t, dir, "perf", "record", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "1000", "--call-graph", c.callGraph,
				"-o", "perf.data", "./p.sort")
			var stacks, warnings strings.Builder
			command.Run(&console.Console{Stdout: &stacks, Stderr: &warnings}, []string{"-i", filepath.Join(dir, "perf.data"), "--format", "folded"})
			_, short, _ := strings.Cut(warnings.String(), "end early")
			if !strings.Contains(short, c.warning) || c.warning == "" && short != "" || !strings.Contains(stacks.String(), c.caller) {
				t.Errorf("want the warning %q and the frame %q, got:\n%s%s", c.warning, c.caller, &warnings, &stacks)
			}
		})
	}
}
