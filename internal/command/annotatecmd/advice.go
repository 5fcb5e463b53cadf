package annotatecmd

import (
	"errors"
	"fmt"
	"io"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/command/advice"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// problems gathers the functions that couldn't be annotated, by cause.
type problems struct {
	listed   int // functions that could
	failures []*failure
	byCause  map[cause]*failure
}

type cause struct {
	file *dso.File
	text string
}

type failure struct {
	cause
	hottest annotate.Function
	others  map[annotate.Function]bool
}

func (p *problems) add(r result) {
	if r.err == nil {
		p.listed++
		return
	}
	why := cause{r.function.File, r.err.Error()}
	switch known := p.byCause[why]; {
	case known == nil:
		p.byCause[why] = &failure{why, r.function, map[annotate.Function]bool{}}
		p.failures = append(p.failures, p.byCause[why])
	case known.hottest != r.function:
		known.others[r.function] = true
	}
}

// advise comes last, where a terminal still shows it. That nothing could be annotated is an error.
func (a *Command) advise(c *console.Console, p *profile.Profile, rows *report.Report, problems *problems) error {
	var failures []string
	for _, f := range problems.failures {
		what := f.hottest.Name(a.options.Names)
		if len(f.others) > 0 {
			what += fmt.Sprintf(" and %d more", len(f.others))
		}
		failures = append(failures, fmt.Sprintf("can't annotate %s of %s: %s", what, f.file.Name, f.text))
	}
	if last := len(failures) - 1; problems.listed == 0 && last >= 0 {
		for _, failure := range failures[:last] {
			c.Say("%s", failure)
		}
		return errors.New(failures[last])
	}
	if a.quiet {
		return nil
	}
	if a.skipMissing {
		failures = nil
	}
	warn(c, p, rows, failures)
	c.Say("note: %s", annotate.SkidNote)
	return nil
}

func warn(c *console.Console, p *profile.Profile, rows *report.Report, failures []string) {
	for _, warning := range append(advice.Gaps(&p.Stats), failures...) {
		c.Say("warning: %s", warning)
	}
	adviseOnNames(c, p, rows)
}

// explainNothing is for when no function was found, whose cause may be that its file has no names.
func (a *Command) explainNothing(c *console.Console, p *profile.Profile, why error) error {
	opts := a.reportOptions()
	opts.Filter.Symbols = nil
	if rows, err := report.Build(p, opts); err == nil && !a.quiet {
		adviseOnNames(c, p, rows)
	}
	return a.input.Explain(why)
}

func adviseOnNames(c *console.Console, p *profile.Profile, rows *report.Report) {
	_, _ = io.WriteString(c.Stderr, advice.MissingNames(p, rows.Unnamed)) // there is nowhere to report that to
}
