// Package command runs a command line. It lists the subcommands, and holds those
// that describe the list: help, man, completion and version.
//
// Every other subcommand is in a package NAMEcmd below this one, and imports no
// other such package. What they share is in cli, console, input, flags and advice.
package command

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/perfrep/perfrep/internal/command/annotatecmd"
	"github.com/perfrep/perfrep/internal/command/archivecmd"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/demanglecmd"
	"github.com/perfrep/perfrep/internal/command/diffcmd"
	"github.com/perfrep/perfrep/internal/command/recordcmd"
	"github.com/perfrep/perfrep/internal/command/reportcmd"
	"github.com/perfrep/perfrep/internal/command/scriptcmd"
	"github.com/perfrep/perfrep/internal/command/stackcmd"
	"github.com/perfrep/perfrep/internal/command/symbolizecmd"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A subcommand holds the values of its options.
type subcommand interface {
	// Describe returns its option table, bound to those values.
	Describe() *cli.Command
	Run(c *console.Console, operands []string) (console.Status, error)
}

// commands returns every subcommand, in the order of the help. The first is also what runs when none is named.
func commands() []subcommand {
	return []subcommand{
		reportcmd.New(),
		annotatecmd.New(),
		scriptcmd.New(),
		recordcmd.New(),
		diffcmd.New(),
		archivecmd.NewArchive(),
		archivecmd.NewBuildIDList(),
		stackcmd.New(),
		symbolizecmd.NewNormalize(),
		symbolizecmd.NewSymbolize(),
		demanglecmd.New(),
		completionCommand{}, manCommand{}, versionCommand{}, helpCommand{},
	}
}

// Run carries out a command line, which lacks the program's name.
func Run(c *console.Console, args []string) console.Status {
	result, err := mmap.Guarded(func() (console.Status, error) { return dispatch(c, args) })
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		c.Say("%v", err)
		return console.NoResult
	}
	return result
}

func dispatch(c *console.Console, args []string) (console.Status, error) {
	all := commands()
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return execute(c, all[0], all[0].Describe(), args)
	}
	for _, cmd := range all {
		if table := cmd.Describe(); table.Name == args[0] {
			return execute(c, cmd, table, args[1:])
		}
	}
	// The word is the report's operand. Only if that fails may it have been meant as a command.
	result, err := execute(c, all[0], all[0].Describe(), args)
	if result == console.NoResult && err != nil {
		if hint := commandHint(args[0]); hint != "" {
			c.Say("%v", err)
			err = fmt.Errorf("%q is not a command, so it was taken as a symbol filter; %s", args[0], hint)
		}
	}
	return result, err
}

func execute(c *console.Console, cmd subcommand, table *cli.Command, args []string) (console.Status, error) {
	operands, err := table.Parse(args)
	switch {
	case err == nil:
		return cmd.Run(c, operands)
	case errors.Is(err, cli.ErrHelp), errors.Is(err, cli.ErrHelpAll):
		return console.Done, c.Print(Describe().Help(table, errors.Is(err, cli.ErrHelpAll)))
	case errors.Is(err, cli.ErrVersion):
		return versionCommand{}.Run(c, nil)
	}
	return console.NoResult, err
}
