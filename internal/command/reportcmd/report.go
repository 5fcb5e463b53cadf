// Package reportcmd is perfrep report, the default command.
package reportcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/format/overview"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// Command is perfrep report.
type Command struct {
	input      input.Recordings
	columns    columnOptions
	stacks     stackOptions
	stable     stableOptions
	branches   branchOptions
	annotation annotationOptions
	listings   listingOptions
	options    report.Options
	text       report.TextOptions
	output     outputOptions
	file       *console.Output // nil when writing to standard output

	filtersGiven filtersGiven

	demangle, strict          bool
	header, headerOnly, stats bool
	browser, memMode          bool
}

// New returns the command with its defaults.
func New() *Command {
	return &Command{
		input: input.New(), stacks: newStackOptions(), options: report.Options{Inline: true}, demangle: true,
		annotation: annotationOptions{text: listing.Options{Source: true}},
	}
}

// Run carries out the command.
func (r *Command) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := r.resolveOptions(operands); err != nil {
		return console.NoResult, err
	}
	recording, err := r.input.Open(c)
	if err != nil {
		return console.NoResult, err
	}
	defer r.input.Close()
	if err := r.bindFields(recording.Header()); err != nil {
		return console.NoResult, err
	}
	if err := r.openOutput(c); err != nil {
		return console.NoResult, err
	}
	if r.file != nil {
		defer r.file.Discard()
	}
	switch {
	case r.headerOnly:
		text, err := r.input.HeaderText(c, recording)
		if err != nil {
			return console.NoResult, err
		}
		return console.Done, r.print(c, text)
	case r.listings.dump || r.listings.tasks || r.listings.mmaps:
		return r.printListing(c, recording)
	case r.listings.threads || r.input.ShowInfo:
		return r.printAroundReport(c, recording)
	case r.browser:
		return r.browse(c, recording)
	case r.stats:
		return r.printStats(c, recording)
	}
	return r.printFormat(c, recording)
}

// resolveOptions works out what the options mean together.
func (r *Command) resolveOptions(operands []string) error {
	operands, err := r.input.TakeRecordings(operands)
	if err != nil {
		return err
	}
	switch len(operands) {
	case 0:
	case 1:
		if source.IsRecording(operands[0]) {
			return fmt.Errorf("%[1]s would be taken as a symbol filter; to read it, say -i %[1]s", operands[0])
		}
		r.options.Filter.SymbolPart, r.filtersGiven = operands[0], append(r.filtersGiven, "--symbol-filter "+operands[0])
	default:
		return fmt.Errorf("unexpected argument %q: only one symbol filter may be given", operands[1])
	}
	if !r.demangle {
		r.options.Names = demangle.Raw
	}
	r.text.TimeSlices = r.input.Times.Text
	if r.output.chooseFormat(); !r.output.isText() && (r.headerOnly || r.stats) {
		return fmt.Errorf("--header-only and --stats write only text, not %s", r.output.format.name)
	}
	if r.annotation.sources && !r.output.format.page {
		return errors.New("--sources is for a page: give -o profile.html")
	}
	r.input.Reread = r.input.Reread || r.output.format.page // to learn its length first
	return cmp.Or(r.input.Waiting.Check(), r.checkBrowser(), r.checkStable(), r.checkSampleKeys(), flags.ResolveStyle(&r.annotation.code))
}

// resolveForHeader works out the options that depend on what was recorded.
func (r *Command) resolveForHeader(h *perfdata.Header) error {
	if err := r.resolveView(h); err != nil {
		return err
	}
	children, err := r.stacks.apply(&r.options, h)
	children = children && !r.columns.names(sampledCodeKeys()...)
	if r.input.Waiting.IsOn() && !children { // beside Children, a period would be 0 for every caller
		r.columns.period = true
	}
	r.columns.apply(&r.options, &r.text, children)
	if !r.output.isText() { // only the text has graphs under its rows
		r.options.Graph = report.Graph{}
	}
	return r.input.Explain(err)
}

func (r *Command) printReport(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	if err := r.resolveForHeader(recording.Header()); err != nil {
		return console.NoResult, err
	}
	p, result, err := r.read(c, recording, r.withReadOptions(recording.Header(), r.output.format.needs(r.options)))
	if err != nil {
		return result, err
	}
	results, err := r.build(p)
	if err != nil {
		return console.NoResult, r.explain(err, p)
	}
	// Advice comes last, where a terminal still shows it, and even if the reader has gone.
	err = r.write(c, func(w io.Writer) error { return r.output.format.write(w, results) })
	return max(result, r.advise(c, results)), err
}

// withReadOptions adds the options that bear on reading alone.
func (r *Command) withReadOptions(h *perfdata.Header, needs profile.Options) profile.Options {
	needs.DWARFOnly = r.skipsGoTables(h, needs)
	needs.ReferenceStacks, needs.StitchLBR = r.stacks.reference, r.stacks.stitch
	if r.memMode {
		needs.Weigh = accessWeight
	}
	return needs
}

// skipsGoTables reports whether to go without Go's inlined calls. They add half
// to the time of the most common report, and perf shows none there.
func (r *Command) skipsGoTables(h *perfdata.Header, needs profile.Options) bool {
	return r.output.isText() && !r.stacks.inlineGiven && !needs.ByLine && !slices.ContainsFunc(h.Events, input.DumpsStack)
}

func (r *Command) build(p *profile.Profile) (built *results, err error) {
	if err := r.keepEvent(p); err != nil {
		return nil, err
	}
	r.options.TextOnly = r.output.isText()
	built = &results{command: r, profile: p}
	if r.output.format.stacks {
		if built.stacks, err = report.BuildStacks(p, r.options); err != nil {
			return nil, err
		}
		built.unnamed = built.stacks.Unnamed
	} else {
		if built.tables, err = report.Build(p, r.options); err != nil {
			return nil, err
		}
		built.unnamed = built.tables.Unnamed
	}
	r.gatherAdvice(built)
	return built, nil
}

// title names the input in a few words on one line.
func (r *Command) title() string {
	line, _, _ := strings.Cut(r.input.Name(), "\n")
	return filepath.Base(line)
}

func (r *Command) headerText(p *profile.Profile) string {
	if !r.header || r.text.Quiet {
		return ""
	}
	return overview.Header(p.Header)
}

// explain says which option, if any, left a recording with no samples.
func (r *Command) explain(err error, p *profile.Profile) error {
	switch {
	case !errors.Is(err, report.ErrNoSamples):
	case r.input.Waiting.IsOn() && len(p.Samples) == 0:
		err = errors.New("no thread waited while it was recorded, or none that --state, --cpu and --time allow")
	case input.CheckSamples(p) != nil:
		err = input.CheckSamples(p)
	case len(p.Samples) > 0:
		err = fmt.Errorf("%w have a symbol, which --hide-unresolved asks for", err)
	case r.input.IsFiltered():
		err = r.input.ExplainFiltered(p)
	}
	return r.input.Explain(err)
}
