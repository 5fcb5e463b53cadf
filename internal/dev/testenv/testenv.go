// Package testenv gives tests the tools and files that they compare with.
//
// A test that needs something the machine lacks is skipped, so that Go alone is
// enough to run the suite. When $CI is set it fails instead: a skip there would
// be a check that silently stopped checking.
//
// With -short, the tests that need a tool or the corpus are skipped, even in CI.
// They are the slow ones, above all under the race detector.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Tool returns the path of the named program. $PERFREP_PERF overrides the
// search for "perf", and of an LLVM tool the newest version is chosen.
func Tool(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short runs no %s", name)
	}
	if override := os.Getenv("PERFREP_PERF"); name == "perf" && override != "" {
		path, err := exec.LookPath(override)
		if err != nil {
			t.Fatalf("PERFREP_PERF: %v", err)
		}
		return path
	}
	if strings.HasPrefix(name, "llvm-") {
		name = newestVersion(name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		unavailable(t, err)
	}
	return path
}

// newestVersion returns the name-N in $PATH with the highest N, or else name.
func newestVersion(name string) string {
	best, newest := name, 0
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // $PATH often lists folders that don't exist.
		for _, e := range entries {
			suffix, ok := strings.CutPrefix(e.Name(), name+"-")
			if version, err := strconv.Atoi(suffix); ok && err == nil && version > newest {
				best, newest = e.Name(), version
			}
		}
	}
	return best
}

// Run runs a [Tool] in dir and returns its standard output. If the tool fails,
// so does the test. The tool is kept from asking debuginfod servers.
func Run(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Tool(t, name), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "DEBUGINFOD_URLS=", "LC_ALL=C")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// Root returns the absolute path of the checkout.
func Root() string { return root }

// root is found before any test can change the working directory.
var root = findRoot()

func findRoot() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}

// Fixture returns the absolute path of a slash-separated name under fixtures/.
func Fixture(name string) string {
	return filepath.Join(root, "fixtures", filepath.FromSlash(name))
}

// Corpus returns $PERFREP_CORPUS, a folder of public recordings. They are not
// part of the repository, so without them the test is skipped even in CI.
func Corpus(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("PERFREP_CORPUS")
	if dir == "" || testing.Short() {
		t.Skip("PERFREP_CORPUS is not set, or -short is")
	}
	return dir
}

// NeedPerfEvents ensures that the test may sample its own children's user space.
func NeedPerfEvents(t testing.TB) {
	t.Helper()
	if err := openPerfEvent(false); err != nil {
		unavailable(t, err)
	}
}

// NeedKernelPerfEvents is like [NeedPerfEvents], for kernel samples too.
func NeedKernelPerfEvents(t testing.TB) {
	t.Helper()
	if err := openPerfEvent(true); err != nil {
		unavailable(t, err)
	}
}

func unavailable(t testing.TB, err error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("required in CI: %v", err)
	}
	t.Skip(err)
}
