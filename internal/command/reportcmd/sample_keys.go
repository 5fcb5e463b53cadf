package reportcmd

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/report"
)

func modeShares() []report.Field {
	return fieldsNamed("overhead_sys", "overhead_us", "overhead_guest_sys", "overhead_guest_us")
}

// sampledCodeKeys returns the keys of the sampled instruction, which would be false of its callers.
func sampledCodeKeys() []report.Field { return fieldsNamed("addr", "symbol_size", "dso_size") }

// checkSampleKeys refuses the views that would ignore a key or a filter, or give it wrong values.
func (r *Command) checkSampleKeys() error {
	filter := &r.options.Filter
	switch {
	case r.browser && (r.columns.utilization || r.columns.names(modeShares()...)):
		return errors.New("--tui has no shares by CPU mode: --sort dso tells the kernel from user code there")
	case r.output.format.writeTimeline != nil && (filter.HasParent || len(filter.Sockets) > 0):
		return fmt.Errorf("--format %s has no --exclude-other or --socket-filter", r.output.format.name)
	case !r.input.Waiting.IsOn():
		return nil
	case len(filter.Sockets) > 0:
		return errors.New("--socket-filter doesn't apply to waits: give --cpu that socket's CPUs")
	}
	for _, key := range append(sampledCodeKeys(), fieldsNamed("socket", "cgroup_id")...) {
		if r.columns.names(key) {
			return fmt.Errorf("the key %s is known only for a recording's own samples, and not for waits", key)
		}
	}
	return nil
}
