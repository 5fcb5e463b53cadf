package record

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A child is the command. Its zero value stands for none, and never ends.
type child struct {
	process *os.Process
	ended   chan struct{}
	status  int // valid once it has ended
}

func start(run Run, pin *affinity) (*child, error) {
	if len(run.Command) == 0 {
		return &child{}, nil
	}
	cmd := exec.Command(run.Command[0], run.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = run.Stdin, run.Stdout, run.Stderr
	if run.Start == nil {
		run.Start = (*exec.Cmd).Start
	}
	if pin != nil {
		if err := pin.enter(); err != nil {
			return nil, err
		}
		defer pin.leave()
	}
	if err := run.Start(cmd); err != nil {
		return nil, &StartError{err}
	}
	c := &child{process: cmd.Process, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		_ = cmd.Wait() // the state says it all
		if c.status = cmd.ProcessState.ExitCode(); cmd.ProcessState != nil && c.status < 0 {
			c.status = 128 + int(cmd.ProcessState.Sys().(syscall.WaitStatus).Signal())
		}
	}()
	return c, nil
}

// end waits for the command and returns its status. A terminal's Ctrl-C has
// reached it already, so it has a moment before it is sent the signal.
func (c *child) end(signal os.Signal, signals <-chan os.Signal) int {
	if c.process == nil {
		return 0
	}
	grace := time.After(250 * time.Millisecond)
	for {
		select {
		case <-c.ended:
			return c.status
		case <-grace:
			_ = c.process.Signal(signal) // fails if it has just ended
		case <-signals:
			_ = c.process.Kill()
		}
	}
}
