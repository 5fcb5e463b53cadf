// Perfrep turns Linux perf.data recordings into reports.
//
// Usage:
//
//	perfrep [report] [OPTION...] [TEXT]
//	perfrep COMMAND [OPTION...]
//
// It takes the options of perf report. perfrep --help lists the common ones,
// and the other commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/text/printable"
)

const program = "perfrep"

// A status is the program's exit status.
type status int

const (
	statusDone      status = 0
	statusRegressed status = 1
	statusNoResult  status = 2
	statusDamaged   status = 3 // a result was printed, but from damaged input
)

// A command is a subcommand, holding the values of its options.
type command interface {
	// describe returns its option table, bound to those values.
	describe() *cli.Command
	run(c *console, operands []string) (status, error)
}

// commands returns every subcommand. The first is also what runs when none is named.
func commands() []command {
	return []command{
		newReportCommand(), newRecordCommand(), newDiffCommand(), newArchiveCommand(), newBuildIDListCommand(),
		newStackCommand(), newNormalizeCommand(), newSymbolizeCommand(), newDemangleCommand(),
		completionCommand{}, manCommand{}, versionCommand{}, helpCommand{},
	}
}

// A console is a run's standard streams.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// say writes a line to standard error. Messages quote recordings, so they are made printable.
func (c *console) say(format string, args ...any) {
	fmt.Fprintf(c.stderr, "%s: %s\n", program, printable.String(fmt.Sprintf(format, args...)))
}

func (c *console) print(text string) error {
	_, err := io.WriteString(c.stdout, text)
	return err
}

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes EPIPE, which run forgives
	delayFirstCollection()
	c := &console{os.Stdin, os.Stdout, os.Stderr}
	stopProfile := startCPUProfile(c)
	result := run(c, os.Args[1:])
	stopProfile()
	os.Exit(int(result))
}

func run(c *console, args []string) status {
	result, err := mmap.Guarded(func() (status, error) { return dispatch(c, args) })
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		c.say("%v", err)
		return statusNoResult
	}
	return result
}

func dispatch(c *console, args []string) (status, error) {
	all := commands()
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return execute(c, all[0], all[0].describe(), args)
	}
	for _, cmd := range all {
		if table := cmd.describe(); table.Name == args[0] {
			return execute(c, cmd, table, args[1:])
		}
	}
	// The word is the report's operand. Only if that fails may it have been meant as a command.
	result, err := execute(c, all[0], all[0].describe(), args)
	if result == statusNoResult && err != nil {
		if hint := commandHint(args[0]); hint != "" {
			c.say("%v", err)
			err = fmt.Errorf("%q is not a command, so it was taken as a symbol filter; %s", args[0], hint)
		}
	}
	return result, err
}

func execute(c *console, cmd command, table *cli.Command, args []string) (status, error) {
	operands, err := table.Parse(args)
	switch {
	case err == nil:
		return cmd.run(c, operands)
	case errors.Is(err, cli.ErrHelp), errors.Is(err, cli.ErrHelpAll):
		return statusDone, c.print(describeProgram().Help(table, errors.Is(err, cli.ErrHelpAll)))
	case errors.Is(err, cli.ErrVersion):
		return versionCommand{}.run(c, nil)
	}
	return statusNoResult, err
}
