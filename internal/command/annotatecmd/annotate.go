// Package annotatecmd is perfrep annotate.
package annotatecmd

import (
	"cmp"
	"fmt"
	"io"
	"runtime"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// Command is perfrep annotate.
type Command struct {
	input   input.Recordings
	options annotate.Options
	text    listing.Options

	filter     report.Filter
	symbol     string
	minPercent float64
	grouping   report.Grouping

	color                                 console.ColorMode
	browser, demangle, quiet, skipMissing bool
}

// New returns the command with its defaults.
func New() *Command {
	return &Command{input: input.New(), text: listing.Options{Source: true}, demangle: true}
}

// Run carries out the command.
func (a *Command) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := a.resolveOptions(operands); err != nil {
		return console.NoResult, err
	}
	recording, err := a.input.Open(c)
	if err != nil {
		return console.NoResult, err
	}
	defer a.input.Close()
	if a.browser {
		return a.browse(c, recording)
	}
	p, result, err := a.input.Read(c, recording, a.needs())
	if err != nil {
		return result, err
	}
	annotator, err := a.input.Annotator(p, a.options)
	if err != nil {
		return console.NoResult, err
	}
	return result, a.print(c, p, annotator)
}

// resolveOptions works out what the options mean together.
func (a *Command) resolveOptions(operands []string) error {
	operands, err := a.input.TakeRecordings(operands)
	if err != nil {
		return err
	}
	for _, operand := range operands {
		if a.symbol != "" {
			return fmt.Errorf("unexpected argument %q: only one symbol may be given", operand)
		}
		if source.IsRecording(operand) {
			return fmt.Errorf("%[1]s would be taken as a symbol; to read it, say -i %[1]s", operand)
		}
		a.symbol = operand
	}
	if !a.demangle {
		a.options.Names = demangle.Raw
	}
	a.options.NoLines = !a.text.Source && !a.text.SourceOnly && !a.text.HotLines
	return flags.ResolveStyle(&a.options)
}

func (a *Command) print(c *console.Console, p *profile.Profile, annotator *annotate.Annotator) error {
	rows, err := a.buildReport(p)
	if err != nil {
		return a.explainNothing(c, p, err)
	}
	selection := annotator.Select(nil)
	wanted, err := a.choose(p, rows, selection)
	if err != nil {
		return a.explainNothing(c, p, err)
	}
	runtime.GC() // frees what reading took, and ends the delay of collections: listings make much garbage
	a.text.Color = a.color.AppliesTo(c.Stdout)
	problems := problems{byCause: map[cause]*failure{}}
	err = c.Page(func(w io.Writer) error { return a.write(w, selection, wanted, &problems) })
	return cmp.Or(a.advise(c, p, rows, &problems), err)
}
