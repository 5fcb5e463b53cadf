package stable

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// functions returns the raw names of the functions that an ELF file defines.
func functions(t *testing.T, path string) []string {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	static, _ := f.Symbols() // one table is enough
	dynamic, _ := f.DynamicSymbols()
	var names []string
	for _, s := range slices.Concat(static, dynamic) {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	if len(names) == 0 {
		t.Fatalf("%s has no functions", path)
	}
	return names
}

// set returns the distinct results of normalize, sorted, and checks that they are final.
func set(t *testing.T, names []string, normalize func(string) string) []string {
	t.Helper()
	var results []string
	for _, name := range names {
		result := normalize(name)
		if again := normalize(result); again != result {
			t.Errorf("%s became %s, and then %s", name, result, again)
		}
		results = append(results, result)
	}
	slices.Sort(results)
	return slices.Compact(results)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// perf shows C++ as c++filt does.
func TestCxxfiltMeetsOurNames(t *testing.T) {
	t.Parallel()
	names := functions(t, strings.TrimSpace(testenv.Run(t, "", "g++", "-print-file-name=libstdc++.so")))
	for _, binary := range []string{"shapes", "libtally-legacy.so", "tally-legacy", "libtally-v0.so", "tally-v0"} {
		names = append(names, functions(t, testenv.Fixture("bin/"+binary))...)
	}
	for batch := range slices.Chunk(names, 2000) {
		theirs := strings.Split(testenv.Run(t, "", "c++filt", batch...), "\n")
		for i, raw := range batch {
			if ours := Symbol(raw); Symbol(theirs[i]) != ours || Symbol(ours) != ours {
				t.Errorf("%s\nc++filt %s\ngave    %s\nours    %s", raw, theirs[i], Symbol(theirs[i]), ours)
			}
		}
	}
}

func TestGoNamesStay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "main.go", `package main; import "fmt"; func main() { fmt.Println() }`)
	testenv.Run(t, dir, "go", "build", "-o", "program", "main.go")
	for _, name := range functions(t, filepath.Join(dir, "program")) {
		if got := ShortSymbol(name); got != name {
			t.Errorf("%s became %s", name, got)
		}
	}
}

const rustProgram = `
struct Table<K>(Vec<K>);
impl<K: PartialEq> Table<K> { fn has(&self, k: K) -> bool { self.0.contains(&k) } }
trait Stage { fn run(&self) -> bool; }
impl Stage for Table<u8> { fn run(&self) -> bool { (|| self.has(1))() } }
fn main() {
    Table(vec![1u8]).run();
    print!("{}", std::fs::read_to_string("/proc/self/comm").unwrap());
}`

func TestRustRebuilds(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "main.rs", rustProgram)
	// build names the file as cargo does.
	build := func(hash string, flags ...string) (own []string, mangling Mangling) {
		file := "a_benchmark-" + hash
		testenv.Run(t, dir, "rustc", append(flags, "--crate-name=a_benchmark", "-Cmetadata="+hash, "-Cextra-filename=-"+hash, "main.rs")...)
		comm := strings.TrimSpace(testenv.Run(t, dir, filepath.Join(dir, file)))
		if Comm(comm) != "a_benchmark" || File(file) != "a_benchmark" {
			t.Errorf("%s and %s became %s and %s", comm, file, Comm(comm), File(file))
		}
		all := functions(t, filepath.Join(dir, file))
		mangling = RustMangling(all)
		if shown := RustMangling(set(t, all, Symbol)); shown != mangling {
			t.Errorf("raw names are %v, but demangled ones %v", mangling, shown)
		}
		return slices.DeleteFunc(all, func(raw string) bool {
			return !strings.HasPrefix(strings.TrimPrefix(Symbol(raw), "<"), "a_benchmark::")
		}), mangling
	}
	first, _ := build("1a2b3c4d5e6f7a8b")
	second, _ := build("90ffee0011223344")
	if len(first) < 4 || slices.Contains(second, first[0]) {
		t.Fatalf("the builds don't differ as they should: %v and %v", first, second)
	}
	if diff := cmp.Diff(set(t, first, Symbol), set(t, second, Symbol)); diff != "" {
		t.Errorf("other metadata:\n%s", diff)
	}
	v0, mangling := build("0123456789abcdef", "-Csymbol-mangling-version=v0")
	if diff := cmp.Diff(set(t, first, ShortSymbol), set(t, v0, ShortSymbol)); diff != "" || mangling != V0 {
		t.Errorf("v0, taken for %v:\n%s", mangling, diff)
	}
}

// jitNames runs a program that prints its process ID, and returns the names in its perf map.
func jitNames(t *testing.T, dir, tool string, args ...string) []string {
	t.Helper()
	path := "/tmp/perf-" + strings.TrimSpace(testenv.Run(t, dir, tool, args...)) + ".map"
	defer os.Remove(path)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(regexp.MustCompile(`(?m)^\S+ \S+ `).ReplaceAllString(string(text), ""), "\n")
}

func TestNodeTiersAreOneFunction(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "app.js", "function fib(n) { return n < 2 ? n : fib(n-1) + fib(n-2) }\nfib(30); console.log(`${process.pid}`)")
	names := jitNames(t, dir, "node", "--perf-basic-prof", "app.js")
	set(t, names, Symbol)
	tiers := slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "fib ") })
	if got := set(t, tiers, Symbol); len(tiers) < 2 || !slices.Equal(got, []string{"JS:fib " + dir + "/app.js"}) {
		t.Errorf("%q became %q", tiers, got)
	}
}

func TestJavaLambdasLoseTheirAddresses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "App.java", `public class App { public static void main(String[] args) {
		java.util.function.IntUnaryOperator f = x -> x * 31 + 1;
		for (int i = 0, s = 0; i < 30000000; i++) s = f.applyAsInt(s);
		System.out.println(ProcessHandle.current().pid());
	} }`)
	names := set(t, jitNames(t, dir, "java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "App.java"), Symbol)
	if !slices.Contains(names, "App$$Lambda.applyAsInt(int)") {
		t.Error("the lambda is missing")
	}
	for _, name := range names {
		if strings.Contains(name, "0x") {
			t.Errorf("%s has an address", name)
		}
	}
}
