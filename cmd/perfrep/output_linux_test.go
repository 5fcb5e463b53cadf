package main

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

func TestDestinationsAndFIFOs(t *testing.T) { runScript(t, "destinations", nil, "bash") }

// The run waits for the end of its input, and gets the signal as soon as its temporary file appears.
func TestSignalLeavesNoTemporaryFile(t *testing.T) {
	testenv.NeedNative(t)
	recording := testenv.ReadFile(t, testenv.Fixture(""), "pipe.data")
	for i := range 12 {
		signal, dir := []syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT}[i%2], t.TempDir()
		awaitFile := watchForNewFile(t, dir)
		cmd := exec.CommandContext(t.Context(), program, "-i", "-", "-o", "out.txt")
		cmd.Dir = dir
		stdin, err := cmd.StdinPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("it can't be started:", err)
		}
		go func() { _, _ = stdin.Write(recording) }()
		awaitFile()
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
		if left, _ := os.ReadDir(dir); len(left) > 0 || cmd.ProcessState.ExitCode() != 128+int(signal) {
			t.Errorf("%v: %v, and left %v", signal, cmd.ProcessState, left)
		}
	}
}

func watchForNewFile(t *testing.T, dir string) (await func()) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		t.Skip(err)
	}
	events := os.NewFile(uintptr(fd), "inotify")
	t.Cleanup(func() { events.Close() })
	if _, err := unix.InotifyAddWatch(fd, dir, unix.IN_CREATE); err != nil {
		t.Skip(err)
	}
	return func() {
		_ = events.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := events.Read(make([]byte, 4096)); err != nil {
			t.Fatal("no file appeared:", err)
		}
	}
}

func TestRecordingsAreNotLost(t *testing.T) {
	testenv.NeedNative(t)
	testenv.NeedPerfEvents(t)
	const prelude = `trap 'echo "failed at line $LINENO" >&2' ERR
		record() { perfrep record -q -e cpu-clock:u "$@"; }
		meanwhile='if "$@" 2>refusal; then exit 1; fi; grep -q "another perfrep" refusal'
	`
	for name, script := range map[string]string{
		"standard output": `record -o /dev/stdout echo noise >out 2>err; grep -q noise err; test ! -e out.old
			perfrep --stats -i out 2>err; test ! -s err`,
		"an open file": `echo earlier >log; record -o /dev/fd/3 true 3>>log; test ! -e log.old
			tail -n +2 log | perfrep --stats -i -`,
		"a dangling link": `ln -s made link; if record -o link ./none; then false; fi; test -L link; test ! -e made
			record -o link true; perfrep --stats -i made`,
		"one file twice": `echo old >perf.data; record sh -c "$meanwhile" - perfrep record -e cpu-clock:u true
			grep -qx old perf.data.old; perfrep --stats; record true`,
		"one folder twice": `record --repeat 1 -o runs/base sh -c "$meanwhile" - perfrep record -e cpu-clock:u --repeat 1 --append -o runs/base true
			record --repeat 1 -o runs/head sh -c "$meanwhile" - perfrep diff --run -e cpu-clock:u --keep runs true true
			perfrep --stats -i runs/base/run-0001.data`,
	} {
		t.Run(name, func(t *testing.T) { testenv.Run(t, t.TempDir(), "bash", "-ec", prelude+script) })
	}
}
