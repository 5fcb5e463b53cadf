// Package flags holds the options that several commands have in common: filters,
// sort keys, the style of names and of output, and how to sample.
package flags

import (
	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/report"
)

// FiltersTitle heads the filters in a command's help.
const FiltersTitle = "Filters (a LIST takes commas, * and ?, and file://PATH)"

// AcceptedTitle heads the options of perf's that ask for what perfrep does anyway.
const AcceptedTitle = "Accepted for perf's sake; always so"

// Force returns --force, which has no effect.
func Force() cli.Option {
	return cli.Switch("f,force", "read the recording whoever owns it", func(bool) {})
}

// Filters returns the options that choose which samples are shown.
func Filters(filter *report.Filter) []cli.Option {
	return []cli.Option{
		cli.Var("d,dsos", "LIST", "show only these files, by name or path", &filter.DSOs, cli.Names),
		cli.Var("c,comms", "LIST", "show only these commands", &filter.Comms, cli.Names),
		cli.Var("S,symbols", "LIST", "show only these symbols", &filter.Symbols, cli.Names),
		cli.String("symbol-filter", "TEXT", "show only the symbols that hold TEXT", &filter.SymbolPart),
		cli.Var("pid", "IDS", "show only these processes", &filter.PIDs, cli.IDs),
		cli.Var("tid", "IDS", "show only these threads", &filter.TIDs, cli.IDs),
	}
}

// RowFilters is [Filters], and the options that decide shares and hide rows, for a command that sums samples.
// As in perf, --percent-limit also sets the threshold of the call graph, unless that is nil.
func RowFilters(opts *report.Options, graph *report.Graph) []cli.Option {
	return append(Filters(&opts.Filter),
		cli.OneOf("percentage", "take shares of all samples, or of those shown", &opts.Relative,
			[]cli.Choice[bool]{{Word: "absolute", Value: false}, {Word: "relative", Value: true}}),
		cli.Func("percent-limit", "N", "hide rows and branches below N percent", func(text string) (err error) {
			if opts.MinPercent, err = cli.Percent(text); graph != nil {
				graph.MinPercent = opts.MinPercent
			}
			return err
		}),
		cli.Bool("U,hide-unresolved", "count only samples that have a symbol", &opts.DropUnresolved),
	)
}

// Names returns --names, for each command that shows symbols.
func Names(style *demangle.Style) cli.Option {
	return cli.OneOf("names", "how much of a demangled name to show", style, []cli.Choice[demangle.Style]{
		{Word: "default", Value: demangle.Default}, {Word: "full", Value: demangle.Full}, {Word: "short", Value: demangle.Short},
	})
}

// Demangle returns --demangle, which is on if the variable is.
func Demangle(on *bool) cli.Option {
	return cli.Bool("demangle", "show symbols as their files spell them", on)
}

// Group returns --group. Without it, events are grouped as they were recorded.
func Group(help string, grouping *report.Grouping) cli.Option {
	return cli.Switch("group", help, func(on bool) {
		*grouping = report.GroupNone
		if on {
			*grouping = report.GroupAll
		}
	})
}

// Color returns --stdio-color.
func Color(mode *console.ColorMode) cli.Option {
	o := cli.OneOf("stdio-color", "colour hot rows; by default on a terminal", mode, []cli.Choice[console.ColorMode]{
		{Word: "auto", Value: console.ColorAuto}, {Word: "always", Value: console.ColorAlways}, {Word: "never", Value: console.ColorNever},
	})
	o.Implied, o.Negated = "always", "never"
	return o
}
