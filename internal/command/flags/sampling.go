package flags

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/record"
)

// Sampling holds the options of every command that records. Each command names
// them itself, since a short name may be taken.
type Sampling struct {
	options        record.Options
	callGraphGiven bool
}

// AddEvents takes a list such as "cycles:u,page-faults".
func (s *Sampling) AddEvents(list string) error {
	events, err := record.ParseEvents(list)
	s.options.Events = append(s.options.Events, events...)
	return err
}

// FrequencyOption returns --freq, under the given names.
func (s *Sampling) FrequencyOption(names string) cli.Option {
	return cli.Var(names, "HZ", "samples a second (default: 4000)", &s.options.Frequency, cli.Positive(63))
}

// PeriodOption returns --count, under the given names.
func (s *Sampling) PeriodOption(names string) cli.Option {
	return cli.Var(names, "PERIOD", "events between samples", &s.options.Period, cli.Positive(63))
}

// CallersOption returns --callers, under the given names.
func (s *Sampling) CallersOption(names string) cli.Option {
	return cli.Switch(names, "record callers, by frame pointers unless --call-graph says otherwise", func(on bool) {
		s.callGraphGiven = true
		if s.options.CallGraph.Enabled = on; !on {
			s.options.CallGraph.StackSize = 0
		}
	})
}

// CallGraphOption returns --call-graph, under the given names.
func (s *Sampling) CallGraphOption(names string) cli.Option {
	const help = "record callers by frame pointers, or copy SIZE bytes of stack"
	return cli.Var(names, "fp|dwarf[,SIZE]", help, &s.options.CallGraph, func(text string) (record.CallGraph, error) {
		s.callGraphGiven = true
		return record.ParseCallGraph(text)
	}).Offering(cli.Words("fp dwarf"))
}

// NewRecorder checks the options and fills in the defaults. The caller prints the recorder's notes.
func (s *Sampling) NewRecorder(defaultCallGraph record.CallGraph) (*record.Recorder, error) {
	o := s.options
	if o.Frequency != 0 && o.Period != 0 {
		return nil, errors.New("give --freq or --count, not both")
	}
	if !s.callGraphGiven {
		o.CallGraph = defaultCallGraph
	}
	o.Frequency = cmp.Or(o.Frequency, 4000)
	o.Version, o.Cmdline = console.Program, os.Args
	return record.New(o)
}

// FrequencyOrMaxOption returns --freq as perf record has it: it takes "max", and applies to tracepoints too.
func (s *Sampling) FrequencyOrMaxOption(names string) cli.Option {
	o := s.FrequencyOption(names).SetsFlag(&s.options.FrequencyGiven)
	setNumber := o.Set
	o.Value += "|max"
	o.Set = func(text string) error {
		if !strings.EqualFold(text, "max") {
			return setNumber(text)
		}
		s.options.Frequency, s.options.FrequencyGiven = record.MaxFrequency, true
		return nil
	}
	return o
}

// Options returns what the recorder will be made with, for the options that only one command has.
func (s *Sampling) Options() *record.Options { return &s.options }
