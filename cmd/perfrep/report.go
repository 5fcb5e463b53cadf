package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/format/overview"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// reportCommand is perfrep report.
type reportCommand struct {
	input   input
	columns columnOptions
	stacks  stackOptions
	stable  stableOptions
	options report.Options
	text    report.TextOptions
	output  outputOptions
	file    *output // nil when writing to standard output

	demangle, strict          bool
	header, headerOnly, stats bool
	branchStack               bool
}

func newReportCommand() *reportCommand {
	return &reportCommand{input: newInput(), stacks: newStackOptions(), options: report.Options{Inline: true}, demangle: true}
}

func (r *reportCommand) run(c *console, operands []string) (status, error) {
	if err := r.settle(operands); err != nil {
		return statusNoResult, err
	}
	recording, err := r.input.open(c)
	if err != nil {
		return statusNoResult, err
	}
	defer r.input.close()
	if err := r.openOutput(c); err != nil {
		return statusNoResult, err
	}
	if r.file != nil {
		defer r.file.discard()
	}
	switch {
	case r.headerOnly:
		text, err := r.input.headers(c, recording)
		if err != nil {
			return statusNoResult, err
		}
		return statusDone, r.print(c, text)
	case r.stats:
		return r.printStats(c, recording)
	}
	return r.printReport(c, recording)
}

// settle works out what the options mean together.
func (r *reportCommand) settle(operands []string) error {
	operands, err := r.input.takeRecordings(operands)
	if err != nil {
		return err
	}
	switch len(operands) {
	case 0:
	case 1:
		if source.IsRecording(operands[0]) {
			return fmt.Errorf("%[1]s would be taken as a symbol filter; to read it, say -i %[1]s", operands[0])
		}
		r.options.Filter.SymbolPart = operands[0]
	default:
		return fmt.Errorf("unexpected argument %q: only one symbol filter may be given", operands[1])
	}
	if !r.demangle {
		r.options.Names = demangle.Raw
	}
	r.text.TimeSlices = r.input.times.Text
	if r.branchStack {
		return cli.Unsupported("--branch-stack (-b)")
	}
	if r.output.settle(); !r.output.isText() && (r.headerOnly || r.stats) {
		return fmt.Errorf("--header-only and --stats write only text, not %s", r.output.format.name)
	}
	return r.settleStable()
}

// settleFor works out the options that depend on what was recorded.
func (r *reportCommand) settleFor(h *perfdata.Header) error {
	children, err := r.stacks.apply(&r.options, h)
	r.columns.apply(&r.options, &r.text, children)
	if !r.output.isText() { // only the text has graphs under its rows
		r.options.Graph = report.Graph{}
	}
	return r.input.explain(err)
}

func (r *reportCommand) printStats(c *console, recording *perfdata.Reader) (status, error) {
	r.input.cpus, r.input.times = nil, cli.Times{} // as in perf, no filter applies
	p, result, err := r.read(c, recording, profile.Options{Named: func(*dso.File) bool { return false }})
	if err != nil {
		return result, err
	}
	return result, r.print(c, r.headerText(p)+overview.Stats(p))
}

func (r *reportCommand) printReport(c *console, recording *perfdata.Reader) (status, error) {
	if err := r.settleFor(recording.Header()); err != nil {
		return statusNoResult, err
	}
	p, result, err := r.read(c, recording, r.output.format.needs(r.options))
	if err != nil {
		return result, err
	}
	results, err := r.build(p)
	if err != nil {
		return statusNoResult, r.explain(err, p)
	}
	// Advice comes last, where a terminal still shows it, and even if the reader has gone.
	err = r.write(c, func(w io.Writer) error { return r.output.format.write(w, results) })
	return max(result, r.advise(c, results)), err
}

func (r *reportCommand) build(p *profile.Profile) (built *results, err error) {
	if r.output.event != "" {
		if err := keepEvent(p, r.output.event); err != nil {
			return nil, err
		}
	}
	built = &results{command: r, profile: p, title: r.input.name()}
	if built.tables, err = report.Build(p, r.options); err != nil {
		return nil, err
	}
	if r.output.format.stacks {
		if built.stacks, err = report.BuildStacks(p, r.options); err != nil {
			return nil, err
		}
	}
	r.gatherAdvice(built)
	return built, nil
}

func (r *reportCommand) headerText(p *profile.Profile) string {
	if !r.header || r.text.Quiet {
		return ""
	}
	return overview.Header(p.Header)
}

// explain says which option, if any, left a recording with no samples.
func (r *reportCommand) explain(err error, p *profile.Profile) error {
	switch {
	case !errors.Is(err, report.ErrNoSamples):
	case checkSamples(p) != nil:
		err = checkSamples(p)
	case len(p.Samples) > 0:
		err = fmt.Errorf("%w have a symbol, which --hide-unresolved asks for", err)
	case len(r.input.cpus) > 0 || r.input.times.Text != "":
		err = fmt.Errorf("%w are within --cpu and --time", err)
	}
	return r.input.explain(err)
}
