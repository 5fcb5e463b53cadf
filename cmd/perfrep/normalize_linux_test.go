package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// whereSource prints where it is loaded and where a function is, and waits.
const whereSource = `#include <stdio.h>
extern "C" char __ehdr_start;
volatile int sink;
namespace ledger {
inline __attribute__((always_inline)) void inner(int i) { sink = sink * i + 3; }
inline __attribute__((always_inline)) void middle(int i) { inner(i); sink = sink ^ 5; inner(i + 7); }
__attribute__((noinline)) void outer(int n) {
	for (int i = 0; i < n; i++)
		middle(i);
}
}
int main() {
	printf("%p %p\n", &__ehdr_start, ledger::outer);
	fflush(stdout);
	ledger::outer(getchar());
}
`

// normalizeWhere builds and runs that program. It returns the lines for the
// start of its function, and llvm-symbolizer's answers in symbolize's form.
func normalizeWhere(t *testing.T, path, id string) (lines, want string) {
	t.Helper()
	source := filepath.Join(t.TempDir(), "where.cc")
	if err := os.WriteFile(source, []byte(whereSource), 0o600); err != nil {
		t.Fatal(err)
	}
	// With lld the offsets of code differ from its addresses.
	testenv.Tool(t, "ld.lld")
	testenv.Run(t, "", "g++", "-O2", "-g", "-fPIE", "-pie", "-fuse-ld=lld", "-Wl,--build-id="+id, "-o", path, source)
	cmd := exec.Command(path)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Wait() }()
	defer stdin.Close()
	var base, function uint64
	if _, err := fmt.Fscan(bufio.NewReader(stdout), &base, &function); err != nil {
		t.Fatal(err)
	}
	ours, theirs := []string{"normalize", strconv.Itoa(cmd.Process.Pid)}, []string{"--output-style=JSON", "--obj", path}
	for address := function; address < function+48; address++ {
		ours, theirs = append(ours, fmt.Sprintf("%x", address)), append(theirs, fmt.Sprintf("%#x", address-base))
	}
	return reportText(t, ours...), llvmAnswers(t, theirs)
}

func llvmAnswers(t *testing.T, args []string) string {
	t.Helper()
	var answers []struct {
		Symbol []struct {
			FunctionName, FileName string
			Line                   int
		}
	}
	if err := json.Unmarshal([]byte(testenv.Run(t, "", "llvm-symbolizer-19", args...)), &answers); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, answer := range answers {
		for i, s := range answer.Symbol {
			if i > 0 {
				text.WriteString(" (inlined by) ")
			}
			fmt.Fprintf(&text, "%s at %s:%d\n", s.FunctionName, s.FileName, s.Line)
		}
	}
	return text.String()
}

func TestNormalizeThenSymbolize(t *testing.T) {
	t.Setenv("DEBUGINFOD_URLS", "")
	path, elsewhere := filepath.Join(t.TempDir(), "my  program"), t.TempDir()
	expect := func(name, lines, want, warning string, args ...string) {
		t.Helper()
		got, stderr, result := runWith(t, []byte(lines), append([]string{"symbolize", "--names=full"}, args...)...)
		if diff := cmp.Diff(want, got); diff != "" || result != console.Done || !strings.Contains(stderr, warning) || (stderr == "") != (warning == "") {
			t.Errorf("%s: status %d, %q; (-want +got):\n%s", name, result, stderr, diff)
		}
	}
	lines, want := normalizeWhere(t, path, "0x0123456789abcdef")
	if !strings.HasPrefix(lines, "0123456789abcdef 0x") || !strings.Contains(want, " (inlined by) ledger::middle(int)") {
		t.Fatalf("got %s and %s", lines, want)
	}
	nameless := strings.Repeat("??\n", strings.Count(lines, "\n"))
	expect("as printed", lines, want, "")
	expect("with CR", strings.ReplaceAll(lines, "\n", "\r"), want, "")
	expect("edited", "\uFEFF"+strings.NewReplacer("\n", " \r\n\r\n", " 0x", "\t").Replace(lines), want, "")
	for id, warning := range map[string]string{"-": "differs", "0000": "differs", "?": "not read"} {
		expect(id, strings.ReplaceAll(lines, "0123456789abcdef", id), nameless, warning)
	}

	if err := os.Rename(path, filepath.Join(elsewhere, "renamed")); err != nil {
		t.Fatal(err)
	}
	bareLines, bareWant := normalizeWhere(t, path, "none")
	expect("without an ID", bareLines, bareWant, "")
	expect("rebuilt", lines, nameless, "differs")
	expect("moved", lines, want, "", "--binary-path", elsewhere)
}

func TestNormalizeRefuses(t *testing.T) {
	for args, want := range map[string]string{
		"": "needs a PID", "1": "needs a PID", "0 1": "not a PID", "x 1": "not a PID",
		"2147483647 1": "no such process", "2147483647 0x": "not a hexadecimal",
	} {
		var stdout, stderr strings.Builder
		result := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, strings.Fields("normalize "+args))
		if result != console.NoResult || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: status %d, %q", args, result, &stderr)
		}
	}
}
