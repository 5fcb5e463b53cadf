package main

import (
	"fmt"

	"github.com/perfrep/perfrep/internal/cli"
	"github.com/perfrep/perfrep/internal/export"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A format is a value of --format.
type format struct {
	name  string
	write func(r *reportCommand, c *console, p *profile.Profile, tables *report.Report) error
}

// formats lists the default first.
var formats = []format{
	{"text", (*reportCommand).writeText},
	{"json", (*reportCommand).writeJSON},
}

func (r *reportCommand) formatOptions() []cli.Option {
	choices := make([]cli.Choice[int], len(formats))
	for i, f := range formats {
		choices[i] = cli.Choice[int]{Word: f.name, Value: i}
	}
	return []cli.Option{cli.OneOf("format", "what to write", &r.format, choices)}
}

// settleFormat refuses the options that print text in place of a report.
func (r *reportCommand) settleFormat() error {
	if r.format != 0 && (r.headerOnly || r.stats) {
		return fmt.Errorf("--header-only and --stats write only text, not --format %s", formats[r.format].name)
	}
	return nil
}

func (r *reportCommand) writeText(c *console, p *profile.Profile, tables *report.Report) error {
	if err := c.print(r.headerText(p)); err != nil {
		return err
	}
	if r.options.Stable {
		return tables.WriteStable(c.stdout, r.stable.layout())
	}
	return tables.WriteText(c.stdout, r.text)
}

func (r *reportCommand) writeJSON(c *console, p *profile.Profile, tables *report.Report) error {
	return export.JSON(c.stdout, p.Header, tables)
}
