package diff

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/stable"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

var defaultKeys = []report.Field{report.DSO, report.Symbol}

// ProfileOptions returns what a recording must be read with. Files that a
// filter hides are named too: their rows tell how fast the machine was.
func (o Options) ProfileOptions() profile.Options {
	keys := o.Keys
	if len(keys) == 0 || len(o.Budgets) > 0 {
		keys = slices.Concat(keys, defaultKeys)
	}
	filter := o.Report.Filter
	filter.DSOs = nil
	opts := o.reportOptions(keys, filter, o.Children)
	if o.Graphs {
		return o.stackOptions(opts).StackProfileOptions()
	}
	return opts.ProfileOptions()
}

func (o Options) reportOptions(keys []report.Field, filter report.Filter, children bool) report.Options {
	opts := o.Report
	opts.Stable, opts.Grouping, opts.MinPercent = true, report.GroupNone, 0
	opts.Filter, opts.Sort, opts.Columns = filter, nil, []report.Field{report.Overhead}
	if children {
		opts.Columns = append(opts.Columns, report.Children)
	}
	opts.Levels = [][]report.Field{keys} // unlike columns, these keep a key that the filter pins
	return opts
}

func (r *run) tells(key report.Field) bool { return r.Saved == "" || slices.Contains(r.Keys, key) }

// common returns those of the keys that all runs tell apart.
func common(runs []*run, keys ...report.Field) []report.Field {
	return slices.DeleteFunc(slices.Clone(keys), func(key report.Field) bool {
		return slices.ContainsFunc(runs, func(r *run) bool { return !r.tells(key) })
	})
}

// settleKeys chooses the keys, and refuses options that some run can't answer.
func (c *comparison) settleKeys() error {
	for _, key := range c.Keys {
		if key == report.Thread || key == report.Process {
			return fmt.Errorf("--sort %s: IDs change from run to run; sort by comm", key)
		}
	}
	for _, r := range c.runs {
		if err := c.checkRun(r); err != nil {
			return err
		}
	}
	if len(c.Keys) == 0 {
		c.Keys = common(c.runs, defaultKeys...)
	}
	if len(c.Keys) == 0 {
		c.Keys = common(c.runs, report.Comm, report.SourceFile, report.SourceLine)
	}
	if len(c.Keys) == 0 {
		return errors.New("the runs have no key in common: save them all with the same --sort, such as dso,sym")
	}
	return nil
}

func (c *comparison) checkRun(r *run) error {
	type need struct {
		asked  bool
		option string
		key    report.Field
	}
	f := c.Report.Filter
	needs := []need{
		{len(f.DSOs) > 0, "--dsos", report.DSO},
		{len(f.Comms) > 0, "--comms", report.Comm},
		{len(f.Symbols) > 0, "--symbols", report.Symbol},
		{f.SymbolPart != "", "--symbol-filter", report.Symbol},
		{c.Report.DropUnresolved, "--hide-unresolved", report.Symbol},
		{len(f.PIDs) > 0, "--pid", report.Process},
		{len(f.TIDs) > 0, "--tid", report.Thread},
	}
	for _, key := range c.Keys {
		needs = append(needs, need{true, "--sort", key})
	}
	for _, n := range needs {
		if n.asked && !r.tells(n.key) {
			return fmt.Errorf("%s needs the key %s, but %s (%s) has only %s", n.option, n.key, r.Name, r.Saved, joinKeys(r.Keys))
		}
	}
	hasStack := func(s profile.Sample) bool { return len(s.Stack) > 0 }
	if c.Children && r.Inclusive == nil && !slices.ContainsFunc(r.Profile.Samples, hasStack) {
		return fmt.Errorf("--children: %s has no call chains: record with -g, and save a report with its Children column", r.Name)
	}
	return nil
}

func joinKeys(keys []report.Field) string {
	words := make([]string, len(keys))
	for i, key := range keys {
		words[i] = key.String()
	}
	return strings.Join(words, ",")
}

// allowForRenamedFiles drops the key DSO if each side has a hot file that the
// other lacks, as with app-old and app-new. All their functions would look new.
func (c *comparison) allowForRenamedFiles(e event) {
	const hotPercent = 10
	if c.bases == 0 || !slices.Equal(c.Keys, defaultKeys) {
		return
	}
	base, head := map[string]float64{}, map[string]float64{}
	for i, r := range c.runs {
		side := head
		if i < c.bases {
			side = base
		}
		files, _ := c.view(r, []report.Field{report.DSO}, report.Filter{}, false) // applyFilters reports a failure
		for file, w := range files.of(e.in(i)) {
			side[file] = max(side[file], w.Percent(e.in(i).whole(r)))
		}
	}
	hotOnlyIn := func(side, other map[string]float64) (hottest string, ok bool) {
		for _, file := range slices.Sorted(maps.Keys(side)) {
			if other[file] == 0 && side[file] > max(hotPercent, side[hottest]) {
				hottest = file
			}
		}
		return hottest, hottest != ""
	}
	before, vanished := hotOnlyIn(base, head)
	if after, appeared := hotOnlyIn(head, base); vanished && appeared {
		c.Keys = []report.Field{report.Symbol}
		c.note("Only the base has %s and only the head has %s, so functions are matched whatever their file.", before, after)
	}
}

// settleNames falls back on short names if Rust's two manglings are both in use,
// since only one of them spells out generic arguments.
func (c *comparison) settleNames() {
	var seen []stable.Mangling
	for _, r := range c.runs {
		symbols := make([]string, len(r.Profile.Frames))
		for i := range symbols {
			symbols[i] = r.Profile.Frames[i].Symbol
		}
		if m := stable.RustMangling(symbols); m != stable.UnknownMangling && !slices.Contains(seen, m) {
			seen = append(seen, m)
		}
	}
	if len(seen) > 1 {
		c.Report.AcrossManglings = true
		c.note("The runs use different Rust manglings, so functions are compared by their short names.")
	}
}
