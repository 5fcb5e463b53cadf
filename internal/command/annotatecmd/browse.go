package annotatecmd

import (
	"path/filepath"

	"github.com/perfrep/perfrep/internal/command/browse"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/tui"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

var columns = []report.Field{report.Overhead, report.DSO, report.Symbol}

// browse opens the hottest function that was asked for. Behind it are the rows of all that were.
func (a *Command) browse(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	session, err := browse.Start(c, a.color)
	if err != nil {
		return console.NoResult, err
	}
	defer session.Flush()
	needs := a.needs()
	needs.ByThread = true
	p, result, err := a.input.Read(session.Holding(), recording, needs)
	if err != nil {
		return result, err
	}
	rows, err := a.buildReport(p)
	if err != nil {
		return console.NoResult, a.explainNothing(c, p, err)
	}
	if !a.quiet {
		warn(session.Holding(), p, rows, nil)
	}
	opts := tui.Options{
		Title: filepath.Base(a.input.Name()), Report: a.reportOptions(), Listing: a.text, AnnotateFirst: true,
		NoStacks: "perfrep annotate reads no call chains: perfrep --tui does.",
		Warnings: func() []string { return session.Warnings("") },
	}
	opts.Report.Columns, opts.Report.MinPercent = columns, a.minPercent
	a.options.NoLines = false // a key may ask for them
	if opts.Annotator, err = a.input.Annotator(p, a.options); err != nil {
		return console.NoResult, err
	}
	b, err := tui.New(p, opts)
	if err != nil {
		return console.NoResult, a.input.Explain(err)
	}
	ended, err := session.Run(b)
	return max(result, ended), err
}
