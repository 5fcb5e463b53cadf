package reportcmd

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// memModeKeys are perf's default under --mem-mode.
const memModeKeys = "local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,local_p_stage_cyc"

func (r *Command) memModeOption() cli.Option {
	return cli.Bool("mem-mode", "show memory accesses, each counted by its weight", &r.memMode).AddedIn(1)
}

// resolveMemory applies --mem-mode to a recording.
func (r *Command) resolveMemory(h *perfdata.Header) error {
	switch {
	case !r.memMode:
		return nil
	case !slices.ContainsFunc(h.Events, hasAccesses):
		return errors.New("--mem-mode: the samples don't describe memory accesses: record with perf mem record, or with perf record -d")
	case r.input.Waiting.IsOn() || r.options.Branches != profile.IgnoreBranches:
		return errors.New("--mem-mode doesn't go with waits or branches; its keys do without it")
	}
	r.sortByDefault(memModeKeys)
	return nil
}

func hasAccesses(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleDataSrc != 0 }

// isOfMemory is false of --call-graph dwarf, under which perf record records the data source of every sample.
func isOfMemory(e *perfdata.Event) bool { return hasAccesses(e) && !input.DumpsStack(e) }

// accessWeight is what a sample counts for under --mem-mode.
func accessWeight(s *perfdata.Sample) uint64 { return max(s.Weight, 1) }
