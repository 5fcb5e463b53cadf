package reportcmd

import (
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/perfdata"
)

// memoryOptions holds the options for memory accesses and tracepoints.
type memoryOptions struct{}

func (r *Command) memoryOptions() []cli.Option { return nil }

// resolveMemory applies those options to a recording.
func (r *Command) resolveMemory(*perfdata.Header) error { return nil }
