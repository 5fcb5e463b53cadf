package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const (
	fibJS = `function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
for (let i = 0; i < 30; i++) fib(29)`
	// churnJS collects each function after its run, so that later ones take its addresses.
	churnJS = `for (let i = 0; i < 40; i++) {
  new Function("return function f" + i + "(n) { let s = 0; while (n--) s ^= n; return s }")()(3e6)
  gc()
}`
	fibJava = `public class Fib {
  static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
  public static void main(String[] args) { for (int i = 0; i < 30; i++) fib(30); }
}`
)

// recordJIT records a command in a folder of its own, and returns the recording's path.
func recordJIT(t *testing.T, dir string, args ...string) string {
	t.Helper()
	testenv.NeedPerfEvents(t)
	data := filepath.Join(dir, "perf.data")
	// The shell tells its PID, which is the runtime's, so that the map can be removed.
	command := slices.Index(args, "--") + 1
	args[command] = testenv.Tool(t, args[command])
	args = slices.Insert(args, command, "sh", "-c", `echo $$ >pid; exec "$@"`, "sh")
	t.Cleanup(func() {
		pid, _ := os.ReadFile(filepath.Join(dir, "pid"))
		_ = os.Remove("/tmp/perf-" + string(bytes.TrimSpace(pid)) + ".map") // only some runs write one
	})
	testenv.Run(t, dir, "perf", slices.Concat(
		[]string{"record", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "2000", "-o", data}, args)...)
	return data
}

// jitSamples counts the samples of each named function in JIT code.
func jitSamples(tables []eventTable) map[string]uint64 {
	samples := map[string]uint64{}
	for label, w := range tables[0].Rows {
		if (strings.HasPrefix(label.DSO, "[JIT]") || strings.HasPrefix(label.DSO, "jitted-")) && !vagueSymbol.MatchString(label.Symbol) {
			samples[strings.TrimPrefix(label.Symbol, "[.] ")] += w.Samples
		}
	}
	return samples
}

func perfJITSamples(t *testing.T, data string) map[string]uint64 {
	t.Helper()
	return jitSamples(parseRawReport(t, testenv.Run(t, "", "perf", slices.Concat([]string{"report", "-i", data}, rawReport)...)))
}

func checkJITNames(t *testing.T, samples map[string]uint64, wanted string) {
	t.Helper()
	if !slices.ContainsFunc(slices.Collect(maps.Keys(samples)), func(name string) bool { return strings.Contains(name, wanted) }) {
		t.Errorf("no name has %q: %v", wanted, samples)
	}
	for name := range samples {
		if shown := demangle.Name(name, demangle.Default); shown != name {
			t.Errorf("%q is shown as %q", name, shown)
		}
	}
}

func TestPerfMapsAgreeWithPerf(t *testing.T) {
	for name, command := range map[string][]string{
		"node": {"--", "node", "--perf-basic-prof", "-e", fibJS},
		"java": {"--", "java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "Fib.java"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "Fib.java"), []byte(fibJava), 0o600); err != nil {
				t.Fatal(err)
			}
			data := recordJIT(t, dir, command...)
			got := jitSamples(perfrepTables(t, "-i", data))
			if diff := cmp.Diff(perfJITSamples(t, data), got); diff != "" {
				t.Errorf("-perf +perfrep:\n%s", diff)
			}
			checkJITNames(t, got, "fib")
		})
	}
}

func TestJITDumpAgreesWithPerfInject(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	data := recordJIT(t, dir, "-k", "mono", "--", "node", "--perf-prof", "--expose-gc", "-e", churnJS)
	got := jitSamples(perfrepTables(t, "-i", data))
	checkJITNames(t, got, "f39")

	injected := filepath.Join(dir, "injected.data")
	testenv.Run(t, dir, "perf", "--buildid-dir", filepath.Join(dir, "cache"), "inject", "--jit", "-i", data, "-o", injected)
	want := perfJITSamples(t, injected)
	// V8's dump also lists code that is part of node's own file, where we leave it.
	for _, samples := range []map[string]uint64{want, got} {
		maps.DeleteFunc(samples, func(name string, _ uint64) bool {
			return strings.HasPrefix(name, "Builtin:") || strings.HasPrefix(name, "BytecodeHandler:")
		})
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-perf +perfrep:\n%s", diff)
	}
}

func TestJITDumpWithoutMonotonicClock(t *testing.T) {
	t.Parallel()
	data := recordJIT(t, t.TempDir(), "--", "node", "--perf-prof", "-e", fibJS)
	checkJITNames(t, jitSamples(perfrepTables(t, "-i", data)), "fib")
}
