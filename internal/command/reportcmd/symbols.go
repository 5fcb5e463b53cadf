package reportcmd

import (
	"slices"

	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/perfdata"
)

// loadSymbols gives the report symbols of its own, if a key may name data or an address in a tracepoint, or counts instructions.
func (r *Command) loadSymbols(h *perfdata.Header) error {
	if !r.columns.names(fieldsNamed("symbol_daddr", "dcacheline", "ipc_lbr")...) && (r.columns.isDefault() || !slices.ContainsFunc(h.Events, flags.IsTraced)) {
		return nil
	}
	r.options.Symbols = r.input.Symbols()
	return nil
}
