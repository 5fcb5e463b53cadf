package reportcmd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/browse"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/report"
)

// Describe returns the option table.
func (r *Command) Describe() *cli.Command {
	noting := r.filtersGiven.noting
	return &cli.Command{
		Name:     "report",
		Brief:    "show where a recording's samples fell",
		Summary:  "Show where a perf recording's samples fell. With TEXT, show only the symbols that hold it.",
		Operands: "[TEXT]",
		Sections: []cli.Section{
			{Title: "Input", Options: r.input.MergeOptions()},
			{Title: flags.FiltersTitle, Options: noting(slices.Concat(flags.RowFilters(&r.options, &r.stacks.graph), r.input.CPUAndTimeOptions(), r.socketOptions())...)},
			{Title: "Waiting", Options: noting(r.input.WaitingOptions()...)},
			{Title: "Rows and columns", Options: r.rowOptions()},
			{Title: "Time", Options: r.timeOptions()},
			{Title: "Call graphs", Options: r.callGraphOptions()},
			{Title: "Branches", Options: r.branchOptions()},
			{Title: "Memory accesses and tracepoints", Options: []cli.Option{r.memModeOption(), r.rawTraceOption()}},
			{Title: "Listings", Options: r.listingOptions()},
			{Title: "Output", Options: append(r.output.options(), browse.Option(&r.browser).AddedIn(1))},
			{Title: "Code in the browser and the page", Options: r.annotation.options()},
			{Title: "Text", Options: r.textOptions()},
			{Title: "Reports to diff", Options: r.stableOptions()},
			{Title: flags.AcceptedTitle, Options: r.fixedOptions()},
		},
		Examples: []string{
			"perfrep --dsos 'libfoo-*.so'",
			"perfrep -i app.data --sort dso,sym --percent-limit 1",
			"perf record -o - ./app | perfrep -i - --hierarchy",
		},
		Common:  []string{"input", "binary-path", "dsos", "percent-limit", "sort", "children", "format", "output", "tui"},
		Lacking: slices.Sorted(maps.Keys(lacking)),
		Instead: lacking,
	}
}

// lacking has the rest of perf report's options, with what to use instead.
var lacking = map[string]string{
	"gtk":    "--tui browses in the terminal, and -o profile.html gives a page to browse",
	"itrace": "decode the trace first, with perf inject --itrace=i100us -i FILE -o NEW",
}

// addedIn is [cli.Option.AddedIn] for several.
func addedIn(release int, options []cli.Option) []cli.Option {
	for i := range options {
		options[i] = options[i].AddedIn(release)
	}
	return options
}

func (r *Command) rowOptions() []cli.Option {
	return []cli.Option{
		cli.Var("s,sort", "KEYS", "such as pid, cpu, srcline or time (comm,dso,sym)", &r.columns.sort, flags.ParseFieldList).Offering(flags.FieldNames),
		cli.Var("F,fields", "KEYS", "the columns: also overhead, overhead_children, latency, latency_children, sample, period", &r.columns.fields, flags.ParseFieldList).Offering(flags.FieldNames),
		cli.Bool("n,show-nr-samples", "add each row's number of samples", &r.columns.samples),
		cli.Bool("show-total-period", "add each row's period", &r.columns.period),
		cli.Bool("show-cpu-utilization", "add each row's shares in the kernel and in user code", &r.columns.utilization).AddedIn(1),
		cli.Bool("H,hierarchy", "nest the rows, a level for each key", &r.columns.nested),
		flags.Group("events side by side; --no-group for a table each", &r.options.Grouping),
		cli.Var("group-sort-idx", "N", "order the rows by a group's Nth event, from 0", &r.options.GroupSortIndex, parseIndex).AddedIn(1),
		flags.Names(&r.options.Names),
		cli.OneOf("unresolved", "what code without a name gets a row for", &r.options.Unresolved, []cli.Choice[report.Unresolved]{
			{Word: "address", Value: report.UnresolvedByAddress}, {Word: "function", Value: report.UnresolvedByFunction},
			{Word: "dso", Value: report.UnresolvedByFile},
		}),
		flags.Demangle(&r.demangle),
		cli.Bool("full-source-path", "show source files by their paths", &r.options.FullSourcePath),
		cli.Bool("v,verbose", "show files' paths and symbols' addresses", &r.options.Verbose),
	}
}

func (r *Command) socketOptions() []cli.Option {
	return []cli.Option{
		cli.Var("socket-filter", "N", "only the samples of this processor socket", &r.options.Filter.Sockets, func(text string) ([]int, error) {
			socket, err := parseIndex(text)
			return []int{socket}, err
		}).AddedIn(1),
	}
}

func parseIndex(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a whole number from 0 up", text)
	}
	return n, nil
}

func (r *Command) textOptions() []cli.Option {
	return []cli.Option{
		cli.Var("t,field-separator", "SEP", "put SEP between the columns", &r.text.Separator, parseSeparator),
		cli.Var("w,column-widths", "N,...", "fix the columns' widths; 0 leaves one free", &r.columns.widths, cli.Widths),
		cli.Bool("q,quiet", "leave out headings and advice", &r.text.Quiet),
		cli.Bool("strict", "exit with status 3 if 1% or more has no name", &r.strict),
		cli.Switch("header", "describe the recording first", func(on bool) { r.header, r.options.CPUTime = on, on }),
		cli.Bool("header-only", "describe the recording, and stop", &r.headerOnly),
		cli.Bool("stats", "count the recording's records, and stop", &r.stats),
	}
}

func parseSeparator(separator string) (string, error) {
	if strings.HasPrefix(separator, ".") {
		return "", errors.New("it can't start with a dot, which is what replaces it in names")
	}
	return separator, nil
}

// fixedOptions returns the options of which only one setting is supported.
func (r *Command) fixedOptions() []cli.Option {
	return []cli.Option{
		browse.StdioOption(&r.browser),
		flags.Force(),
		cli.Switch("skip-empty", "leave out events without samples", func(bool) {}).AddedIn(1),
		cli.Switch("m,modules", "name the code of kernel modules", func(bool) {}).AddedIn(1),
		cli.Switch("demangle-kernel", "demangle the kernel's symbols too", func(bool) {}).AddedIn(1),
		cli.Switch("disable-order", "has no effect on a report", func(bool) {}).AddedIn(1),
		cli.Var("samples", "N", "has no effect: perfrep script lists every sample", new(int), parseIndex).AddedIn(1),
		cli.String("addr2line", "PATH", "is not run: perfrep reads DWARF itself", new(string)).AddedIn(1),
		cli.String("addr2line-style", "STYLE", "has no effect, for the same reason", new(string)).AddedIn(1),
		cli.String("unwind-style", "STYLE", "has no effect: perfrep unwinds stacks itself", new(string)).AddedIn(1),
	}
}
