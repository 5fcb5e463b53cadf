package flags

import (
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/input/record"
)

// Options returns what the recorder will be made with, for the options that only one command has.
func (s *Sampling) Options() *record.Options { return &s.options }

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
