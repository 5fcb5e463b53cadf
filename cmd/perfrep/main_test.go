package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

const program = console.Program

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){program: main})
}

func TestScripts(t *testing.T) {
	testenv.NeedNative(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("FIX", testenv.Fixture(""))
			env.Setenv("SYMFS", "--symfs="+testenv.Fixture("bin")+",flat")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "truncate": truncate},
	})
}

// exits is the script command "exits STATUS ARGUMENT...", which runs perfrep.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(program, args[1:]...); err != nil {
		got = err.Error()
	}
	if want := "exit status " + args[0]; got != want {
		ts.Fatalf("got %s, want %s", got, want)
	}
}

// truncate is the script command "truncate FILE SIZE".
func truncate(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.ParseInt(args[1], 10, 64)
	ts.Check(err)
	ts.Check(os.Truncate(ts.MkAbs(args[0]), size))
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	expectQuietOnClosedPipe(t, "-i", testenv.Fixture("c.data"), "--sort", "dso")
}

func expectQuietOnClosedPipe(t *testing.T, args ...string) {
	t.Helper()
	testenv.NeedNative(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("got %v, and on stderr %q", err, &stderr)
	}
}

func TestManualHasEveryOption(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "options.md"))
	if err != nil {
		t.Fatal(err)
	}
	words := strings.FieldsFunc(string(manual), func(r rune) bool { return strings.ContainsRune("` \n", r) })
	for _, cmd := range command.Describe().Commands {
		for o := range cmd.Options() {
			if !slices.Contains(words, "--"+o.Name) && !slices.Contains(words, "--no-"+o.Name) {
				t.Errorf("docs/options.md lacks --%s", o.Name)
			}
		}
	}
}

// reportText runs perfrep in this process.
func reportText(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if result := command.Run(&console.Console{Stdout: &stdout, Stderr: &stderr}, args); result != console.Done {
		t.Fatalf("status %d: %s", result, &stderr)
	}
	return stdout.String()
}
