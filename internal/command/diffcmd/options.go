package diffcmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/gate/diff"
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/report"
)

// Describe returns the option table.
func (d *Command) Describe() *cli.Command {
	t := &d.options.Thresholds
	choices := make([]cli.Choice[*format], len(formats))
	for i := range formats {
		choices[i] = cli.Choice[*format]{Word: formats[i].name, Value: &formats[i]}
	}
	return &cli.Command{
		Name:  "diff",
		Brief: "tell whether a program got slower, and where",
		Summary: "Tell whether HEAD is slower than BASE, and where; exit with status 1 if it is.\n" +
			"Each is a run or a folder of runs: recordings, archives, pprof files, folded stacks or saved reports.\n" +
			"With --run, each is a command, in quotes, which may start with VAR=value.",
		Operands: "BASE HEAD",
		Sections: []cli.Section{
			{Title: "Running both sides (Linux only)", Options: d.recording.options()},
			{Title: "Finding files", Options: input.SearchOptions(&d.input.Search)},
			{Title: flags.FiltersTitle, Options: slices.Concat(flags.RowFilters(&d.options.Report, nil), d.input.CPUAndTimeOptions())},
			{Title: "Waiting", Options: d.input.WaitingOptions()},
			{Title: "Rows", Options: []cli.Option{
				cli.Var("s,sort", "KEYS", "the rows' keys, as in a report (dso,sym)", &d.sort, flags.ParseKnownFields).
					Offering(sortKeys),
				cli.Func("e,event", "NAME", "compare only this event; with --run, the events to record", func(name string) error {
					d.events = append(d.events, name)
					return nil
				}),
				cli.Bool("children", "weigh each function with all that it calls", &d.options.Children).SetsFlag(&d.childrenGiven),
				cli.Bool("inline", "with --children, count inlined code as its caller", &d.options.Report.Inline),
				flags.Names(&d.options.Report.Names).AddedIn(1),
			}},
			{Title: "Kinds of runs", Options: []cli.Option{
				cli.Switch("paired", "test run N against run N; the default for runs recorded in turns", func(on bool) {
					if d.options.Pairing = diff.Unpaired; on {
						d.options.Pairing = diff.Paired
					}
				}).AddedIn(1),
				cli.Bool("fixed-time", "the runs did unequal work, as benchmarks do: judge shares alone", &d.options.FixedTime).AddedIn(1),
			}},
			{Title: "The verdict (in percent)", Options: []cli.Option{
				thresholdOption("alpha", "the chance of a false alarm to accept; --run lowers the default to 1", &t.Alpha, 50).SetsFlag(&d.alphaGiven),
				thresholdOption("min-share", "test only rows with this share on either side", &t.MinShare, 100),
				thresholdOption("min-increase", "a regression adds this much to its row", &t.MinIncrease, 10000),
				thresholdOption("min-impact", "and this much to the total", &t.MinImpact, 10000),
				cli.Func("budget", "GLOB=N", "fail if matching symbols or files pass this share; repeatable, and needs no BASE", d.addBudget),
			}},
			{Title: "Output", Options: []cli.Option{
				cli.OneOf("format", "what to write; by default, as -o's extension says", &d.format, choices),
				cli.Bool("all", "show unchanged rows too", &d.all),
				cli.String("o,output", "FILE", "write to FILE", &d.output),
				flags.Sources(&d.sources).AddedIn(1), flags.Prefix(&d.code).AddedIn(1), flags.PrefixStrip(&d.code).AddedIn(1),
			}},
		},
		Common: []string{"run", "together", "max-time", "fixed-time", "binary-path", "dsos", "sort", "children", "alpha", "min-increase", "min-impact", "budget", "format", "output"},
		Examples: []string{
			"perfrep diff --run 'old/app input.txt' 'new/app input.txt'",
			"perfrep diff old.zip perf.data",
			"perfrep diff --format markdown --dsos 'libfoo-*.so' runs/base runs/head",
			"perfrep diff --budget '*alloc*=10' perf.data",
		},
	}
}

