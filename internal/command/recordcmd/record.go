// Package recordcmd is perfrep record.
package recordcmd

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/input/record"
)

// A shell's statuses for a command that didn't start.
const (
	statusCannotRun console.Status = 126
	statusNotFound  console.Status = 127
)

// Command is perfrep record.
type Command struct {
	sampling      flags.Sampling
	output, base  string
	target        record.Target
	repeat        uint64
	quiet, append bool
	inherit       *bool // nil unless an option says

	recorder *record.Recorder
	signals  <-chan os.Signal
}

// New returns the command with its defaults.
func New() *Command { return &Command{} }

// Run carries out the command.
func (r *Command) Run(c *console.Console, command []string) (result console.Status, err error) {
	if err := r.check(command); err != nil {
		return console.NoResult, err
	}
	r.sampling.Options().NoInherit = !r.inherits()
	var stacks record.CallGraph
	if r.sampling.Options().OffCPU { // threads wait in libc, which seldom has frame pointers
		stacks = record.WholeStacks()
	}
	if r.recorder, err = r.sampling.NewRecorder(stacks); err != nil {
		return console.NoResult, err
	}
	for _, note := range r.recorder.Notes {
		r.sayUnlessQuiet(c, "note: %s", note)
	}
	signals, release := console.CatchSignals()
	defer release()
	r.signals = signals
	if r.repeat > 0 {
		result, err = r.recordRuns(c, command)
	} else {
		var done record.Result
		path := cmp.Or(r.output, "perf.data")
		if done, err = r.recordOnce(c, path, command); err == nil {
			r.sayUnlessQuiet(c, "wrote %d samples to %s", done.Samples, path)
		}
		result = console.Status(done.Status)
	}
	if _, ok := errors.AsType[*record.StartError](err); ok {
		c.Say("%v", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return statusNotFound, nil
		}
		return statusCannotRun, nil
	}
	return result, err
}

func (r *Command) sayUnlessQuiet(c *console.Console, format string, args ...any) {
	if !r.quiet {
		c.Say(format, args...)
	}
}

func (r *Command) recordOnce(c *console.Console, path string, command []string) (record.Result, error) {
	run := record.Run{Target: r.target, Command: command, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Signals: r.signals}
	var (
		result record.Result
		err    error
	)
	if path == "-" {
		run.Output, run.Pipe, run.Stdout = c.Stdout, true, c.Stderr
		result, err = r.recorder.Record(run)
	} else {
		result, err = recordToFile(r.recorder, run, path)
	}
	warnOfLosses(c, result)
	r.sayWhatIsMissing(c, result)
	return result, err
}
