package recordcmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/input/record"
)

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
