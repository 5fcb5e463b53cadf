// Package symbolize names the offsets of programs and libraries: the function,
// the calls that were inlined there, and their source lines.
//
// It is the other half of package normalize, and may run later or on another
// machine. Files and their debug files are found as a report finds them.
package symbolize

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/internal/text/errset"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

// A Symbolizer finds files, and keeps them open until Close.
// Its methods, except Close, may be called concurrently.
type Symbolizer struct {
	loader     *symtab.Loader
	passedOver errset.Set
}

// New returns a Symbolizer that looks where search says. It fails if a file or
// folder named there can't be read.
func New(search dso.Search) (*Symbolizer, error) {
	loader, err := symtab.NewLoader(search)
	if err != nil {
		return nil, err
	}
	return &Symbolizer{loader: loader}, nil
}

// Close unmaps the files. No [File] may be used afterwards, but frames stay valid.
func (s *Symbolizer) Close() error { return s.loader.Close() }

// PassedOver describes the damaged debug files that were met so far, and left unused.
func (s *Symbolizer) PassedOver() []error {
	s.passedOver.Add(s.loader.PassedOver()...)
	return s.passedOver.Sorted()
}

// A File names the offsets of one program or library. It is safe for concurrent use.
type File struct {
	Path    string           // where it was found
	BuildID perfdata.BuildID // empty if it has none

	table *symtab.Table
}

// Open finds the file that has a build ID and was mapped from path, which may be
// "[vdso]". Either may be empty: without an ID, any file at the path will do.
// An error wraps one of package dso's, or one of the operating system.
func (s *Symbolizer) Open(path string, id perfdata.BuildID) (*File, error) {
	wanted := &dso.File{Kind: dso.Binary, Path: cmp.Or(path, id.String()), BuildID: id}
	if path == procmaps.VDSO {
		wanted.Kind = dso.VDSO
	}
	found, err := s.loader.Finder().Find(wanted)
	if err != nil {
		return nil, err
	}
	if id != "" && found.BuildID != id { // a Finder allows for a recording's padded IDs
		return nil, fmt.Errorf("%s: %w: it has %s", found.Binary.Path, dso.ErrBuildID, found.BuildID)
	}
	table := s.loader.Table(wanted)
	debugErr := table.LoadDWARF()
	if err := table.Load(); err != nil && debugErr != nil {
		return nil, err
	}
	if !errors.Is(debugErr, dso.ErrStripped) {
		s.passedOver.Add(debugErr)
	}
	return &File{found.Binary.Path, found.BuildID, table}, nil
}

// A Frame is a function at an offset.
type Frame struct {
	Symbol  string // as the file spells it, so perhaps mangled; empty when unknown
	Plain   bool   // Symbol must not be demangled, as with Go's main.cold
	Inlined bool   // its code is part of the next frame's

	// Each frame but the innermost has the line of its call.
	Source string // empty when unknown
	Line   int
}

// Lookup returns the frames at a file offset, innermost first, or none if
// nothing is known of it. For a return address, pass the offset less one. It
// fails only if the file has changed since it was opened.
func (f *File) Lookup(offset dso.Offset) ([]Frame, error) {
	var buffer [8]symtab.Frame
	found := f.table.AppendFrames(buffer[:0], offset, symtab.FunctionName|symtab.InlinedCalls|symtab.SourceLines)
	if err := f.table.Err(); err != nil {
		return nil, err
	}
	var frames []Frame
	for _, frame := range found {
		frames = append(frames, Frame{frame.Symbol, frame.Plain, frame.Inlined, frame.Source, frame.Line})
	}
	if frames[0] == (Frame{}) {
		return nil, nil
	}
	return frames, nil
}
