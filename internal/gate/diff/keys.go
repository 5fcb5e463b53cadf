package diff

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/text/stable"
	"github.com/perfrep/perfrep/report"
)

var defaultKeys = []report.Field{report.DSO, report.Symbol}

func (r *run) hasKey(key report.Field) bool {
	return !r.isSaved() || slices.Contains(r.saved.Keys, key)
}

// commonKeys returns those of the keys that all runs have.
func commonKeys(runs []*run, keys ...report.Field) []report.Field {
	return slices.DeleteFunc(slices.Clone(keys), func(key report.Field) bool {
		return slices.ContainsFunc(runs, func(r *run) bool { return !r.hasKey(key) })
	})
}

// chooseKeys also refuses options that some run can't answer.
func (c *comparison) chooseKeys() error {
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
		c.Keys = commonKeys(c.runs, defaultKeys...)
	}
	if len(c.Keys) == 0 {
		c.Keys = commonKeys(c.runs, report.Comm, report.SourceFile, report.SourceLine)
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
		if n.asked && !r.hasKey(n.key) {
			return fmt.Errorf("%s needs the key %s, but %s (%s) has only %s", n.option, n.key, r.name, r.saved.Kind, joinKeys(r.saved.Keys))
		}
	}
	hasStack := func(s sample) bool { return c.stacks.Values[s.stack] != "" }
	if c.Children && r.inclusive == nil && !r.hasCallers && !slices.ContainsFunc(r.samples, hasStack) {
		return fmt.Errorf("--children: %s has no call chains: record with -g, and save a report with its Children column", r.name)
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
	files, _ := c.rows(e, query{keys: []report.Field{report.DSO}}) // compareEvent reports a failure
	shares := [2]map[string]float64{{}, {}}
	for i, r := range c.runs {
		side := shares[c.sideOf(i)]
		for file, w := range files[i] {
			side[file] = max(side[file], w.Percent(e.in(i).whole(r)))
		}
	}
	base, head := shares[Base], shares[Head]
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

// chooseNames decides how much of a name tells functions apart. It falls back on short
// names if Rust's two manglings are both in use, since only one spells out generic arguments.
func (c *comparison) chooseNames() error {
	uses := func(m stable.Mangling) bool {
		return slices.ContainsFunc(c.runs, func(r *run) bool { return r.mangling == m })
	}
	style := c.Report.Names
	c.Report.Names = demangle.Default // as saved runs have them
	switch {
	case style == demangle.Short:
		c.Report.AcrossManglings = true
	case uses(stable.Legacy) && uses(stable.V0):
		c.Report.AcrossManglings = true
		c.note("The runs use different Rust manglings, so functions are compared by their short names.")
	case style == demangle.Full:
		c.Report.Overloads = true
		lacking := slices.IndexFunc(c.runs, func(r *run) bool { return r.isSaved() && !c.hasOverloads(r) })
		if lacking >= 0 && slices.ContainsFunc(c.runs, c.hasOverloads) {
			return fmt.Errorf("--names full: %s was saved without the parameters of C++ functions: save it with --names full", c.runs[lacking].name)
		}
	}
	return nil
}
