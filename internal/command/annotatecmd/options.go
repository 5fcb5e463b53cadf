package annotatecmd

import (
	"maps"
	"slices"

	"github.com/perfrep/perfrep/internal/command/browse"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
)

// Describe returns the option table.
func (a *Command) Describe() *cli.Command {
	return &cli.Command{
		Name:     "annotate",
		Brief:    "show which instructions and lines the samples fell on",
		Summary:  "Show the code of SYMBOL, or of each sampled function, with the share of every instruction.",
		Operands: "[SYMBOL]",
		Sections: []cli.Section{
			{Title: "Input", Options: a.input.MergeOptions()},
			{Title: "Filters", Options: slices.Concat(a.filterOptions(), a.input.CPUAndTimeOptions())},
			{Title: "Instructions", Options: a.codeOptions()},
			{Title: "Source", Options: a.sourceOptions()},
			{Title: "Output", Options: a.outputOptions()},
			{Title: flags.AcceptedTitle, Options: []cli.Option{
				browse.StdioOption(&a.browser),
				flags.Force(),
			}},
		},
		Examples: []string{
			"perfrep annotate --percent-limit 5",
			"perfrep annotate -i app.data --source-only parse_line",
			"perfrep annotate -k vmlinux -M intel do_syscall_64",
		},
		Common:  []string{"input", "symbol", "dsos", "percent-limit", "source-only", "prefix", "vmlinux", "disassembler-style"},
		Lacking: slices.Sorted(maps.Keys(lacking)),
		Instead: lacking,
	}
}

func (a *Command) filterOptions() []cli.Option {
	return []cli.Option{
		cli.String("s,symbol", "NAME", "show only this function; NAME may have * and ?", &a.symbol),
		cli.Var("d,dsos", "LIST", "show only these files, by name or path", &a.filter.DSOs, cli.Names),
		cli.Var("percent-limit", "N", "hide functions below N percent of all samples", &a.minPercent, cli.Percent),
	}
}

func (a *Command) codeOptions() []cli.Option {
	return append(flags.Instructions(&a.options, &a.text),
		flags.Names(&a.options.Names),
		flags.Demangle(&a.demangle),
	)
}

func (a *Command) sourceOptions() []cli.Option {
	return []cli.Option{
		cli.Bool("source", "leave out source lines and inlined calls", &a.text.Source),
		cli.Bool("source-only", "show the source alone, charging inlined library code to your line", &a.text.SourceOnly),
		cli.Bool("l,print-line", "first list the hot lines", &a.text.HotLines),
		cli.Bool("P,full-paths", "show source files by their paths", &a.text.FullPaths),
		flags.Prefix(&a.options),
		flags.PrefixStrip(&a.options),
	}
}

func (a *Command) outputOptions() []cli.Option {
	return []cli.Option{
		flags.PercentType(&a.text),
		cli.Bool("n,show-nr-samples", "show numbers of samples in place of shares", &a.text.Samples),
		cli.Bool("show-total-period", "show periods in place of shares", &a.text.Period),
		flags.Group("events side by side; --no-group for a listing each", &a.grouping),
		flags.Color(&a.color),
		browse.Option(&a.browser),
		cli.Bool("skip-missing", "don't warn of functions whose code can't be had", &a.skipMissing),
		cli.Bool("q,quiet", "leave out warnings and notes", &a.quiet),
	}
}

const (
	usePerf = "use perf annotate for it"
	always  = "leave it out: that is always done"
)

// lacking has the rest of perf annotate's options, with what to use instead.
var lacking = map[string]string{
	"stdio2": "--stdio marks loops and names targets", "v,verbose": "leave it out: addresses are always shown",
	"addr2line": "leave it out: perfrep reads DWARF by itself", "demangle-kernel": always, "skip-empty": always,
	"m,modules": usePerf, "D,dump-raw-trace": usePerf, "itrace": usePerf,
	"code-with-type": usePerf, "data-type": usePerf, "insn-stat": usePerf, "type-stat": usePerf,
}
