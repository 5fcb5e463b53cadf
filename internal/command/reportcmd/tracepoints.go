package reportcmd

import (
	"cmp"
	"errors"
	"slices"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/perfdata"
)

func (r *Command) rawTraceOption() cli.Option {
	return cli.Bool("raw-trace", "show tracepoints' fields without their print formats", &r.options.RawTrace).AddedIn(1)
}

// bindFields finds the fields of tracepoints that are named as keys.
func (r *Command) bindFields(h *perfdata.Header) error {
	return cmp.Or(r.columns.sort.Bind("--sort", h), r.columns.fields.Bind("--fields", h))
}

// resolveRawTrace makes all fields the default keys, as perf does, if there are only tracepoints.
func (r *Command) resolveRawTrace(h *perfdata.Header) error {
	switch {
	case !r.options.RawTrace:
		return nil
	case !slices.ContainsFunc(h.Events, flags.IsTraced):
		return errors.New("--raw-trace: the recording has no tracepoint's data: record one, as with perf record -e sched:sched_switch")
	case !r.columns.isDefault() || slices.ContainsFunc(h.Events, func(e *perfdata.Event) bool { return !flags.IsTraced(e) }):
		return nil
	}
	r.columns.sort, _ = flags.ParseFieldList("trace_fields")
	return r.bindFields(h)
}
