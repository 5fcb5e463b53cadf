package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

var updateManual = flag.Bool("update-manual", false, "rewrite the output in the manual's console blocks")

// exampleFiles makes the files that the manual's examples name.
const exampleFiles = `
ln -s "$FIXTURES" fixtures
mkdir old new runs build
for folder in . old new; do ln -s "$APP" $folder/app; done
for copy in perf.data runs/run-0001.data runs/run-0002.data; do cp fixtures/callchains.data $copy; done
cp fixtures/archive-v1.zip app.zip
touch input.txt
case $EXAMPLE in *perf.data.tar.bz2*)
	type bzip2 >/dev/null || command_not_found_handle bzip2
	tar cjf perf.data.tar.bz2 -C fixtures/bin .
esac
`

// shellPrelude stops at the first failure, notes a program that isn't installed, and keeps examples from using sudo.
const shellPrelude = `
set -euo pipefail
command_not_found_handle() { echo -n "$1" >"$HOME/not-installed"; return 127; }
sudo() { echo 'an example with sudo must be marked as not run' >&2; return 1; }
`

var (
	looksLikeShell = regexp.MustCompile(`^(\$|perfrep|perf|go) `)
	recordsSamples = regexp.MustCompile(`perf(rep)? record`)
)

func (b codeBlock) isShell() bool {
	return slices.Contains([]string{"sh", "bash", "shell", "console"}, b.language) ||
		b.language == "" && looksLikeShell.MatchString(b.text)
}

// session splits a block with "$ " prompts into its commands and their output. Any other block is all commands.
func (b codeBlock) session() (commands, output string, shown bool) {
	if !strings.HasPrefix(b.text, "$ ") {
		return b.text, "", false
	}
	for line := range strings.Lines(b.text) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			commands += command
		} else {
			output += line
		}
	}
	return commands, output, true
}

// TestManualExamples runs each shell block in a folder of its own.
func TestManualExamples(t *testing.T) {
	testenv.NeedNative(t)
	env := exampleEnvironment(t)
	for _, page := range manualPages(t) {
		for _, b := range page.blocks() {
			if !b.isShell() {
				continue
			}
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(page.name), b.line), func(t *testing.T) {
				if b.notRun != "" {
					t.Skip(b.notRun)
				}
				if !*updateManual {
					t.Parallel()
				}
				commands, want, shown := b.session()
				got := strings.TrimRight(runExample(t, env, commands), "\n")
				if !shown || got == strings.TrimRight(want, "\n") {
					return
				}
				if *updateManual {
					replaceInPage(t, page.name, b.text, strings.TrimSuffix(b.text, want)+got+"\n")
					return
				}
				t.Errorf("%s(-manual +output):\n%s", commands, cmp.Diff(want, got+"\n"))
			})
		}
	}
}

func replaceInPage(t *testing.T, name, old, text string) {
	t.Helper()
	page := strings.Replace(readManualPage(t, name).text, old, text, 1)
	if err := os.WriteFile(filepath.Join(testenv.Root(), name), []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
}

// exampleEnvironment builds the program that the examples profile, and starts the process that they call $pid.
func exampleEnvironment(t *testing.T) []string {
	t.Helper()
	app := filepath.Join(t.TempDir(), "app")
	testenv.Run(t, "testdata/manual", "go", "build", "-o", app, "app.go")
	waiting := exec.CommandContext(t.Context(), app, "wait")
	_, _ = waiting.StdinPipe() // Start fails too if a pipe can't be made.
	ready, _ := waiting.StdoutPipe()
	if err := waiting.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = waiting.Wait() })
	if _, err := io.ReadAll(ready); err != nil {
		t.Fatal(err)
	}
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"GOCACHE=" + strings.TrimSpace(testenv.Run(t, ".", "go", "env", "GOCACHE")),
		"FIXTURES=" + testenv.Fixture(""),
		"APP=" + app,
		"GITHUB_STEP_SUMMARY=summary.md",
		"pid=" + strconv.Itoa(waiting.Process.Pid),
	}
}

// runExample returns the standard output of commands that must all succeed.
func runExample(t *testing.T, env []string, commands string) string {
	t.Helper()
	if recordsSamples.MatchString(commands) {
		testenv.NeedPerfEvents(t)
	}
	var stderr strings.Builder
	home := t.TempDir()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "bash"), "-c", shellPrelude+exampleFiles+commands)
	cmd.Dir, cmd.Stderr = home, &stderr
	cmd.Env = slices.Concat(env, []string{"HOME=" + home, "EXAMPLE=" + commands})
	stdout, err := cmd.Output()
	if missing, err := os.ReadFile(filepath.Join(home, "not-installed")); err == nil {
		testenv.Tool(t, string(missing))
	}
	if err != nil {
		t.Fatalf("%s%v\n%s%s", commands, err, stdout, &stderr)
	}
	return string(stdout)
}
