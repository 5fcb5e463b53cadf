package reportcmd

import (
	"slices"

	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/waits"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// resolveView applies the options for branches, memory accesses and tracepoints to a recording.
func (r *Command) resolveView(h *perfdata.Header) error {
	for _, resolve := range []func(*perfdata.Header) error{r.resolveBranches, r.resolveMemory, r.resolveRawTrace, r.loadSymbols} {
		if err := resolve(h); err != nil {
			return r.input.Explain(err)
		}
	}
	return nil
}

// otherView tells of a view that the recording has and the user may not know of, or is empty.
func (r *Command) otherView(h *perfdata.Header) string {
	has := func(is func(*perfdata.Event) bool) bool { return slices.ContainsFunc(h.Events, is) }
	switch {
	case !r.output.isText() || r.browser || r.options.Branches != profile.IgnoreBranches:
	case !r.branches.given && has(hasRecentBranches):
		return "the samples have branch records, which -b shows"
	case !r.columns.isDefault() || r.options.Stable || r.input.Waiting.IsOn():
	case waits.Recorded(h) && !r.columns.latency:
		return "the recording has the times that threads waited, which --off-cpu shows"
	case has(flags.IsTraced):
		return "the samples are of tracepoints, whose text --sort trace shows"
	case has(isOfMemory):
		return "the samples describe memory accesses, which --mem-mode shows"
	}
	return ""
}
