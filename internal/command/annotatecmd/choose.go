package annotatecmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A request is a function to list, for an event or a group of them.
type request struct {
	function annotate.Function
	events   listing.Events
}

// reportOptions describes the report whose rows are annotated. So names match,
// and events are grouped, as they are for perfrep report.
func (a *Command) reportOptions() report.Options {
	opts := report.Options{
		Levels:     [][]report.Field{{report.DSO, report.Symbol}}, // a flat report drops a key that is filtered to one value
		Unresolved: report.UnresolvedByFile, Filter: a.filter, Grouping: a.grouping, Names: a.options.Names,
	}
	if a.symbol != "" {
		opts.Filter.Symbols = []string{a.symbol}
	}
	return opts
}

func (a *Command) needs() profile.Options {
	needs := a.reportOptions().ProfileOptions()
	needs.ByAddress, needs.Branches = true, profile.CountBranches
	return needs
}

func (a *Command) buildReport(p *profile.Profile) (*report.Report, error) {
	if err := input.CheckSamples(p); err != nil {
		return nil, err
	}
	rows, err := report.Build(p, a.reportOptions())
	if errors.Is(err, report.ErrNoSamples) {
		err = a.input.ExplainFiltered(p)
	}
	return rows, err
}

// choose returns the functions behind a report's rows, for each table the hottest first.
func (a *Command) choose(p *profile.Profile, rows *report.Report, selection *annotate.Selection) (wanted []request, err error) {
	type rowKey struct{ file, symbol string }
	filter := report.NewFilter(a.reportOptions()) // files of one name share a row
	next, belowLimit := 0, false
	for _, table := range rows.Tables {
		events := listing.Events{Title: table.Title}
		for ; next < len(p.Header.Events) && len(events.Indexes) < len(table.Events); next++ {
			if selection.Total.Of(next).Samples > 0 && p.Header.Events[next].Name == table.Events[len(events.Indexes)] {
				events.Indexes = append(events.Indexes, next)
			}
		}
		shown := map[rowKey]bool{}
		for i := range table.Rows {
			shown[rowKey{table.Rows[i].DSO, table.Rows[i].Symbol.Name}] = true
		}
		for _, f := range selection.Hot(events.Indexes...) {
			reachesLimit := func(event int) bool {
				return 100*float64(f.Costs.Of(event).Period) >= a.minPercent*float64(selection.Total.Of(event).Period)
			}
			switch {
			case !shown[rowKey{f.File.Name, f.Name(a.options.Names)}], !filter.KeepsFile(f.File):
			case slices.ContainsFunc(events.Indexes, reachesLimit):
				wanted = append(wanted, request{f.Function, events})
			default:
				belowLimit = true
			}
		}
	}
	switch {
	case len(wanted) > 0:
		return wanted, nil
	case belowLimit:
		return nil, fmt.Errorf("no function has %g%% of the samples, which --percent-limit asks for", a.minPercent)
	}
	return nil, errors.New("no sample that was asked for is in a function that has a name")
}
