// Package saved reads the runs that people keep in place of recordings: folded
// stacks, pprof profiles, JSON reports, and the text of perfrep or perf report.
package saved

import (
	"errors"
	"fmt"
	"io"

	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// ErrUnknown means that the input is of no kind that [Read] knows.
var ErrUnknown = errors.New("not folded stacks, a pprof profile, a JSON report or a text report")

// An Input is a saved run.
type Input struct {
	// Kind is for messages: "folded stacks", "a pprof profile", "a JSON report" or "a text report".
	Kind string
	// Profile has a sample for each stack, or for each row that has samples of its own.
	Profile *profile.Profile
	// Inclusive has the rows weighted by their Children, with counts estimated
	// from the mean period. It is nil for an input without that column.
	Inclusive *profile.Profile
	// Keys lists what the input tells apart, pinned keys included.
	Keys []report.Field
	// Totals is by event, and includes hidden rows. An event's name is empty if
	// the input doesn't say.
	Totals []report.Weight
	// Uncounted says why the numbers are good only as shares, and what to do
	// about it. It is nil if they can bear a verdict.
	Uncounted error
	// Partial is a warning that a text report lacks some small rows and doesn't
	// show why: a filter or a limit may have hidden them, or its end may be lost.
	Partial error
}

// Read reads a saved run, and tells its kind by its content.
func Read(r io.Reader) (*Input, error) {
	content := sniff.Open(r)
	if content.IsPprof() {
		return readPprof(content)
	}
	doc, err := readDocument(content)
	if err != nil {
		return nil, err
	}
	if doc.count == 0 {
		return nil, fmt.Errorf("it is empty, so %w", ErrUnknown)
	}
	for _, read := range []func(*document) (*Input, error){readJSON, readText, readFolded} {
		if in, err := read(doc); !errors.Is(err, ErrUnknown) {
			return in, err
		}
	}
	return nil, fmt.Errorf("it is %w", ErrUnknown)
}

// lineError is an error about the line at an index.
func lineError(index int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", index+1, fmt.Errorf(format, args...))
}
