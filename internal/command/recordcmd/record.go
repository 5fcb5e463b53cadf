// Package recordcmd is perfrep record.
package recordcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"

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
	target        record.Target
	repeat        uint64
	quiet, append bool
	inherit       *bool // nil unless an option says

	recorder *record.Recorder
	signals  <-chan os.Signal
}

// New returns the command with its defaults.
func New() *Command { return &Command{} }

// Describe returns the option table.
func (r *Command) Describe() *cli.Command {
	s, o := &r.sampling, r.sampling.Options()
	return &cli.Command{
		Name:         "record",
		Brief:        "sample a command or a running process, without perf",
		Summary:      "Sample a command or a running process, without perf. Linux only.",
		Operands:     "[--] COMMAND [ARGUMENT...]",
		OptionsFirst: true,
		Sections: []cli.Section{
			{Title: "Sampling", Options: []cli.Option{
				cli.Func("e,event", "EVENT,...", "what to sample (default: cycles, or else cpu-clock)", s.AddEvents).Offering(record.EventNames),
				s.FrequencyOrMaxOption("F,freq"),
				s.PeriodOption("c,count"),
				s.CallersOption("g,callers"),
				s.CallGraphOption("call-graph"),
				cli.Bool("off-cpu", "record where and how long threads wait too, by default with --call-graph dwarf", &o.OffCPU).AddedIn(1),
				cli.Var("D,delay", "MS|FROM-TO,...", "wait so many ms before sampling, or sample only in these ranges", &o.Windows, record.ParseDelay).AddedIn(1),
				cli.Var("k,clockid", "CLOCK", "the clock for the times; a jitdump needs mono", &o.Clock, record.ParseClock).Offering(record.ClockNames).AddedIn(1),
				cli.Var("m,mmap-pages", "PAGES|SIZE", "the buffer for each CPU, such as 128 or 16M", &o.BufferSize, record.ParseBufferSize).AddedIn(1),
				cli.Bool("sample-cpu", "record each sample's CPU", &o.SampleCPU).AddedIn(1),
				cli.Bool("strict-freq", "fail rather than lower a rate that the kernel forbids", &o.StrictFrequency).AddedIn(1),
			}},
			{Title: "What already runs; a command then only sets how long", Options: []cli.Option{
				cli.Var("p,pid", "PID,...", "sample these processes", &r.target.PIDs, parseIDs),
				cli.Var("t,tid", "TID,...", "sample these threads", &r.target.TIDs, parseIDs).AddedIn(1),
				cli.Bool("children", "with -p, sample the children that exist already too", &r.target.Children).AddedIn(1),
				r.inheritOption("inherit", "sample the threads and children that they start (default with -p)", true),
				r.inheritOption("i,no-inherit", "leave those out (default with -t)", false),
			}},
			{Title: "Output", Options: []cli.Option{
				cli.String("o,output", "FILE", "where to write; - is standard output (default: perf.data)", &r.output),
				compressionOption(&o.ZstdLevel),
				cli.Switch("N,no-buildid-cache", "accepted; no file is ever copied to ~/.debug", func(bool) {}).AddedIn(1),
				cli.Bool("q,quiet", "print only warnings and errors", &r.quiet),
			}},
			{Title: "Runs for perfrep diff", Options: []cli.Option{
				cli.Var("repeat", "N", "record N runs into the folder that -o names (default: runs)", &r.repeat, cli.Positive(31)),
				cli.String("base", "PROGRAM", "take turns with PROGRAM, into the subfolders base and head", &r.base),
				cli.Bool("append", "add to the folder's runs rather than replace them", &r.append),
			}},
		},
		Common: strings.Fields("event freq count callers call-graph off-cpu delay clockid mmap-pages pid tid children " +
			"output compression-level quiet repeat base append"),
		Lacking: lacking,
		Instead: instead(),
		Examples: []string{
			"perfrep record -g ./app input.txt",
			"perfrep record --call-graph dwarf -p 1234 --children sleep 10",
			"perfrep record --repeat 10 --base old/app new/app",
		},
	}
}

