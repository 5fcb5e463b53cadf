package demangle

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// rustLibrary returns the file in the Rust toolchain that matches pattern.
func rustLibrary(t testing.TB, pattern string) string {
	t.Helper()
	sysroot := strings.TrimSpace(testenv.Run(t, "", "rustc", "--print", "sysroot"))
	paths, _ := filepath.Glob(filepath.Join(sysroot, "lib", pattern))
	if len(paths) == 0 {
		t.Skipf("no %s in %s", pattern, sysroot)
	}
	return paths[0]
}

// forCXXLibraries runs test on the C++ functions of some large programs.
func forCXXLibraries(t *testing.T, test func(t *testing.T, names []string)) {
	t.Helper()
	for name, find := range map[string]func(t *testing.T) string{
		"LLVM": func(t *testing.T) string { return rustLibrary(t, "libLLVM.so.*") },
		"node": func(t *testing.T) string { return testenv.Tool(t, "node") },
		"libstdc++": func(t *testing.T) string {
			return strings.TrimSpace(testenv.Run(t, "", "g++", "-print-file-name=libstdc++.so"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, slices.DeleteFunc(functions(t, find(t), "_Z"), IsRust))
		})
	}
}

// functions returns the distinct function names with the given prefix in an
// ELF file, cut at their first dot or version.
func functions(t testing.TB, path, prefix string) []string {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Skipf("needs an ELF file: %v", err)
	}
	defer f.Close()
	static, _ := f.Symbols() // either table may be absent
	dynamic, _ := f.DynamicSymbols()
	var names []string
	for _, s := range append(static, dynamic...) {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && strings.HasPrefix(s.Name, prefix) {
			names = append(names, s.Name[:strings.IndexAny(s.Name+".", ".@")])
		}
	}
	if len(names) == 0 {
		t.Fatalf("no %s functions in %s", prefix, path)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// filter runs names through a c++filt, which reads them from a response file.
func filter(t *testing.T, names []string, tool string, args ...string) []string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "names"), []byte(strings.Join(names, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	out := testenv.Run(t, dir, tool, append(args, "@names")...)
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(lines) != len(names) {
		t.Fatalf("%s gave %d lines for %d names", tool, len(lines), len(names))
	}
	return lines
}

func TestRustV0AgreesWithLLVM(t *testing.T) {
	t.Parallel()
	names := functions(t, rustLibrary(t, "librustc_driver-*"), "_R")
	unread := 0
	for i, want := range filter(t, names, "llvm-cxxfilt") {
		got := Name(names[i], Default)
		switch {
		case got == names[i]:
			t.Fatalf("%s is not decoded", got)
		case want == names[i]:
			unread++ // LLVM lacks structured constants
		case got != want:
			t.Fatalf("%s\n got %s\nwant %s", names[i], got, want)
		}
	}
	t.Logf("%d names, of which LLVM cannot read %d", len(names), unread)
}

// disputed matches the constructs that c++filt may print differently. It has
// its own spelling of expressions (X, DT); in a function nested in a template
// it can take a parameter (T_) from the wrong template; and it misnames a
// constructor whose class is a substitution.
var disputed = regexp.MustCompile(`X[a-zLT]|D[Tt]|T\d*_|S\w?_C[12]`)

func TestCXXAgreesWithBinutils(t *testing.T) {
	t.Parallel()
	forCXXLibraries(t, func(t *testing.T, names []string) {
		compareCXX(t, names, Default, "--no-params")
		compareCXX(t, everyNth(names, 10), Full)
	})
}

func compareCXX(t *testing.T, names []string, style Style, args ...string) {
	t.Helper()
	// c++filt leaves the space out of "> >" after an empty pack.
	tight := func(name string) string { return strings.ReplaceAll(name, " >", ">") }
	differing := 0
	for i, want := range filter(t, names, "c++filt", append(args, "--no-verbose")...) {
		got := Name(names[i], style)
		if got == want || want == names[i] || tight(got) == tight(want) {
			continue
		}
		if differing++; !disputed.MatchString(names[i]) {
			t.Fatalf("%s\n got %s\nwant %s", names[i], got, want)
		}
	}
	t.Logf("style %d: %d of %d names differ", style, differing, len(names))
	if differing > len(names)/50 {
		t.Error("too many to be put down to disputed constructs")
	}
}

func everyNth(names []string, n int) []string {
	var sample []string
	for chunk := range slices.Chunk(names, n) {
		sample = append(sample, chunk[0])
	}
	return sample
}

func TestCommonCXXAgreesWithLibrary(t *testing.T) {
	t.Parallel()
	forCXXLibraries(t, func(t *testing.T, names []string) {
		common := 0
		for _, name := range names {
			if checkCommonCXX(t, name) {
				common++
			}
		}
		t.Logf("%d of %d names are common", common, len(names))
		if common < len(names)/2 {
			t.Error("most names need the library")
		}
	})
}

// checkCommonCXX reports whether name is a common one, and fails if the
// library then prints it differently.
func checkCommonCXX(t *testing.T, name string) bool {
	t.Helper()
	got, isCommon := appendCommonCXX(nil, name)
	if !isCommon {
		return false
	}
	if want, _ := appendAnyCXX(nil, name, Default); string(got) != string(want) {
		t.Errorf("%s\n got %s\nwant %s", name, got, want)
	}
	return true
}

func BenchmarkName(b *testing.B) {
	for _, c := range []struct{ name, library, prefix string }{
		{"RustV0", "librustc_driver-*", "_R"},
		{"CXX", "libLLVM.so.*", "_Z"},
	} {
		b.Run(c.name, func(b *testing.B) {
			names := functions(b, rustLibrary(b, c.library), c.prefix)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				const stride = 7919 // a prime, so that a short run sees all kinds
				Name(names[i%len(names)*stride%len(names)], Default)
			}
		})
	}
}
