package reportcmd

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
	"github.com/perfrep/perfrep/symtab"
)

// memoryOptions holds the options for memory accesses and tracepoints.
type memoryOptions struct {
	byWeight bool
	untold   string // the view that the recording has, and the user may not know of
}

// memModeKeys are perf's default under --mem-mode.
const memModeKeys = "local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,local_p_stage_cyc"

func (r *Command) memoryOptions() []cli.Option {
	return []cli.Option{
		cli.Bool("mem-mode", "show memory accesses, each counted by its weight", &r.memory.byWeight).AddedIn(1),
		cli.Bool("raw-trace", "show tracepoints' fields without their print formats", &r.options.RawTrace).AddedIn(1),
	}
}

// resolveMemory applies those options to a recording.
func (r *Command) resolveMemory(h *perfdata.Header) error {
	sort, fields := &r.columns.sort, &r.columns.fields
	isDefault := len(sort.Levels)+len(fields.Levels) == 0
	switch accesses, tracepoints := slices.ContainsFunc(h.Events, hasAccesses), slices.ContainsFunc(h.Events, flags.IsTraced); {
	case r.memory.byWeight && !accesses:
		return errors.New("--mem-mode: the samples don't describe memory accesses: record with perf mem record, or with perf record -d")
	case r.options.RawTrace && !tracepoints:
		return errors.New("--raw-trace: the recording has no tracepoint's data: record one, as with perf record -e sched:sched_switch")
	case r.memory.byWeight && (r.input.Waiting.IsOn() || r.output.format.writeTimeline != nil || r.options.Branches != profile.IgnoreBranches):
		return errors.New("--mem-mode doesn't go with waits, branches or a timeline; its keys do without it")
	case r.memory.byWeight:
		r.sortByDefault(memModeKeys)
	case r.options.RawTrace && isDefault && !slices.ContainsFunc(h.Events, isUntraced): // as in perf
		*sort, _ = flags.ParseFieldList("trace_fields")
	case !isDefault || !r.output.isText() || r.text.Quiet || r.options.Stable || r.input.Waiting.IsOn():
	case tracepoints:
		r.memory.untold = "the samples are of tracepoints, whose text --sort trace shows"
	case slices.ContainsFunc(h.Events, isOfMemory):
		r.memory.untold = "the samples describe memory accesses, which --mem-mode shows"
	}
	if err := r.bindFields(h); err != nil { // trace_fields, if it was chosen above
		return err
	}
	return r.loadSymbolsFor(slices.Concat(sort.Flat(), fields.Flat()), h)
}

func hasAccesses(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleDataSrc != 0 }

// isOfMemory is false of --call-graph dwarf, under which perf record asks for the data source unbidden.
func isOfMemory(e *perfdata.Event) bool { return hasAccesses(e) && !input.DumpsStack(e) }

// loadSymbolsFor gives the report symbols of its own, if a key may name data or an address in a tracepoint.
func (r *Command) loadSymbolsFor(keys []report.Field, h *perfdata.Header) (err error) {
	namesData := func(f report.Field) bool { return f.String() == "symbol_daddr" || f.String() == "dcacheline" }
	if !slices.ContainsFunc(keys, namesData) && (len(keys) == 0 || !slices.ContainsFunc(h.Events, flags.IsTraced)) {
		return nil
	}
	if err := input.CheckSearch(r.input.Search); err != nil {
		return err
	}
	r.options.Symbols, err = symtab.NewLoader(r.input.Search)
	return err
}

// readWeighted is [input.Recordings.Read] with the options for memory accesses and tracepoints.
func (r *Command) readWeighted(c *console.Console, recording *perfdata.Reader, opts profile.Options) (*profile.Profile, console.Status, error) {
	if r.options.Symbols != nil {
		defer r.options.Symbols.Close()
	}
	if r.memory.byWeight {
		weight := func(s *perfdata.Sample) uint64 { return max(s.Weight, 1) }
		opts.Labels = append(slices.Clip(opts.Labels), profile.Label{Name: costLabel, Value: weight})
	}
	p, result, err := r.input.Read(c, recording, opts)
	if err == nil && r.memory.byWeight {
		weighByCost(p)
	}
	if err == nil && r.memory.untold != "" && !r.browser && len(p.Samples) > 0 {
		c.Say("%s", r.memory.untold)
	}
	return p, result, err
}

const costLabel = "cost"

// weighByCost puts the samples' weights in the place of their periods, as perf does.
func weighByCost(p *profile.Profile) {
	cost := slices.Index(p.Labels, costLabel)
	for i := range p.Samples {
		s := &p.Samples[i]
		s.Period = s.Count * p.LabelSets[s.Labels][cost].Number
	}
}
