// Perfrep turns Linux perf.data recordings into reports.
//
// Usage:
//
//	perfrep [report] [OPTION...] [TEXT]
//	perfrep COMMAND [OPTION...]
//	perfrep diff [OPTION...] BASE HEAD
//
// It takes the options of perf report. perfrep --help lists them, and the other commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/perfrep/perfrep/internal/cli"
	"github.com/perfrep/perfrep/internal/mmap"
	"github.com/perfrep/perfrep/internal/printable"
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
	return []command{newReportCommand(), newDiffCommand(), newRecordCommand(), newDemangleCommand(), newArchiveCommand(), newBuildIDListCommand(), newNormalizeCommand(), newSymbolizeCommand(), newStackCommand()}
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
	cmd, table, args := choose(args)
	operands, err := table.Parse(args)
	switch {
	case errors.Is(err, cli.ErrHelp):
		return statusDone, c.print(table.Help(program) + otherCommands(table.Name))
	case err != nil:
		return statusNoResult, err
	}
	return cmd.run(c, operands)
}

// otherCommands lists the subcommands, for the help of the default one.
func otherCommands(name string) string {
	all := commands()
	if name != all[0].describe().Name {
		return ""
	}
	list := []string{"", "Other commands, each with its own --help:"}
	for _, cmd := range all[1:] {
		table := cmd.describe()
		summary, _, _ := strings.Cut(strings.ReplaceAll(table.Summary, "\n", " "), ". ")
		list = append(list, fmt.Sprintf("  %-14s%s", table.Name, strings.TrimSuffix(summary, ".")))
	}
	return strings.Join(list, "\n") + "\n"
}

// choose returns the command that args start with, or else the default one, and its arguments.
func choose(args []string) (command, *cli.Command, []string) {
	all := commands()
	if len(args) > 0 {
		for _, cmd := range all {
			if table := cmd.describe(); table.Name == args[0] {
				return cmd, table, args[1:]
			}
		}
	}
	return all[0], all[0].describe(), args
}
