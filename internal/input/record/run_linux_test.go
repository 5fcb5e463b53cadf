package record

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

// newFaultRecorder samples every page fault, so that any program has samples however briefly it runs.
func newFaultRecorder(t *testing.T, events string, graph CallGraph) *Recorder {
	t.Helper()
	testenv.NeedPerfEvents(t)
	parsed, err := ParseEvents(events)
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(Options{Events: parsed, Period: 1, CallGraph: graph})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// contents is what a recording holds.
type contents struct {
	header        *perfdata.Header
	samples       uint64
	first, last   uint64
	comms, mapped []string
}

func readBack(t *testing.T, data []byte) (c contents) {
	t.Helper()
	r, err := perfdata.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for c.header = r.Header(); ; {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return c
		} else if err != nil {
			t.Fatal(err)
		}
		switch record := record.(type) {
		case *perfdata.Sample:
			c.samples++
			c.first, c.last = min(cmp.Or(c.first, record.Time), record.Time), max(c.last, record.Time)
		case *perfdata.Comm:
			c.comms = append(c.comms, record.Name)
		case *perfdata.Mmap:
			c.mapped = append(c.mapped, record.Path)
		}
	}
}

func shellPath(t *testing.T) string {
	t.Helper()
	path, err := filepath.EvalSymlinks("/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCommandIsRecordedWhole(t *testing.T) {
	for _, events := range []string{"page-faults:u", "page-faults:u,minor-faults:u"} { // a second event moves the fields
		file, err := os.Create(filepath.Join(t.TempDir(), "perf.data"))
		if err != nil {
			t.Fatal(err)
		}
		result, err := newFaultRecorder(t, events, CallGraph{Enabled: true}).Record(Run{Command: []string{"/bin/sh", "-c", "exit 7"}, Output: file})
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(file.Name())
		if err != nil {
			t.Fatal(err)
		}
		c := readBack(t, data)
		if result.Status != 7 || result.Samples == 0 || result.Samples != c.samples {
			t.Errorf("%s: got %+v, and %d samples in the file", events, result, c.samples)
		}
		if h := c.header; h.FirstSample != c.first || h.LastSample != c.last {
			t.Errorf("%s: the header says %d to %d, and the samples %d to %d", events, h.FirstSample, h.LastSample, c.first, c.last)
		}
		if !slices.Contains(c.comms, "sh") || !slices.Contains(c.mapped, shellPath(t)) {
			t.Errorf("%s: the shell isn't among %q and %q", events, c.comms, c.mapped)
		}
		t.Run("perf", func(t *testing.T) {
			tids := strings.Fields(testenv.Run(t, "", "perf", "script", "-G", "-F", "tid", "-i", file.Name()))
			if uint64(len(tids)) != c.samples {
				t.Errorf("%s: perf finds %d samples, not %d", events, len(tids), c.samples)
			}
		})
	}
}

// waitingShell returns a command that waits for input, its streams, and a function that waits until it runs.
func waitingShell(t *testing.T) (command []string, stdin, stdout *os.File, started func()) {
	t.Helper()
	stdin, keyboard, err1 := os.Pipe()
	screen, stdout, err2 := os.Pipe()
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, f := range []*os.File{stdin, keyboard, screen, stdout} {
			f.Close()
		}
	})
	return []string{"/bin/sh", "-c", "echo; read line"}, stdin, stdout, func() { _, _ = bufio.NewReader(screen).ReadByte() }
}

func TestSignalEndsTheCommandAndKeepsTheRecording(t *testing.T) {
	recorder := newFaultRecorder(t, "page-faults:u", CallGraph{})
	command, stdin, stdout, started := waitingShell(t)
	signals := make(chan os.Signal, 1)
	go func() {
		started()
		signals <- unix.SIGTERM
	}()
	var stream bytes.Buffer
	result, err := recorder.Record(Run{Command: command, Stdin: stdin, Stdout: stdout, Output: &stream, Pipe: true, Signals: signals})
	if err != nil || result.Signal != unix.SIGTERM || result.Status != 128+int(unix.SIGTERM) {
		t.Fatalf("got %+v, %v", result, err)
	}
	if c := readBack(t, stream.Bytes()); c.samples == 0 || c.samples != result.Samples {
		t.Errorf("the stream has %d samples of %d", c.samples, result.Samples)
	}
}

func TestAttachingDescribesTheProcess(t *testing.T) {
	recorder := newFaultRecorder(t, "page-faults:u", CallGraph{})
	command, stdin, stdout, started := waitingShell(t)
	shell := exec.Command(command[0], command[1:]...)
	shell.Stdin, shell.Stdout = stdin, stdout
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = shell.Process.Kill(), shell.Wait() }()
	started()
	var stream bytes.Buffer
	if _, err := recorder.Record(Run{Target: Target{PIDs: []int{shell.Process.Pid}}, Command: []string{"/bin/true"}, Output: &stream, Pipe: true}); err != nil {
		t.Fatal(err)
	}
	if c := readBack(t, stream.Bytes()); !slices.Equal(c.comms, []string{"sh"}) || !slices.Contains(c.mapped, shellPath(t)) {
		t.Errorf("got the names %q and the files %q", c.comms, c.mapped)
	}
}

func TestPinnedCommandHasOneCPU(t *testing.T) {
	var status strings.Builder
	run := Run{Command: []string{"cat", "/proc/self/status"}, Stdout: &status, Pinned: true, Output: io.Discard, Pipe: true}
	if _, err := newFaultRecorder(t, "page-faults:u", CallGraph{}).Record(run); err != nil {
		t.Fatal(err)
	}
	if _, err := strconv.Atoi(field(status.String(), "Cpus_allowed_list")); err != nil {
		t.Errorf("its CPUs are not one: %v", err)
	}
}

func TestMissingCommandIsAStartError(t *testing.T) {
	run := Run{Command: []string{filepath.Join(t.TempDir(), "absent")}, Output: io.Discard, Pipe: true}
	_, err := newFaultRecorder(t, "page-faults:u", CallGraph{}).Record(run)
	if _, ok := errors.AsType[*StartError](err); !ok || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
