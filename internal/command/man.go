package command

import (
	"time"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
)

// manCommand is perfrep man.
type manCommand struct{}

func (manCommand) Describe() *cli.Command {
	return &cli.Command{
		Name:     "man",
		Brief:    "print the man page",
		Summary:  "Print the man page, in roff.",
		Examples: []string{"perfrep man | man -l -"},
	}
}

func (manCommand) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := refuseOperands(operands); err != nil {
		return console.NoResult, err
	}
	b := thisBuild()
	if b.committed.IsZero() {
		b.committed = time.Now()
	}
	return console.Done, c.Print(Describe().Man(b.version, b.committed))
}
