package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/input/record"
)

// A shell's statuses for a command that didn't start.
const (
	statusCannotRun status = 126
	statusNotFound  status = 127
)

// recordCommand is perfrep record.
type recordCommand struct {
	sampling      sampling
	output, base  string
	pid, repeat   uint64
	quiet, append bool

	recorder *record.Recorder
	signals  <-chan os.Signal
}

func newRecordCommand() *recordCommand { return &recordCommand{} }

func (r *recordCommand) describe() *cli.Command {
	s := &r.sampling
	return &cli.Command{
		Name:         "record",
		Brief:        "sample a command or a running process, without perf",
		Summary:      "Sample a command or a running process, without perf. Linux only.",
		Operands:     "[--] COMMAND [ARGUMENT...]",
		OptionsFirst: true,
		Sections: []cli.Section{
			{Title: "Sampling", Options: []cli.Option{
				cli.Func("e,event", "EVENT,...", "what to sample (default: cycles, or else cpu-clock)", s.addEvents).Offering(record.EventNames),
				s.frequencyOption("F,freq"),
				s.periodOption("c,count"),
				s.callersOption("g,callers"),
				s.callGraphOption("call-graph"),
				cli.Var("p,pid", "PID", "sample this process; a command then only sets how long", &r.pid, positive(31)),
			}},
			{Title: "Output", Options: []cli.Option{
				cli.String("o,output", "FILE", "where to write; - is standard output (default: perf.data)", &r.output),
				cli.Bool("q,quiet", "print only warnings and errors", &r.quiet),
			}},
			{Title: "Runs for perfrep diff", Options: []cli.Option{
				cli.Var("repeat", "N", "record N runs into the folder that -o names (default: runs)", &r.repeat, positive(31)),
				cli.String("base", "PROGRAM", "take turns with PROGRAM, into the subfolders base and head", &r.base),
				cli.Bool("append", "add to the folder's runs rather than replace them", &r.append),
			}},
		},
		Lacking: []string{"a,all-cpus", "C,cpu", "t,tid", "u,uid", "G,cgroup", "b,branch-any", "d,data", "m,mmap-pages", "z,compression-level"},
		Examples: []string{
			"perfrep record -g ./app input.txt",
			"perfrep record --call-graph dwarf -p 1234 sleep 10",
			"perfrep record --repeat 10 --base old/app new/app",
		},
	}
}

// positive returns a parser of numbers from 1 up that fit in so many bits.
func positive(bits int) func(string) (uint64, error) {
	return func(text string) (uint64, error) {
		n, err := strconv.ParseUint(text, 10, bits)
		if err != nil || n == 0 {
			return 0, fmt.Errorf("%q is not a number from 1 to %d", text, uint64(1)<<bits-1)
		}
		return n, nil
	}
}

func (r *recordCommand) check(command []string) error {
	switch {
	case len(command) == 0 && r.pid == 0:
		return errors.New("name a command to record, or a process with -p")
	case r.repeat == 0 && (r.base != "" || r.append):
		return errors.New("--base and --append need --repeat")
	case r.repeat > 0 && (r.pid != 0 || r.output == "-"):
		return errors.New("--repeat needs a command and a folder, not -p or -o -")
	}
	return nil
}

func (r *recordCommand) run(c *console, command []string) (result status, err error) {
	if err := r.check(command); err != nil {
		return statusNoResult, err
	}
	if r.recorder, err = r.sampling.newRecorder(record.CallGraph{}); err != nil {
		return statusNoResult, err
	}
	for _, note := range r.recorder.Notes {
		r.tell(c, "note: %s", note)
	}
	signals, release := catchSignals()
	defer release()
	r.signals = signals
	if r.repeat > 0 {
		result, err = r.recordRuns(c, command)
	} else {
		var done record.Result
		path := cmp.Or(r.output, "perf.data")
		if done, err = r.recordOnce(c, path, command); err == nil {
			r.tell(c, "wrote %d samples to %s", done.Samples, path)
		}
		result = status(done.Status)
	}
	if _, ok := errors.AsType[*record.StartError](err); ok {
		c.say("%v", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return statusNotFound, nil
		}
		return statusCannotRun, nil
	}
	return result, err
}

func (r *recordCommand) tell(c *console, format string, args ...any) {
	if !r.quiet {
		c.say(format, args...)
	}
}

// catchSignals diverts the signals that would end the program, until release is called.
func catchSignals() (caught <-chan os.Signal, release func()) {
	// The command would inherit an ignored SIGPIPE, but not a caught one.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM) // also in a script's background job, which ignores SIGINT
	if !signal.Ignored(syscall.SIGHUP) {                    // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	return signals, func() { signal.Stop(signals) }
}

func (r *recordCommand) recordOnce(c *console, path string, command []string) (record.Result, error) {
	run := record.Run{PID: int(r.pid), Command: command, Stdin: c.stdin, Stdout: c.stdout, Stderr: c.stderr, Signals: r.signals}
	var (
		result record.Result
		err    error
	)
	if path == "-" {
		run.Output, run.Pipe, run.Stdout = c.stdout, true, c.stderr
		result, err = r.recorder.Record(run)
	} else {
		result, err = recordToFile(r.recorder, run, path)
	}
	warnOfGaps(c, result)
	return result, err
}

func warnOfGaps(c *console, result record.Result) {
	if lost := result.LostSamples; lost > 0 {
		all := lost + result.Samples
		c.say("warning: lost %d of %d samples (%.1f%%); lower the rate or the stack size", lost, all, 100*float64(lost)/float64(all))
	}
	if result.LostOthers > 0 {
		c.say("warning: lost %d records of mappings and threads, so names may be missing", result.LostOthers)
	}
	if result.MoreLost {
		c.say("warning: a buffer was full at the end, so samples may be lost that aren't counted")
	}
	if result.Throttled {
		c.say("warning: the kernel paused sampling at times, since samples came too fast")
	}
}
