package reportcmd

import (
	"errors"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// branchOptions holds the options for branch records.
type branchOptions struct {
	on, history, totalCycles bool
	given                    bool // -b or --no-branch-stack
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
func (r *Command) resolveBranches(*perfdata.Header) error {
	b := &r.branches
	byKeys := report.Options{Sort: r.columns.sort.Flat(), Columns: r.columns.fields.Flat()}.ProfileOptions().Branches
	counted := b.on || b.totalCycles || byKeys != profile.IgnoreBranches
	switch {
	case counted && (b.history || r.stacks.withBranches):
		return errors.New("a history of branches has rows of samples, so it doesn't go with -b, --total-cycles or the keys of branches")
	case counted && r.stacks.asked && r.stacks.graph.Style != report.NoGraph:
		return errors.New("--call-graph (-g): branches have none, since a sample's callers need not be theirs: try --branch-history")
	case counted && b.given && !b.on:
		return errors.New("--no-branch-stack doesn't go with --total-cycles or the keys of branches")
	case b.history:
		r.showBranchHistory()
	case r.stacks.withBranches:
		r.addBranchesToGraph()
	case b.totalCycles || byKeys == profile.EachBlock:
		r.columns.samples, r.columns.period = true, true
		r.countInPlaceOfSamples(profile.EachBlock, r.inTables("avg_cycles,")+"block_start,block_end,dso")
	case b.on || byKeys == profile.EachBranch:
		r.countInPlaceOfSamples(profile.EachBranch, "comm,dso_from,symbol_from,symbol_to,cycles")
	default:
		return nil
	}
	if r.output.format.instructions || r.input.Waiting.IsOn() {
		return errors.New("-b, --branch-history, --total-cycles and the keys of branches don't go with waits or --format llvm")
	}
	return nil
}

// hasRecentBranches is false of --call-graph lbr, whose records are the stack.
func hasRecentBranches(e *perfdata.Event) bool {
	return e.SampleFields&perfdata.SampleBranchStack != 0 && !e.BranchesAreCalls()
}

// countInPlaceOfSamples leaves out call graphs, since a sample's callers need not be those of its branches.
func (r *Command) countInPlaceOfSamples(use profile.BranchUse, keys string) {
	r.options.Branches = use
	r.stacks.children, r.stacks.graph.Style = false, report.NoGraph
	r.sortByDefault(keys)
}

func (r *Command) showBranchHistory() {
	s := &r.stacks
	if s.graph.Key == report.GraphByFunction {
		s.graph.Key = report.GraphByAddress
	}
	r.addBranchesToGraph()
	r.sortByDefault("srcline,symbol,dso" + r.inTables(",callchain_branch_predicted,callchain_branch_abort,callchain_branch_cycles"))
}

func (r *Command) addBranchesToGraph() {
	r.options.Branches = profile.BranchHistory
	s := &r.stacks
	if !s.ordered {
		s.graph.CalleeFirst = !s.inverted
	}
	// A function that has returned is no caller, and the graph needs no call chains.
	s.children, s.asked, r.options.Graph = false, false, s.graph
}

// inTables returns keys whose values are averages or counts of a row. Stacks, the browser and --stable have no use for them, and get none.
func (r *Command) inTables(keys string) string {
	if r.output.format.stacks || r.browser || r.options.Stable {
		return ""
	}
	return keys
}

// sortByDefault puts keys in the place of comm,dso,symbol.
func (r *Command) sortByDefault(keys string) {
	if sort := &r.columns.sort; sort.Adds || len(sort.Levels) == 0 && !r.columns.fields.Replaces() {
		list, _ := flags.ParseFieldList(keys)
		*sort = flags.FieldList{Levels: append(list.Levels, sort.Levels...)}
	}
}
