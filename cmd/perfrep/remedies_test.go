package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/command"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/reportcmd"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// failure returns what a command line that gives no result says.
func failure(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	if got := command.Run(&console.Console{Stdout: io.Discard, Stderr: &stderr}, args); got != console.NoResult {
		t.Fatalf("%v: status %d", args, got)
	}
	return stderr.String()
}

// warnings returns what a report says on standard error.
func warnings(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	if got := command.Run(&console.Console{Stdout: io.Discard, Stderr: &stderr}, args); got != console.Done {
		t.Fatalf("%v: status %d: %s", args, got, &stderr)
	}
	return stderr.String()
}

func TestRefusedOptionsSayWhatToUse(t *testing.T) {
	known := reportText(t, "help", "report")
	for _, names := range reportcmd.New().Describe().Lacking {
		_, instead, ok := strings.Cut(failure(t, "--"+names[strings.Index(names, ",")+1:]), "is not supported; ")
		if !ok {
			t.Errorf("%s is refused with no word of what to use", names)
		}
		ours, _, _ := strings.Cut(instead, "perf ")
		for _, option := range regexp.MustCompile(`--[a-z-]+`).FindAllString(ours, -1) {
			if !strings.Contains(known, option+" ") {
				t.Errorf("%s: %s is offered, and isn't an option", names, option)
			}
		}
	}
}

func TestAnEmptySpanGivesTheRecordings(t *testing.T) {
	for _, name := range []string{"c.data", "pipe-6.12.data"} {
		args := []string{"-i", testenv.Fixture(name), "--sort", "comm", "-n", "-q"}
		said := failure(t, append(args, "--time", "1,2")...)
		_, span, _ := strings.Cut(strings.TrimSpace(said), "is --time ")
		if strings.Contains(said, "--cpu") || reportText(t, append(args, "--time", span)...) != reportText(t, args...) {
			t.Errorf("%s: %s", name, said)
		}
	}
}

func TestAStrippedFileGivesItsBuildID(t *testing.T) {
	id := regexp.MustCompile(`Build ID: (\w+)`).FindStringSubmatch(testenv.Run(t, "", "readelf", "-n", testenv.Fixture("bin/shapes")))[1]
	args := shapesIn(strippedShapes(t))
	if said := warnings(t, args...); !strings.Contains(said, id) {
		t.Errorf("%s is not in:\n%s", id, said)
	}
	debug := t.TempDir()
	testenv.Run(t, debug, "objcopy", "--only-keep-debug", testenv.Fixture("bin/shapes"), "shapes.debug")
	if said := warnings(t, append(args, "--binary-path", debug)...); said != "" {
		t.Errorf("with the debug symbols:\n%s", said)
	}
}

func TestTheRemedyForAMissingJITMapGivesNames(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "Fib.java", []byte(fibJava))
	testenv.Run(t, dir, "javac", "Fib.java")
	said := warnings(t, "-i", recordJIT(t, dir, "--", "java", "Fib"))
	for _, c := range []struct {
		runtime, wanted string
		program         []string
	}{{"java", "Fib.fib", []string{"Fib"}}, {"node", "fib", []string{"-e", fibJS}}} {
		offered := regexp.MustCompile(c.runtime + `( -[^ ,]+)+`).FindString(said)
		if offered == "" {
			t.Fatalf("nothing for %s in:\n%s", c.runtime, said)
		}
		run := slices.Concat([]string{"--"}, strings.Fields(offered), c.program)
		if text := reportText(t, "-i", recordJIT(t, dir, run...)); !strings.Contains(text, c.wanted) {
			t.Errorf("%s names no %s", offered, c.wanted)
		}
	}
}
