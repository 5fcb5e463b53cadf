package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/gate/diff"
	"github.com/perfrep/perfrep/internal/gate/pairs"
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// diffCommand is perfrep diff.
type diffCommand struct {
	report  *reportCommand // holds the options that the two share
	options diff.Options

	events     []string // the values of -e
	alphaGiven bool
	recording  diffRecording

	format *diffFormat // nil until it is settled, unless given
	all    bool
	output string

	inputs []fs.FileInfo // which output must not replace
}

// A diffFormat is a value of diff's --format.
type diffFormat struct {
	name       string
	extensions []string
	write      func(r *diff.Result, all bool) string
	graphs     bool // it needs the runs' stacks
}

// diffFormats lists the default first.
var diffFormats = []diffFormat{
	{name: "text", write: (*diff.Result).Text},
	{name: "markdown", extensions: []string{".md", ".markdown"}, write: (*diff.Result).Markdown},
	{name: "json", extensions: []string{".json"}, write: (*diff.Result).JSON},
	{name: "html", extensions: []string{".html", ".htm"}, write: (*diff.Result).HTML, graphs: true},
}

func newDiffCommand() *diffCommand {
	return &diffCommand{report: newReportCommand(), options: diff.Options{Thresholds: verdict.Defaults}, recording: newDiffRecording(), output: "-"}
}

func (d *diffCommand) describe() *cli.Command {
	r, t := d.report, &d.options.Thresholds
	choices := make([]cli.Choice[*diffFormat], len(diffFormats))
	for i := range diffFormats {
		choices[i] = cli.Choice[*diffFormat]{Word: diffFormats[i].name, Value: &diffFormats[i]}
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
			{Title: "Finding files", Options: r.input.searchOptions()},
			{Title: "Filters (a LIST takes commas, * and ?, and file://PATH)", Options: slices.Concat(r.filterOptions(), r.input.dropOptions())},
			{Title: "Rows", Options: []cli.Option{
				cli.Var("s,sort", "KEYS", "of comm, dso, sym, cpu, srcline, srcfile (dso,sym)", &r.columns.sort, parseFieldList).
					Offering(offer("comm dso symbol cpu srcline srcfile")),
				cli.Func("e,event", "NAME", "compare only this event; with --run, the events to record", func(name string) error {
					d.events = append(d.events, name)
					return nil
				}),
				cli.Bool("children", "weigh each function with all that it calls", &d.options.Children),
				cli.Bool("inline", "with --children, count inlined code as its caller", &r.options.Inline),
				namesOption(&r.options.Names).AddedIn(1),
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
				threshold("alpha", "the chance of a false alarm to accept; --run lowers the default to 1", &t.Alpha, 50).SetsFlag(&d.alphaGiven),
				threshold("min-share", "test only rows with this share on either side", &t.MinShare, 100),
				threshold("min-increase", "a regression adds this much to its row", &t.MinIncrease, 10000),
				threshold("min-impact", "and this much to the total", &t.MinImpact, 10000),
				cli.Func("budget", "GLOB=N", "fail if matching symbols or files pass this share; repeatable, and needs no BASE", d.addBudget),
			}},
			{Title: "Output", Options: []cli.Option{
				cli.OneOf("format", "what to write; by default, as -o's extension says", &d.format, choices),
				cli.Bool("all", "show unchanged rows too", &d.all),
				cli.String("o,output", "FILE", "write to FILE", &d.output),
			}},
		},
		Common: []string{"run", "together", "max-time", "fixed-time", "binary-path", "dsos", "sort", "children", "alpha", "min-share", "min-increase", "min-impact", "budget", "format", "output"},
		Examples: []string{
			"perfrep diff --run 'old/app input.txt' 'new/app input.txt'",
			"perfrep diff --dsos libfoo.so --run 'LD_LIBRARY_PATH=old ./bench' 'LD_LIBRARY_PATH=new ./bench'",
			"perfrep diff old.zip perf.data",
			"perfrep diff --format markdown --dsos 'libfoo-*.so' runs/base runs/head",
			"perfrep diff --budget '*alloc*=10' perf.data",
		},
	}
}

// threshold returns an option that is given in percent and sets a fraction.
func threshold(name, help string, fraction *float64, limit float64) cli.Option {
	return cli.Var(name, "N", fmt.Sprintf("%s (%g)", help, *fraction*100), fraction, func(text string) (float64, error) {
		percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		if err != nil || !(percent >= 0 && percent <= limit) {
			return 0, fmt.Errorf("%q is not a percentage from 0 to %g", text, limit)
		}
		return percent / 100, nil
	})
}

func (d *diffCommand) addBudget(text string) error {
	budget, err := diff.ParseBudget(text)
	d.options.Budgets = append(d.options.Budgets, budget)
	return err
}

var verdictStatus = map[diff.Verdict]status{diff.Pass: statusDone, diff.Regression: statusRegressed, diff.Inconclusive: statusDamaged}

func (d *diffCommand) run(c *console, operands []string) (status, error) {
	if err := d.resolveOptions(operands); err != nil {
		return statusNoResult, err
	}
	d.report.input.shared = new(profile.Cache)
	defer d.report.input.shared.Close()
	compare := d.compareRuns
	if d.recording.enabled {
		compare = d.compareCommands
	}
	result, err := compare(c, operands)
	if stopped, ok := errors.AsType[*pairs.SignalError](err); ok {
		return signalStatus(stopped.Signal), nil
	}
	if err != nil && d.recording.enabled { // it may end with a command's own output
		for line := range strings.SplitSeq(strings.ReplaceAll(err.Error(), "\t", "    "), "\n") {
			c.say("%s", line)
		}
		return statusNoResult, nil
	}
	if err != nil {
		return statusNoResult, err
	}
	return verdictStatus[result.Verdict()], d.write(c, d.format.write(result, d.all))
}

// resolveOptions works out what the options mean together.
func (d *diffCommand) resolveOptions(operands []string) error {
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
	if d.format == nil {
		extension := strings.ToLower(filepath.Ext(d.output))
		i := slices.IndexFunc(diffFormats, func(f diffFormat) bool { return slices.Contains(f.extensions, extension) })
		d.format = &diffFormats[max(i, 0)]
	}
	o.Report, o.Graphs = d.report.options, d.format.graphs && len(operands) == 2
	o.Thresholds.MinShare = max(o.Thresholds.MinShare, o.Report.MinPercent/100)
	keys := d.report.columns.sort.flat()
	if d.report.columns.sort.adds {
		keys = append([]report.Field{report.DSO, report.Symbol}, keys...)
	}
	for _, key := range keys {
		if key.IsKey() && !slices.Contains(o.Keys, key) {
			o.Keys = append(o.Keys, key)
		}
	}
	return nil
}

func (d *diffCommand) write(c *console, text string) error {
	if d.output == "-" {
		return c.print(text)
	}
	out, err := createOutput(d.output, d.inputs)
	if err != nil {
		return err
	}
	return out.write(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
