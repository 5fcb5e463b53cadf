// Package diffcmd is perfrep diff, the CI gate.
package diffcmd

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/gate/diff"
	"github.com/perfrep/perfrep/internal/gate/pairs"
	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// Command is perfrep diff.
type Command struct {
	input   input.Recordings
	sort    flags.FieldList
	options diff.Options

	events                    []string // the values of -e
	alphaGiven, childrenGiven bool
	recording                 recordOptions

	format *format // nil until the options are resolved, unless given
	all    bool
	output string

	inputs []fs.FileInfo // which output must not replace

	sources bool
	code    annotate.Options
	lines   [2]diff.LineFinder // by side
}

// A format is a value of diff's --format.
type format struct {
	name       string
	extensions []string
	write      func(r *diff.Result, all bool) string
	graphs     bool // it needs the runs' stacks
}

// formats lists the default first.
var formats = []format{
	{name: "text", write: (*diff.Result).Text},
	{name: "markdown", extensions: []string{".md", ".markdown"}, write: (*diff.Result).Markdown},
	{name: "json", extensions: []string{".json"}, write: (*diff.Result).JSON},
	{name: "html", extensions: []string{".html", ".htm"}, write: (*diff.Result).HTML, graphs: true},
}

// New returns the command with its defaults.
func New() *Command {
	return &Command{
		input:     input.New(),
		options:   diff.Options{Report: report.Options{Inline: true}, Thresholds: verdict.Defaults},
		recording: recordOptions{maxTime: time.Minute},
		output:    "-",
	}
}

var verdictStatus = map[diff.Verdict]console.Status{diff.Pass: console.Done, diff.Regression: console.Regressed, diff.Inconclusive: console.Damaged}

// Run carries out the command.
func (d *Command) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := d.resolveOptions(operands); err != nil {
		return console.NoResult, err
	}
	d.input.Cache = new(profile.Cache)
	defer d.input.Cache.Close()
	compare := d.compareRuns
	if d.recording.enabled {
		compare = d.compareCommands
	}
	result, err := compare(c, operands)
	if stopped, ok := errors.AsType[*pairs.SignalError](err); ok {
		return console.SignalStatus(stopped.Signal), nil
	}
	if err != nil && d.recording.enabled { // it may end with a command's own output
		for line := range strings.SplitSeq(strings.ReplaceAll(err.Error(), "\t", "    "), "\n") {
			c.Say("%s", line)
		}
		return console.NoResult, nil
	}
	if err != nil {
		return console.NoResult, err
	}
	return verdictStatus[result.Verdict()], d.write(c, d.format.write(result, d.all))
}

func (d *Command) write(c *console.Console, text string) error {
	if d.output == "-" {
		return c.Print(text)
	}
	out, err := console.CreateOutput(d.output, d.inputs)
	if err != nil {
		return err
	}
	return out.WriteAll(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
