package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/input/record"
)

// sampling holds the options of every command that records. Each command names
// them itself, since a short name may be taken.
type sampling struct {
	options        record.Options
	callGraphGiven bool
}

// addEvents takes a list such as "cycles:u,page-faults".
func (s *sampling) addEvents(list string) error {
	events, err := record.ParseEvents(list)
	s.options.Events = append(s.options.Events, events...)
	return err
}

func (s *sampling) frequencyOption(names string) cli.Option {
	return cli.Var(names, "HZ", "samples a second (default: 4000)", &s.options.Frequency, positive(63))
}

func (s *sampling) periodOption(names string) cli.Option {
	return cli.Var(names, "PERIOD", "events between samples", &s.options.Period, positive(63))
}

func (s *sampling) callersOption(names string) cli.Option {
	return cli.Switch(names, "record callers, by frame pointers unless --call-graph says otherwise", func(on bool) {
		s.callGraphGiven = true
		if s.options.CallGraph.Enabled = on; !on {
			s.options.CallGraph.StackSize = 0
		}
	})
}

func (s *sampling) callGraphOption(names string) cli.Option {
	const help = "record callers by frame pointers, or copy SIZE bytes of stack"
	return cli.Var(names, "fp|dwarf[,SIZE]", help, &s.options.CallGraph, func(text string) (record.CallGraph, error) {
		s.callGraphGiven = true
		return record.ParseCallGraph(text)
	}).Offering(offer("fp dwarf"))
}

// newRecorder checks the options and fills in the defaults. The caller prints the recorder's notes.
func (s *sampling) newRecorder(defaultCallGraph record.CallGraph) (*record.Recorder, error) {
	o := s.options
	if o.Frequency != 0 && o.Period != 0 {
		return nil, errors.New("give --freq or --count, not both")
	}
	if !s.callGraphGiven {
		o.CallGraph = defaultCallGraph
	}
	o.Frequency = cmp.Or(o.Frequency, 4000)
	o.Version, o.Cmdline = program, os.Args
	return record.New(o)
}
