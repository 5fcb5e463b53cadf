// Package scriptcmd is perfrep script.
package scriptcmd

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/internal/command/advice"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/format/script"
	"github.com/perfrep/perfrep/internal/input/source"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// Command is perfrep script.
type Command struct {
	input   input.Recordings
	options script.Options
	output  string
	event   string

	json, demangle, header, headerOnly, quiet bool
	inlineGiven, maxStackGiven, textGiven     bool
}

// New returns the command with its defaults.
func New() *Command {
	return &Command{input: input.New(), options: script.Options{Report: report.Options{Inline: true}}, demangle: true}
}

// Run carries out the command.
func (s *Command) Run(c *console.Console, operands []string) (console.Status, error) {
	if err := s.resolveOptions(operands); err != nil {
		return console.NoResult, err
	}
	recording, err := s.input.Open(c)
	if err != nil {
		return console.NoResult, err
	}
	defer s.input.Close()
	if err := s.resolveForHeader(recording.Header()); err != nil {
		return console.NoResult, s.input.Explain(err)
	}
	deliver := c.Page
	if s.output != "" && s.output != "-" {
		file, err := console.CreateOutput(s.output, s.input.FileInfos(c))
		if err != nil {
			return console.NoResult, err
		}
		deliver = file.WriteAll
	}
	result := console.Done
	err = deliver(func(w io.Writer) (err error) {
		result, err = s.write(c, w, recording)
		return err
	})
	if err != nil { // the status is used only if the reader has gone, which is no failure
		return console.Done, err
	}
	return result, nil
}

// resolveOptions works out what the options mean together.
func (s *Command) resolveOptions(operands []string) error {
	operands, err := s.input.TakeRecordings(operands)
	switch {
	case err != nil:
		return err
	case len(operands) > 0 && source.IsRecording(operands[0]):
		return fmt.Errorf("unexpected argument %[1]q; to read it, say -i %[1]s", operands[0])
	case len(operands) > 0:
		return fmt.Errorf("unexpected argument %q: perfrep runs no scripts; pipe --format json into one", operands[0])
	case s.json && s.textGiven:
		return errors.New("the lines of --format json always have the same members, so it takes none of the options for the text")
	}
	if !s.demangle {
		s.options.Report.Names = demangle.Raw
	}
	return nil
}

// perfMaxStack is the depth at which perf script cuts stacks unless told.
const perfMaxStack = 127

// resolveForHeader works out the options that depend on what was recorded.
func (s *Command) resolveForHeader(h *perfdata.Header) error {
	if !s.json { // the text has perf's defaults, where a report goes further
		s.options.Report.Inline = s.options.Report.Inline && (s.inlineGiven || slices.ContainsFunc(h.Events, input.DumpsStack))
		if !s.maxStackGiven {
			s.options.Report.MaxStack = perfMaxStack
		}
	}
	if s.event == "" {
		return nil
	}
	name, err := input.PickEvent(h, "--event", s.event)
	if err != nil {
		return err
	}
	s.options.Event = func(e *perfdata.Event) bool { return e.Name == name }
	return nil
}

func (s *Command) write(c *console.Console, w io.Writer, recording *perfdata.Reader) (console.Status, error) {
	if s.header || s.headerOnly || s.input.ShowInfo && !s.json {
		text, err := s.input.HeaderText(c, recording)
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		if err != nil || s.headerOnly {
			return console.Done, err
		}
	}
	needs, write := s.options.TextNeeds(recording.Header()), script.WriteText
	if s.json {
		needs, write = s.options.JSONNeeds(recording.Header()), script.WriteJSON
	}
	filter := report.NewFilter(s.options.Report)
	p, result, err := s.input.Stream(c, recording, needs, func(stream *profile.Stream) error { return write(w, stream, filter, &s.options) })
	if err != nil {
		return console.NoResult, err
	}
	if err := s.checkShown(p, filter); err != nil {
		return console.NoResult, s.input.Explain(err)
	}
	for _, outlier := range p.Outliers { // like damage, even under --quiet
		c.Say("warning: %v", outlier)
	}
	if !s.quiet {
		for _, gap := range advice.Gaps(&p.Stats) {
			c.Say("warning: %s", gap)
		}
	}
	if !s.quiet && needs.Named == nil {
		fmt.Fprint(c.Stderr, advice.MissingNames(p, filter.Unnamed(p)))
	}
	return result, nil
}

// checkShown says why no sample was shown, if that is so. Other records are a result too.
func (s *Command) checkShown(p *profile.Profile, filter *report.SampleFilter) error {
	switch err := filter.Err(p); {
	case !errors.Is(err, report.ErrNoSamples):
		return err
	case s.options.Records != 0:
		return nil
	case input.CheckSamples(p) != nil:
		return input.CheckSamples(p)
	case s.input.IsFiltered():
		return s.input.ExplainFiltered(p)
	default:
		return fmt.Errorf("%w are of the events that are shown", err)
	}
}
