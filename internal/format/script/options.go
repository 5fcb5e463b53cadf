// Package script writes a recording's samples one by one: in the text of perf
// script, or as lines of JSON. docs/script.md describes both.
package script

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// Options says what is written.
type Options struct {
	// Report has the filters, the style of names, and the options for stacks and source paths.
	Report report.Options
	// NoStacks shows only each sample's own address.
	NoStacks bool
	// Event, unless nil, picks the events whose samples are shown.
	Event func(*perfdata.Event) bool

	// The rest is for the text.

	Fields      Fields
	Nanoseconds bool
	Times       TimeBase
	Records     RecordKinds
}

// A TimeBase is what times are counted from.
type TimeBase uint8

// The values of TimeBase.
const (
	FromClockStart TimeBase = iota
	FromFirstLine
	FromLineBefore
)

// TextNeeds returns what must be read for the text of a recording.
func (o *Options) TextNeeds(h *perfdata.Header) profile.Options {
	var shown fieldSet
	for _, e := range h.Events {
		shown |= o.Fields.of(e, e.HasStacks() && !o.NoStacks)
	}
	needs := o.JSONNeeds(h)
	needs.Stacks, needs.ByLine = needs.Stacks && shown.has(fieldIP), shown.has(fieldSourceLine)
	filter := o.Report.Filter
	if !shown.has(fieldSymbol|fieldSourceLine|fieldTrace|fieldBranchSymbols) && !o.Report.DropUnresolved && len(filter.Symbols) == 0 && filter.SymbolPart == "" {
		needs.Named = func(*dso.File) bool { return needs.Stacks } // unwinding needs the offsets
	}
	return needs
}

// JSONNeeds returns what must be read for the JSON lines of a recording.
func (o *Options) JSONNeeds(h *perfdata.Header) profile.Options {
	return profile.Options{Stacks: !o.NoStacks && slices.ContainsFunc(h.Events, (*perfdata.Event).HasStacks), Inline: o.Report.Inline, MaxStack: o.Report.MaxStack}
}

func (o *Options) shows(e *perfdata.Event) bool { return o.Event == nil || o.Event(e) }
