package main

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// recordApp records dir's program app, and returns what perfrep makes of that in a format.
func recordApp(t *testing.T, dir, format string) string {
	t.Helper()
	testenv.Run(t, dir, "perf", "record", "-qN", "--call-graph", "dwarf,1024", "-o", "perf.data", "-e", "cpu-clock:u", "./app")
	return reportText(t, "-i", filepath.Join(dir, "perf.data"), "--dsos", "app", "--format", format)
}

func TestClangUsesTheLLVMProfile(t *testing.T) {
	testenv.NeedPerfEvents(t)
	t.Parallel()
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "app.c", []byte(`volatile unsigned sink;
static void mix(unsigned i) {
  sink = sink * 31 + i;
}
int main(int argc, char **argv) {
  for (unsigned i = 0; i < 50000000; i++) {
    if (sink == 7 && argc > 1) sink = **argv; else mix(i);
  }
}
`))
	flags := "-O2 -gline-tables-only -fdebug-info-for-profiling app.c "
	testenv.Run(t, dir, "clang", strings.Fields(flags+"-o app")...)
	text := recordApp(t, dir, "llvm")
	if !regexp.MustCompile(`(?s)^main:[1-9]\d*:[1-9]\d*\n.* 2\.\d+: mix:[1-9]\d*\n  1: [1-9]`).MatchString(text) {
		t.Errorf("main lacks a head count, or mix at its line and discriminator:\n%s", text)
	}
	testenv.WriteFile(t, dir, "app.prof", []byte(text))
	testenv.Run(t, dir, "llvm-profdata", "merge", "--sample", "app.prof", "-o", "app.profdata")
	testenv.Run(t, dir, "clang", strings.Fields(flags+"-c -fprofile-sample-use=app.prof -foptimization-record-file=remarks")...)

	// clang tells which counts it has matched to the source.
	applied := map[string]int{}
	remarks := regexp.MustCompile(`AppliedSamples\nDebugLoc: +\{ File: app.c, Line: (\d+)(?s:.*?)NumSamples: +'(\d+)'`)
	for _, m := range remarks.FindAllStringSubmatch(string(testenv.ReadFile(t, dir, "remarks")), -1) {
		count, _ := strconv.Atoi(m[2])
		applied[m[1]] += count
	}
	if applied["3"] == 0 || applied["6"] == 0 || applied["7"] == 0 {
		t.Errorf("clang applied, by line, %v of\n%s", applied, text)
	}
}

func TestGoUsesThePprofProfile(t *testing.T) {
	testenv.NeedPerfEvents(t)
	t.Parallel()
	for _, link := range []string{"-ldflags=", "-ldflags=-s -w"} {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "app.go", []byte(`package main

var sink int

//go:noinline
func mix(n int) {
	for i := range n {
		sink = sink*31 + i
	}
}

func step(n int) {
	sink++
	mix(n)
}

func main() {
	for range 50000 {
		sink++
		step(1000)
	}
}
`))
		testenv.Run(t, dir, "go", "build", link, "-o", "app", "app.go")
		testenv.WriteFile(t, dir, "app.pprof", []byte(recordApp(t, dir, "pprof")))
		// This is the step of go build -pgo that reads the profile. The rest would compile the runtime anew.
		edges := testenv.Run(t, dir, "go", "tool", "preprofile", "-i", "app.pprof")
		if !strings.Contains(edges, "main.step\nmain.mix\n2 ") {
			t.Errorf("with %s, Go doesn't find the call 2 lines into the inlined step:\n%s", link, edges)
		}
	}
}
