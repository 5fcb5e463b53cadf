package reportcmd

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// branchOptions holds the options for branch records.
type branchOptions struct {
	on, history, totalCycles bool
	given                    bool // -b or --no-branch-stack
	untold                   bool // there are branches, and the user may not know of -b
}

func (r *Command) branchOptions() []cli.Option {
	b := &r.branches
	return []cli.Option{
		cli.Bool("b,branch-stack", "count the recorded branches, by source and target", &b.on).SetsFlag(&b.given),
		cli.Bool("branch-history", "show the branches before each sample as its call graph", &b.history).AddedIn(1),
		cli.Bool("total-cycles", "count the cycles of each block between two branches", &b.totalCycles).AddedIn(1),
	}
}

// resolveBranches applies those options to a recording.
func (r *Command) resolveBranches(h *perfdata.Header) error {
	b := &r.branches
	byKeys := report.Options{Sort: r.columns.sort.Flat(), Columns: r.columns.fields.Flat()}.ProfileOptions().Branches
	switch {
	case b.history && (b.totalCycles || byKeys != profile.IgnoreBranches):
		return errors.New("--branch-history has a row for each sampled line, so it goes with neither --total-cycles nor the keys of branches")
	case b.history:
		r.showBranchHistory()
	case b.totalCycles || byKeys == profile.EachBlock:
		r.columns.samples, r.columns.period = true, true
		r.countInPlaceOfSamples(profile.EachBlock, "block_start,block_end,dso")
	case b.on || byKeys == profile.EachBranch:
		r.countInPlaceOfSamples(profile.EachBranch, "comm,dso_from,symbol_from,symbol_to,cycles")
	default:
		b.untold = !b.given && !r.browser && r.output.isText() && slices.ContainsFunc(h.Events, hasRecentBranches)
		return nil
	}
	if r.output.format.writeTimeline != nil || r.output.format.instructions || r.input.Waiting.IsOn() {
		return errors.New("-b, --branch-history, --total-cycles and the keys of branches don't go with waits, a timeline or --format llvm")
	}
	return nil
}

// hasRecentBranches is false of --call-graph lbr, whose records are the stack.
func hasRecentBranches(e *perfdata.Event) bool {
	const callStack = 1 << 11
	return e.SampleFields&perfdata.SampleBranchStack != 0 && e.BranchFields&callStack == 0
}

// countInPlaceOfSamples leaves out call graphs, since a sample's callers need not be those of its branches.
func (r *Command) countInPlaceOfSamples(use profile.BranchUse, keys string) {
	r.options.Branches = use
	r.stacks.children, r.stacks.graph.Style = false, report.NoGraph
	r.sortByDefault(keys)
}

func (r *Command) showBranchHistory() {
	r.options.Branches = profile.BranchHistory
	s := &r.stacks
	if s.graph.Key == report.GraphByFunction {
		s.graph.Key = report.GraphByAddress
	}
	if !s.ordered {
		s.graph.CalleeFirst = !s.inverted
	}
	// The graph needs no call chains.
	s.children, s.asked, r.options.Graph = false, false, s.graph
	r.sortByDefault("srcline,symbol,dso")
}

// sortByDefault puts keys in the place of comm,dso,symbol.
func (r *Command) sortByDefault(keys string) {
	if sort := &r.columns.sort; sort.Adds || len(sort.Levels) == 0 && !r.columns.fields.Replaces() {
		list, _ := flags.ParseFieldList(keys)
		*sort = flags.FieldList{Levels: append(list.Levels, sort.Levels...)}
	}
}

// branchAdvice tells of the view that perf would have chosen.
func (r *Command) branchAdvice() string {
	if !r.branches.untold {
		return ""
	}
	return console.Program + ": the samples have branch records, which -b shows\n"
}
