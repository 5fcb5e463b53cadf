package reportcmd

import (
	"cmp"

	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/perfdata"
)

// bindFields finds the fields of tracepoints that are named as keys.
func (r *Command) bindFields(h *perfdata.Header) error {
	return cmp.Or(r.columns.sort.Bind("--sort", h), r.columns.fields.Bind("--fields", h))
}

func isUntraced(e *perfdata.Event) bool { return !flags.IsTraced(e) }
