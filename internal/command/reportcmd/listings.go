package reportcmd

import (
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/perfdata"
)

// listingOptions holds the options for the listings that take the place of a report.
type listingOptions struct{}

func (r *Command) listingOptions() []cli.Option { return nil }

// listing returns what prints the listing that was asked for, or nil.
func (r *Command) listing() func(*console.Console, *perfdata.Reader) (console.Status, error) {
	return nil
}
