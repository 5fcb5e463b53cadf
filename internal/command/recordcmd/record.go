// Package recordcmd is perfrep record.
package recordcmd

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"

	"github.com/perfrep/perfrep/internal/command/cli"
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
	pid, repeat   uint64
	quiet, append bool

	recorder *record.Recorder
	signals  <-chan os.Signal
}

// New returns the command with its defaults.
func New() *Command { return &Command{} }

// Describe returns the option table.
func (r *Command) Describe() *cli.Command {
	s := &r.sampling
	return &cli.Command{
		Name:         "record",
		Brief:        "sample a command or a running process, without perf",
		Summary:      "Sample a command or a running process, without perf. Linux only.",
		Operands:     "[--] COMMAND [ARGUMENT...]",
		OptionsFirst: true,
		Sections: []cli.Section{
			{Title: "Sampling", Options: []cli.Option{
				cli.Func("e,event", "EVENT,...", "what to sample (default: cycles, or else cpu-clock)", s.AddEvents).Offering(record.EventNames),
				s.FrequencyOption("F,freq"),
				s.PeriodOption("c,count"),
				s.CallersOption("g,callers"),
				s.CallGraphOption("call-graph"),
				cli.Var("p,pid", "PID", "sample this process; a command then only sets how long", &r.pid, cli.Positive(31)),
			}},
			{Title: "Output", Options: []cli.Option{
				cli.String("o,output", "FILE", "where to write; - is standard output (default: perf.data)", &r.output),
				cli.Bool("q,quiet", "print only warnings and errors", &r.quiet),
			}},
			{Title: "Runs for perfrep diff", Options: []cli.Option{
				cli.Var("repeat", "N", "record N runs into the folder that -o names (default: runs)", &r.repeat, cli.Positive(31)),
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

func (r *Command) check(command []string) error {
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

// Run carries out the command.
func (r *Command) Run(c *console.Console, command []string) (result console.Status, err error) {
	if err := r.check(command); err != nil {
		return console.NoResult, err
	}
	if r.recorder, err = r.sampling.NewRecorder(record.CallGraph{}); err != nil {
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
	run := record.Run{PID: int(r.pid), Command: command, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Signals: r.signals}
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
	return result, err
}

func warnOfLosses(c *console.Console, result record.Result) {
	if lost := result.LostSamples; lost > 0 {
		all := lost + result.Samples
		c.Say("warning: lost %d of %d samples (%.1f%%); lower the rate or the stack size", lost, all, 100*float64(lost)/float64(all))
	}
	if result.LostOthers > 0 {
		c.Say("warning: lost %d records of mappings and threads, so names may be missing", result.LostOthers)
	}
	if result.MoreLost {
		c.Say("warning: a buffer was full at the end, so samples may be lost that aren't counted")
	}
	if result.Throttled {
		c.Say("warning: the kernel paused sampling at times, since samples came too fast")
	}
}
