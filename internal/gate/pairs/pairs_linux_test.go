package pairs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/input/record"
	"github.com/perfrep/perfrep/profile"
)

// enterFolder gives the test an empty working folder, which gets the temporary files too.
func enterFolder(t *testing.T) {
	t.Helper()
	testenv.NeedPerfEvents(t)
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("TMPDIR", dir)
}

func tryNew(t *testing.T, base, head string, o Options) (*Recorder, error) {
	t.Helper()
	recorder, err := record.New(record.Options{Frequency: 1000})
	if err == nil {
		o.Base, err = ParseCommand(base)
	}
	if err == nil {
		o.Head, err = ParseCommand(head)
	}
	if err != nil {
		t.Fatal(err)
	}
	return New(recorder, o)
}

func mustNew(t *testing.T, base, head string, o Options) *Recorder {
	t.Helper()
	r, err := tryNew(t, base, head, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func next(t *testing.T, r *Recorder) (base, head string) {
	t.Helper()
	base, head, err := r.Next(time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return base, head
}

func read(path string) string {
	data, _ := os.ReadFile(path) // a missing file is empty
	return string(data)
}

func wantFiles(t *testing.T, pattern string, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob(pattern); !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", pattern, got, want)
	}
}

// endless never ends, and writes to the file pid the ID of a child in another process group.
const endless = `sh -c 'trap "" TERM; timeout 9999 sh -c "trap \"\" TERM; echo \$\$ >new; mv new pid; exec sleep 9999"; :'`

func awaitFile(path string) {
	for read(path) == "" {
		time.Sleep(time.Millisecond)
	}
}

// awaitDeath hangs if the process in the file pid lives on.
func awaitDeath() {
	for pid := strings.TrimSpace(read("pid")); pid != "" && read("/proc/"+pid+"/cmdline") != ""; {
		time.Sleep(time.Millisecond)
	}
}

func TestTurnsAlternateAndOnlyTheLastPairStays(t *testing.T) {
	enterFolder(t)
	r := mustNew(t, `S=b sh -c 'printf $S >>order'`, `S=h sh -c 'cat; printf $S >>order'`, Options{})
	next(t, r)
	next(t, r)
	base, head := next(t, r)
	if got := read("order"); got != "bhhbbh" {
		t.Errorf("the order was %s", got)
	}
	wantFiles(t, os.TempDir()+"/perfrep-*/*/*", base, head)
	r.Close()
	wantFiles(t, "*", "order")
}

func TestOnlyWholePairsAreKept(t *testing.T) {
	enterFolder(t)
	next(t, mustNew(t, "true", "true", Options{Keep: "runs"}))
	r := mustNew(t, "mkdir once", "true", Options{Keep: "runs"})
	next(t, r)
	if _, _, err := r.Next(time.Time{}); err == nil {
		t.Error("the second mkdir succeeded")
	}
	r.Close()
	if _, err := tryNew(t, "true", "./missing", Options{Keep: "runs"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, "runs/*/*", "runs/base/run-0001.data", "runs/base/run-0001.data.old", "runs/head/run-0001.data", "runs/head/run-0001.data.old")
}

// No sample marks a sleep at either end.
func TestRecordingSpansTheCommandsLife(t *testing.T) {
	enterFolder(t)
	const work = `i=0; while test $i -lt 3000; do i=$((i+1)); done`
	for _, command := range []string{"sleep 0.2", "sh -c 'sleep 0.2; " + work + "'", "sh -c '" + work + "; exec sleep 0.2'"} {
		_, head := next(t, mustNew(t, "true", command, Options{}))
		p, err := profile.ReadFile(head, profile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if p.Stats.Duration < 200*time.Millisecond {
			t.Errorf("%s: the records span %v", command, p.Stats.Duration)
		}
	}
}

func TestOwnPathFindsTheProgram(t *testing.T) {
	enterFolder(t)
	testenv.Run(t, ".", "sh", "-c", `mkdir bin; printf '#!/bin/sh\necho ran >log' >bin/false; chmod +x bin/false`)
	next(t, mustNew(t, "PATH=bin:$PATH false", "true", Options{}))
	if _, err := tryNew(t, "PATH=bin true", "true", Options{}); err == nil || !strings.Contains(err.Error(), "base command (PATH=bin true) can't start") {
		t.Errorf("got %v", err)
	}
}

func TestTogetherSharesOneCPUAndPinsNoThreadOfOurs(t *testing.T) {
	enterFolder(t)
	cpus := func(path string) string {
		return regexp.MustCompile(`Cpus_allowed_list:\s*(.*)`).FindStringSubmatch(read(path))[1]
	}
	before := cpus("/proc/self/status")
	testenv.Run(t, ".", "mkfifo", "fifo") // neither side can end without the other
	r := mustNew(t, `sh -c 'cat /proc/self/status >base; echo >fifo'`, `sh -c 'cat /proc/self/status >head; cat fifo'`, Options{Together: true})
	for range 2 {
		next(t, r)
		if _, err := strconv.Atoi(cpus("base")); err != nil || cpus("base") != cpus("head") {
			t.Errorf("the sides had CPUs %s and %s", cpus("base"), cpus("head"))
		}
	}
	threads, _ := filepath.Glob("/proc/self/task/*/status")
	for _, thread := range threads {
		if got := cpus(thread); got != before {
			t.Errorf("%s has CPUs %s, not %s", thread, got, before)
		}
	}
}

func TestFailureCarriesTheCommandsMessage(t *testing.T) {
	enterFolder(t)
	testenv.Run(t, ".", "sh", "-c", "echo text >bad; chmod +x bad")
	for command, want := range map[string]string{
		`sh -c 'echo out; echo a >&2; echo b >&2; exit 3'`: `ended with exit status 3:\na\nb$`,
		`sh -c 'echo FAIL; exit 1'`:                        `status 1:\nFAIL$`,
		`sh -c 'kill -KILL $$'`:                            `ended with signal: killed$`,
		`sh -c 'seq 100000; exit 1'`:                       `:\n\.\.\.\n99961\n(\d+\n)+100000$`,
		`sh -c 'sleep 9999 & echo left; exit 1'`:           `:\nleft$`,
		`./bad`:                                            `can't start: .*exec format error$`,
	} {
		_, _, err := mustNew(t, "true", command, Options{}).Next(time.Time{})
		if err == nil || !strings.HasPrefix(err.Error(), "the head command ("+command+") ") || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", command, err, want)
		}
	}
}

func TestFailureStopsTheOtherSide(t *testing.T) {
	enterFolder(t)
	r := mustNew(t, endless, `sh -c 'until test -e pid; do sleep 0.01; done; exit 1'`, Options{Together: true})
	if _, _, err := r.Next(time.Time{}); err == nil || !strings.HasPrefix(err.Error(), "the head command") {
		t.Errorf("got %v", err)
	}
	awaitDeath()
}

func TestDeadlineKillsTheCommand(t *testing.T) {
	enterFolder(t)
	_, _, err := mustNew(t, endless, "true", Options{}).Next(time.Now().Add(300 * time.Millisecond))
	if !errors.Is(err, ErrDeadline) || !strings.Contains(err.Error(), "the base command") {
		t.Errorf("got %v", err)
	}
	awaitDeath()
}

func TestSignalLeavesNothingBehind(t *testing.T) {
	enterFolder(t)
	signals := make(chan os.Signal)
	r := mustNew(t, "true", endless, Options{Signals: signals, Keep: "runs"})
	go func() {
		awaitFile("pid")
		signals <- syscall.SIGTERM
	}()
	_, _, err := r.Next(time.Time{})
	if stopped, ok := errors.AsType[*SignalError](err); !ok || stopped.Signal != syscall.SIGTERM {
		t.Errorf("got %v", err)
	}
	awaitDeath()
	wantFiles(t, "runs/*/*")
}
