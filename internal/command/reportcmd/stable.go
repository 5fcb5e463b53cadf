package reportcmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/report"
)

// defaultStableStep is above the noise between identical runs. docs/stable.md has the measurements.
const defaultStableStep = 5

// stableOptions holds the values of --stable's options. Each is nil unless it was given.
type stableOptions struct{ step, limit *float64 }

func (r *Command) stableOptions() []cli.Option {
	return []cli.Option{
		cli.Bool("stable", "write a report to commit and diff as text", &r.options.Stable),
		cli.Var("stable-step", "N", "round its shares to N percent (5)", &r.stable.step, parseStep),
		cli.Var("stable-limit", "N", "sum its rows below N percent into one (half the step)", &r.stable.limit, func(text string) (*float64, error) {
			limit, err := cli.Percent(text)
			return &limit, err
		}),
	}
}

func parseStep(text string) (*float64, error) {
	step, err := cli.Percent(text)
	if err != nil {
		return nil, err
	}
	_, fraction, _ := strings.Cut(strconv.FormatFloat(step, 'f', -1, 64), ".")
	if step <= 0 || step > 100 || len(fraction) > 2 {
		return nil, fmt.Errorf("%s is not a multiple of 0.01, from 0.01 to 100", text)
	}
	return &step, nil
}

func (s stableOptions) layout() report.StableOptions {
	layout := report.StableOptions{Step: defaultStableStep}
	if s.step != nil {
		layout.Step = *s.step
	}
	layout.Limit = layout.Step / 2
	if s.limit != nil {
		layout.Limit = *s.limit
	}
	return layout
}

// checkStable refuses the options that a stable report can't honour, and turns off the default call graph.
func (r *Command) checkStable() error {
	if !r.options.Stable {
		if r.stable != (stableOptions{}) {
			return errors.New("--stable-step and --stable-limit need --stable")
		}
		return nil
	}
	err := refuseConflicts("a --stable report", []conflict{
		{r.columns.samples || r.columns.names(report.Samples), "counts of samples (-n)"},
		{r.columns.period || r.columns.names(report.Period), "periods (--show-total-period)"},
		{r.header || r.headerOnly || r.stats, "details of the run (--header, --header-only, --stats)"},
		{r.options.Verbose, "paths or addresses (--verbose)"},
		{!r.demangle || r.options.Names == demangle.Full, "hashes in names (--no-demangle, --names full)"},
		{r.stacks.asked && r.stacks.graph.Style != report.NoGraph, "call graphs (-g)"},
		{r.columns.nested, "hierarchy (--hierarchy)"},
		{r.text.Separator != "" || len(r.columns.widths) > 0, "other layout (-t, -w)"},
	})
	r.stacks.graph.Style = report.NoGraph
	return err
}
