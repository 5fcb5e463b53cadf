package scriptcmd

import (
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/format/script"
)

// Describe returns the option table.
func (s *Command) Describe() *cli.Command {
	shown := &s.options.Report
	filters := flags.Filters(&shown.Filter)
	filters[slices.IndexFunc(filters, func(o cli.Option) bool { return o.Name == "dsos" })].Short = "" // in perf script, -d is another option
	return &cli.Command{
		Name:    "script",
		Brief:   "list each sample, in order of time",
		Summary: "List each sample of a recording in order of time: in the text of perf script, or as a line of JSON.",
		Sections: []cli.Section{
			{Title: "Input", Options: s.input.MergeOptions()},
			{Title: flags.FiltersTitle, Options: slices.Concat(filters, s.input.CPUAndTimeOptions(), s.input.SwitchOptions(), []cli.Option{
				cli.String("event", "NAME", "show only this event", &s.event),
				cli.Bool("U,hide-unresolved", "show only samples that have a symbol", &shown.DropUnresolved),
			})},
			{Title: "Names and stacks", Options: []cli.Option{
				flags.Names(&shown.Names),
				flags.Demangle(&s.demangle),
				cli.Bool("G,hide-call-graph", "show only each sample's own address", &s.options.NoStacks),
				cli.Bool("inline", "leave inlined functions out of stacks", &shown.Inline).SetsFlag(&s.inlineGiven),
				cli.Var("max-stack", "N", "keep the innermost N addresses (127; in JSON 4096)", &shown.MaxStack, cli.Depth).SetsFlag(&s.maxStackGiven),
			}},
			{Title: "Output", Options: []cli.Option{
				cli.OneOf("format", "what to write", &s.json, []cli.Choice[bool]{{Word: "text", Value: false}, {Word: "json", Value: true}}),
				cli.String("o,output", "FILE", "write to FILE, whole or not at all", &s.output),
				cli.Bool("q,quiet", "leave out advice", &s.quiet),
			}},
			{Title: "Text", Options: append(s.textOptions(), s.input.ShowInfoOption())},
			{Title: flags.AcceptedTitle, Options: []cli.Option{
				flags.Force(),
				cli.Switch("demangle-kernel", "demangle the kernel's names", func(bool) {}),
				cli.Switch("merge-callchains", "join deferred call chains to their samples", func(bool) {}),
			}},
		},
		Examples: []string{
			"perfrep script --comms worker --reltime",
			"perfrep script -F +pid,-period --show-switch-events",
			"perfrep script -i 'hosts/*.zip' --format json > samples.json",
		},
		Common:  []string{"input", "comms", "tid", "time", "fields", "reltime", "format", "output"},
		Instead: instead,
	}
}

func (s *Command) textOptions() []cli.Option {
	base := func(name, help string, base script.TimeBase) cli.Option {
		return cli.Switch(name, help, func(on bool) {
			if s.options.Times = script.FromClockStart; on {
				s.options.Times = base
			}
		})
	}
	show := func(word, what string, kind script.RecordKinds) cli.Option {
		return cli.Switch("show-"+word+"-events", "also show "+what, func(on bool) {
			if s.options.Records &^= kind; on {
				s.options.Records |= kind
			}
		})
	}
	options := []cli.Option{
		cli.Func("F,fields", "FIELDS", "the columns, or with + and - a change to them", s.options.Fields.Add).Offering(script.FieldNames),
		cli.Bool("ns", "show times to the nanosecond", &s.options.Nanoseconds),
		base("reltime", "count times from the first line", script.FromFirstLine),
		base("deltatime", "count each time from the line before", script.FromLineBefore),
		cli.Bool("full-source-path", "show source files by their paths", &s.options.Report.FullSourcePath),
		cli.Bool("header", "describe the recording first", &s.header),
		cli.Bool("header-only", "describe the recording, and stop", &s.headerOnly),
		show("task", "forks, exits and changes of name", script.TaskRecords),
		show("mmap", "mappings", script.MmapRecords),
		show("switch", "context switches", script.SwitchRecords),
		show("lost", "losses of records", script.LostRecords),
		show("namespace", "namespaces", script.NamespaceRecords),
		show("cgroup", "cgroups", script.CgroupRecords),
		show("bpf", "BPF programs", script.BPFRecords),
		show("text-poke", "changes to the kernel's code", script.TextPokeRecords),
		show("round", "the ends of the recorder's rounds", script.RoundRecords),
	}
	for i := range options {
		options[i] = options[i].SetsFlag(&s.textGiven)
	}
	return options
}

const (
	pipeJSON    = "pipe --format json into a program"
	decodeFirst = "decode the trace first, with perf inject --itrace=i100us -i FILE -o NEW"
	usePerf     = "use perf script for it"
)

// instead has the options of perf script that this command lacks.
var instead = map[string]string{
	"s,script": pipeJSON, "g,gen-script": pipeJSON, "l,list": pipeJSON, "dlfilter": pipeJSON, "stop-bt": pipeJSON,
	"itrace": decodeFirst, "insn-trace": decodeFirst, "call-trace": decodeFirst, "call-ret-trace": decodeFirst, "xed": decodeFirst,
	"per-event-dump":   "use --event NAME -o FILE for each event",
	"D,dump-raw-trace": "use perfrep report -D", "d,debug-mode": usePerf, "L,Latency": usePerf, "stitch-lbr": usePerf, "show-kernel-path": usePerf,
}