func (r *Command) inheritOption(names, help string, inherit bool) cli.Option {
	return cli.Func(names, "", help, func(string) error {
		r.inherit = &inherit
		return nil
	}).AddedIn(1)
}

func compressionOption(level *int) cli.Option {
	const maxLevel = 22
	o := cli.Var("z,compression-level", "LEVEL", "compress with zstd, at a level from 1 to 22 (default: 1)", level, func(text string) (int, error) {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return 0, fmt.Errorf("%q is not a level from 0 to %d", text, maxLevel)
		}
		return min(int(n), maxLevel), nil
	})
	o.Implied, o.Attached, o.Negated = "1", true, "0"
	return o.AddedIn(1)
}

// parseIDs reads IDs that commas divide, or white space, as pidof and pgrep print them.
func parseIDs(list string) ([]int, error) {
	var ids []int
	for item := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		id, err := cli.Positive(31)(item)
		if err != nil {
			return nil, err
		}
		ids = append(ids, int(id))
	}
	if len(ids) == 0 {
		return nil, errors.New("the list is empty")
	}
	return ids, nil
}

// inherits is as in perf: naming threads turns it off, unless --inherit is given.
func (r *Command) inherits() bool {
	if r.inherit != nil {
		return *r.inherit
	}
	return len(r.target.TIDs) == 0 || len(r.target.PIDs) > 0
}

func (r *Command) check(command []string) error {
	switch {
	case len(command) == 0 && r.target.IsEmpty():
		return errors.New("name a command to record, or a process with -p")
	case r.target.Children && len(r.target.PIDs) == 0:
		return errors.New("--children needs -p; a command's children are always sampled")
	case !r.inherits() && r.target.IsEmpty():
		return errors.New("--no-inherit needs -p or -t; record the whole command, and give the report --comms, --pid or --tid")
	case r.repeat == 0 && (r.base != "" || r.append):
		return errors.New("--base and --append need --repeat")
	case r.repeat > 0 && (!r.target.IsEmpty() || r.output == "-"):
		return errors.New("--repeat needs a command and a folder, not -p, -t or -o -")
	}
	return nil
}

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

func (r *Command) sayWhatIsMissing(c *console.Console, result record.Result) {
	if result.WhyEmpty != "" {
		c.Say("warning: no samples: %s", result.WhyEmpty)
	}
	if len(result.LeftOut) > 0 && (!r.quiet || result.WhyEmpty != "") {
		c.Say("note: children that existed already were not sampled (%s); add --children", listPIDs(result.LeftOut))
	}
	if len(result.Denied) > 0 {
		c.Say("warning: some children may not be sampled by this user, and were left out (%s); run perfrep with sudo", listPIDs(result.Denied))
	}
}

func listPIDs(pids []int) string {
	const shown = 5
	var first []string
	for _, pid := range pids[:min(len(pids), shown)] {
		first = append(first, strconv.Itoa(pid))
	}
	list := "PID " + strings.Join(first, ", ")
	if len(pids) > shown {
		list += fmt.Sprintf(" and %d more", len(pids)-shown)
	}
	return list
}

func warnOfLosses(c *console.Console, result record.Result) {
	if lost := result.LostSamples; lost > 0 {
		all := lost + result.Samples
		c.Say("warning: lost %d of %d samples (%.1f%%); %s", lost, all, 100*float64(lost)/float64(all), result.LossRemedy)
	}
	if result.LostOthers > 0 {
		c.Say("warning: lost %d records of mappings and threads, so names may be missing; %s", result.LostOthers, result.LossRemedy)
	}
	if result.MoreLost {
		c.Say("warning: a buffer was full at the end, so samples may be lost that aren't counted")
	}
	if result.Throttled {
		c.Say("warning: the kernel paused sampling at times, since samples came faster than kernel.perf_event_max_sample_rate allows; lower -F or raise -c")
	}
}
