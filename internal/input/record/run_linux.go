package record

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/elastic/go-perf"
	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/perfdata"
)

// Record makes one recording. When it returns, the command has ended.
func (r *Recorder) Record(run Run) (result Result, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if !run.Pinned {
		return r.record(run, nil)
	}
	pin, err := newAffinity()
	if err != nil {
		return Result{}, err
	}
	defer func() { err = cmp.Or(err, pin.restore()) }()
	return r.record(run, pin)
}

func (r *Recorder) record(run Run, pin *affinity) (Result, error) {
	running, err := findThreads(run.Target)
	if err != nil {
		return Result{}, err
	}
	s, err := r.openFor(running, pin)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	c, err := r.begin(s, run, running)
	if err != nil {
		return Result{}, err
	}
	command, err := start(run, pin)
	if err != nil {
		return Result{}, err
	}
	c.schedule = newSchedule(r.options.Windows)
	if run.Target.IsEmpty() { // perf's name for the moment between exec and the new name
		pid := int32(command.process.Pid)
		err = c.out.Write(&perfdata.Comm{PID: pid, TID: pid, Name: "perf-exec"})
	}
	switch {
	case err != nil:
	case len(r.options.Windows) > 0: // this thread's events come on too, so it sleeps
		followed := make(chan error)
		go func() { followed <- c.follow(command, run.Signals) }()
		err = <-followed
	default:
		err = c.follow(command, run.Signals)
	}
	c.result.Status = command.end(cmp.Or[os.Signal](c.result.Signal, unix.SIGTERM), run.Signals)
	return c.result, err
}

// openFor opens the events for running threads, or with none for the command that
// the calling thread starts next. Go can't hold a child between fork and exec, so
// the child inherits them from this thread, and its exec turns its copies on.
// Ours stay off, unless a schedule turns all on; then our samples are dropped.
func (r *Recorder) openFor(running attachment, pin *affinity) (*eventSet, error) {
	if len(running.pids) == 0 {
		return r.open(threadSet{sampled: []int{unix.Gettid()}}, true, pin)
	}
	s, err := r.open(running.threadSet, false, nil)
	if errors.Is(err, unix.ESRCH) {
		return nil, errors.New("the threads to sample have ended")
	}
	return s, err
}

// begin writes the header, and the state of what already runs.
func (r *Recorder) begin(s *eventSet, run Run, running attachment) (c *copier, err error) {
	c = &copier{eventSet: s, header: r.header(), files: buildIDs{}, ownPID: uint32(os.Getpid()), lastRound: time.Now()}
	c.offCPU, c.attached = r.options.OffCPU, len(running.pids) > 0
	c.result = Result{LeftOut: running.leftOut, Denied: running.denied}
	c.header.Events, c.header.Pipe = s.events, run.Pipe
	if c.out, err = perfdata.NewWriter(run.Output, c.header); err != nil {
		return nil, err
	}
	if r.tracingData != nil {
		if err := c.out.WriteTracingData(r.tracingData); err != nil {
			return nil, err
		}
	}
	for _, m := range r.kernel {
		if err := c.out.Write(m); err != nil {
			return nil, err
		}
	}
	if len(running.pids) == 0 {
		return c, nil
	}
	// In this order, a mapping may be told twice but is never missed.
	if err := each(s.trackers, tracker.Enable); err != nil {
		return nil, err
	}
	known := mappedFiles{}
	for _, pid := range running.pids {
		state, err := synthesizeProcess(pid, r.options.CallGraph.StackSize > 0, known)
		if err = cmp.Or(err, c.writeSynthesized(state)); err != nil {
			return nil, err
		}
	}
	if len(r.options.Windows) > 0 {
		return c, nil
	}
	if err := each(s.leaders, (*perf.Event).Enable); err != nil || !c.offCPU {
		return c, err
	}
	return c, c.writeSleepers(running.sampled, s.now())
}

// follow records until the command or the sampled threads end, or a signal comes.
func (c *copier) follow(command *child, signals <-chan os.Signal) error {
	stop, stopper, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stop.Close()
	copied, cause := make(chan struct{}), make(chan os.Signal, 1)
	go func() {
		defer stopper.Close()
		defer close(cause)
		select {
		case s := <-signals:
			cause <- s
		case <-command.ended:
		case <-copied:
		}
	}()
	err = c.copyUntil(stop)
	close(copied)
	if c.result.Signal = <-cause; err != nil {
		return err
	}
	return c.finish()
}
