package reportcmd

import (
	"slices"

	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

// loadSymbols gives the report symbols of its own, if a key may name data or an address in a tracepoint, or counts instructions.
func (r *Command) loadSymbols(h *perfdata.Header) (err error) {
	if !r.columns.names(fieldsNamed("symbol_daddr", "dcacheline", "ipc_lbr")...) && (r.columns.isDefault() || !slices.ContainsFunc(h.Events, flags.IsTraced)) {
		return nil
	}
	if err := input.CheckSearch(r.input.Search); err != nil {
		return err
	}
	r.options.Symbols, err = symtab.NewLoader(r.input.Search)
	return err
}

func (r *Command) closeSymbols() {
	if r.options.Symbols != nil {
		_ = r.options.Symbols.Close() // only unmaps
	}
}
