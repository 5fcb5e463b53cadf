package reportcmd

import (
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/perfdata"
)

// branchOptions holds the options for branch records.
type branchOptions struct{ on bool }

func (r *Command) branchOptions() []cli.Option {
	return []cli.Option{cli.Bool("b,branch-stack", "make a row of each branch", &r.branches.on)}
}

// resolveBranches applies those options to a recording.
func (r *Command) resolveBranches(*perfdata.Header) error {
	if r.branches.on {
		return cli.Unsupported("--branch-stack (-b)", "use perf report for it")
	}
	return nil
}
