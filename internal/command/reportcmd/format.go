package reportcmd

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/format/export"
	"github.com/perfrep/perfrep/internal/format/timeline"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A format is a value of --format.
type format struct {
	name       string
	extensions []string
	write      func(w io.Writer, r *results) error
	// writeTimeline takes the place of write in a format that keeps the order of time.
	writeTimeline func(io.Writer, *timeline.Timeline) error

	page         bool // it is written by printPage
	stacks       bool // it shows whole stacks, not rows
	threads      bool // it tells threads apart
	lines        bool // it has source lines
	single       bool // it shows only the first event
	instructions bool // it counts sampled instructions, and has no use for their callers
	binary       bool // it is not for a terminal
}

// formats lists the default first.
var formats = []format{
	{name: "text", extensions: []string{".txt"}, write: writeText},
	{name: "html", extensions: []string{".html", ".htm"}, page: true, stacks: true},
	{name: "json", extensions: []string{".json"}, write: writeJSON},
	{name: "pprof", extensions: []string{".pprof", ".pb.gz"}, write: writePprof, stacks: true, threads: true, lines: true, binary: true},
	{name: "folded", extensions: []string{".folded", ".collapsed"}, write: writeFolded, stacks: true, single: true},
	{name: "csv", extensions: []string{".csv"}, write: writeCSV},
	{name: "markdown", extensions: []string{".md", ".markdown"}, write: writeMarkdown},
	{name: "svg", extensions: []string{".svg"}, write: writeSVG, stacks: true, single: true},
	{name: "llvm", write: writeLLVM, stacks: true, single: true, instructions: true},
	{name: "firefox", writeTimeline: timeline.WriteFirefox, stacks: true, threads: true, lines: true},
	{name: "speedscope", writeTimeline: timeline.WriteSpeedscope, stacks: true, threads: true, lines: true},
}

// printFormat reads the recording in the way that the format needs, and writes it.
func (r *Command) printFormat(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	if r.output.format.writeTimeline != nil {
		return r.printTimeline(c, recording)
	}
	if r.output.format.page {
		return r.printPage(c, recording)
	}
	return r.printReport(c, recording)
}

// results is what the formats are made from.
type results struct {
	command *Command
	profile *profile.Profile
	tables  *report.Report // unless the format shows stacks
	stacks  *report.Stacks // if it does
	unnamed []report.UnnamedFile

	// advice is the warnings for standard error, and missing the one of them that --strict minds.
	advice  []string
	missing string
}

func writeText(w io.Writer, r *results) error {
	if _, err := io.WriteString(w, r.command.headerText(r.profile)); err != nil {
		return err
	}
	if r.command.options.Stable {
		return r.tables.WriteStable(w, r.command.stable.layout())
	}
	return r.tables.WriteText(w, r.command.text)
}

func writeJSON(w io.Writer, r *results) error { return export.JSON(w, r.profile.Header, r.tables) }

// outputOptions says what to write, and where.
type outputOptions struct {
	format *format // nil until chooseFormat, unless given
	path   string
	event  string
	color  console.ColorMode
}

func (o *outputOptions) options() []cli.Option {
	choices := make([]cli.Choice[*format], len(formats))
	for i := range formats {
		choices[i] = cli.Choice[*format]{Word: formats[i].name, Value: &formats[i]}
	}
	format := cli.OneOf("format", "", &o.format, choices)
	format.Value, format.Help = "NAME", strings.Join(format.Choices, ", ")+"; or as -o's extension says"
	return []cli.Option{
		format,
		cli.String("o,output", "FILE", "write to FILE, whole or not at all", &o.path),
		cli.String("event", "NAME", "show only this event", &o.event),
		flags.Color(&o.color),
	}
}

// chooseFormat picks the format by the output's name, if none was given.
func (o *outputOptions) chooseFormat() {
	if o.path == "-" {
		o.path = ""
	}
	if o.format != nil {
		return
	}
	name := strings.ToLower(filepath.Base(o.path))
	hasExtension := func(f format) bool {
		return slices.ContainsFunc(f.extensions, func(extension string) bool { return strings.HasSuffix(name, extension) })
	}
	o.format = &formats[max(slices.IndexFunc(formats, hasExtension), 0)]
}

func (o *outputOptions) isText() bool { return o.format == &formats[0] }

// needs returns what must be read for the format.
func (f *format) needs(opts report.Options) profile.Options {
	if !f.stacks {
		return opts.ProfileOptions()
	}
	if f.instructions {
		needs := opts.ProfileOptions()
		needs.ByAddress, needs.Stacks, needs.Named = true, false, opts.StackProfileOptions().Named
		needs.Branches = profile.CountBranches
		return needs
	}
	needs := opts.StackProfileOptions()
	needs.ByThread, needs.ByLine = needs.ByThread || f.threads, needs.ByLine || f.lines
	return needs
}

// keepEvent drops the samples of all events but the one that --event picks.
func (r *Command) keepEvent(p *profile.Profile) error {
	if r.output.event == "" {
		return nil
	}
	r.options.Grouping = report.GroupNone // so that the title is the event's
	name, err := input.PickEvent(p.Header, "--event", r.output.event)
	if err != nil {
		return err
	}
	p.Samples = slices.DeleteFunc(p.Samples, func(s profile.Sample) bool { return p.Header.Events[s.Event].Name != name })
	if len(p.Samples) == 0 {
		return fmt.Errorf("--event: %s has no samples", name)
	}
	return nil
}
