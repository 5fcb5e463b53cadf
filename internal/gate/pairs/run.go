package pairs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/perfrep/perfrep/internal/input/record"
)

// A run is one execution of a side's command.
type run struct {
	side *side
	err  error

	startAfter <-chan struct{} // may be nil
	// These are closed when the command is about to start and when it has, or if it never will.
	ready, started           chan struct{}
	closeReady, closeStarted func()

	mu      sync.Mutex
	cmd     *exec.Cmd // once it has started
	stopped bool
}

func newRun(s *side) *run {
	r := &run{side: s, ready: make(chan struct{}), started: make(chan struct{})}
	r.closeReady, r.closeStarted = sync.OnceFunc(func() { close(r.ready) }), sync.OnceFunc(func() { close(r.started) })
	return r
}

// record writes the side's unfinished run.
func (r *run) record(recorder *record.Recorder, pinned bool) error {
	defer r.closeReady()
	defer r.closeStarted()
	stdout, err := newTail()
	if err != nil {
		return err
	}
	defer stdout.close()
	stderr, err := newTail()
	if err != nil {
		return err
	}
	defer stderr.close()
	// A recorder that was killed may have left its file.
	r.side.series.Discard()
	file, err := os.OpenFile(r.side.series.Unfinished(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // stacks may hold secrets
	if err != nil {
		return err
	}
	result, err := recorder.Record(record.Run{
		Command: r.side.Args, Stdout: stdout.writer, Stderr: stderr.writer, Start: r.start, Pinned: pinned, Output: file,
	})
	r.stop(os.Kill) // what it left in the background would disturb the next run
	err = cmp.Or(err, file.Close())
	if _, ok := errors.AsType[*record.StartError](err); ok {
		return r.side.cannotStart(err)
	}
	if err != nil || result.Status == 0 {
		return err
	}
	failure := fmt.Sprintf("%v ended with %v", r.side, r.cmd.ProcessState)
	if output := cmp.Or(stderr.text(), stdout.text()); output != "" {
		failure += ":\n" + output
	}
	return errors.New(failure)
}

func (r *run) start(cmd *exec.Cmd) error {
	cmd.Path, cmd.Err = r.side.program, nil // it was looked up in our own PATH
	cmd.Env = append(os.Environ(), r.side.Env...)
	cmd.SysProcAttr = newSession()
	r.closeReady()
	if r.startAfter != nil {
		<-r.startAfter
	}
	defer r.closeStarted()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return errors.New("it was stopped")
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd = cmd
	return nil
}

// stop sends a signal to the command and its children, or keeps it from starting.
func (r *run) stop(signal os.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped = true; r.cmd != nil {
		signalSession(r.cmd.Process.Pid, signal)
	}
}