// sortKeys leaves out the IDs, which change from run to run.
func sortKeys() []string { return flags.KeyNames(report.Thread, report.Process) }

// thresholdOption returns an option that is given in percent and sets a fraction.
func thresholdOption(name, help string, fraction *float64, limit float64) cli.Option {
	return cli.Var(name, "N", fmt.Sprintf("%s (%g)", help, *fraction*100), fraction, func(text string) (float64, error) {
		percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		if err != nil || !(percent >= 0 && percent <= limit) {
			return 0, fmt.Errorf("%q is not a percentage from 0 to %g", text, limit)
		}
		return percent / 100, nil
	})
}

// addBudget reads GLOB=PERCENT. The glob may itself hold "=", as operator== does.
func (d *Command) addBudget(text string) error {
	i := strings.LastIndexByte(text, '=')
	if i <= 0 {
		return errors.New("it must be GLOB=PERCENT, such as 'libc.so*=20'")
	}
	percent, err := cli.Percent(text[i+1:])
	if err != nil {
		return err
	}
	budget, err := diff.NewBudget(text[:i], percent)
	d.options.Budgets = append(d.options.Budgets, budget)
	return err
}

// resolveOptions works out what the options mean together.
func (d *Command) resolveOptions(operands []string) error {
	o := &d.options
	if err := d.recording.takeCommands(operands, d.events); err != nil {
		return err
	}
	switch {
	case d.recording.enabled && o.Pairing == diff.Unpaired:
		return errors.New("--run always compares pairs, so --no-paired can't apply")
	case len(operands) > 2:
		return fmt.Errorf("unexpected argument %q: put each side's runs in a folder, and give the two folders", operands[2])
	case len(operands) == 0 || len(operands) == 1 && len(o.Budgets) == 0:
		return errors.New("diff needs BASE and HEAD, or HEAD and a --budget")
	case slices.Equal(operands, []string{"-", "-"}):
		return errors.New("only one side can be standard input")
	case o.Thresholds.Alpha == 0:
		return errors.New("--alpha: it must be above 0")
	}
	if d.recording.enabled {
		if o.Pairing, o.Together = diff.Paired, d.recording.pairs.Together; !d.alphaGiven {
			o.Thresholds.Alpha = verdict.SequentialAlpha
		}
	} else if len(d.events) > 0 {
		o.Event = d.events[len(d.events)-1]
	}
	if err := d.resolveWaiting(); err != nil {
		return err
	}
	if d.format == nil {
		extension := strings.ToLower(filepath.Ext(d.output))
		i := slices.IndexFunc(formats, func(f format) bool { return slices.Contains(f.extensions, extension) })
		d.format = &formats[max(i, 0)]
	}
	if d.sources && !d.format.graphs {
		return errors.New("--sources is for a page: give -o diff.html")
	}
	o.Graphs, d.code.NoText = d.format.graphs && len(operands) == 2, !d.sources
	o.Thresholds.MinShare = max(o.Thresholds.MinShare, o.Report.MinPercent/100)
	keys := d.sort.Flat()
	if d.sort.Adds {
		keys = append([]report.Field{report.DSO, report.Symbol}, keys...)
	}
	for _, key := range keys {
		if key.IsKey() && !slices.Contains(o.Keys, key) {
			o.Keys = append(o.Keys, key)
		}
	}
	return nil
}

// resolveWaiting works out what --off-cpu and --wall mean for the other options.
func (d *Command) resolveWaiting() error {
	w, o := &d.input.Waiting, &d.options
	if err := w.Check(); err != nil || !w.IsOn() {
		return err
	}
	if o.Event != "" {
		return errors.New("--event can't apply to --off-cpu or --wall, which compare time")
	}
	o.Event = w.Event()                         // so that a saved report of anything else is refused
	o.Children = o.Children || !d.childrenGiven // a wait's own time is the kernel's
	d.recording.sampling.Options().OffCPU = true
	return nil
}
