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
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/resolve"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/perfdata"
)

// A Symbolizer finds files, and keeps them open until Close.
// Its methods, except Close, may be called concurrently.
type Symbolizer struct{ resolver *resolve.Resolver }

// New returns a Symbolizer that looks where search says. It fails if a file or
// folder named there can't be read.
func New(search dso.Search) (*Symbolizer, error) {
	resolver, err := resolve.NewResolver(search)
	if err != nil {
		return nil, err
	}
	return &Symbolizer{resolver}, nil
}

// Close unmaps the files. No [File] may be used afterwards, but frames stay valid.
func (s *Symbolizer) Close() error { return s.resolver.Close() }

// PassedOver describes the damaged debug files that were met so far, and left unused.
func (s *Symbolizer) PassedOver() []error { return s.resolver.PassedOver() }

// A File names the offsets of one program or library. It is safe for concurrent use.
type File struct {
	Path    string           // where it was found
	BuildID perfdata.BuildID // empty if it has none

	symbols *symtab.Table
	debug   *symtab.Debug
}

// Open finds the file that has a build ID and was mapped from path, which may be
// "[vdso]". Either may be empty: without an ID, any file at the path will do.
// An error wraps one of package dso's, or one of the operating system.
func (s *Symbolizer) Open(path string, id perfdata.BuildID) (*File, error) {
	wanted := &dso.File{Kind: dso.Binary, Path: cmp.Or(path, id.String()), BuildID: id}
	if path == procmaps.VDSO {
		wanted.Kind = dso.VDSO
	}
	found, err := s.resolver.Locate(wanted)
	if err != nil {
		return nil, err
	}
	if id != "" && found.BuildID != id { // the resolver allows for a recording's padded IDs
		return nil, fmt.Errorf("%s: %w: it has %s", found.Binary.Path, dso.ErrBuildID, found.BuildID)
	}
	symbols, err := s.resolver.Symbols(wanted)
	debug, debugErr := s.resolver.Debug(wanted)
	if err != nil && debug == nil {
		return nil, err
	}
	if !errors.Is(debugErr, dso.ErrStripped) {
		s.resolver.PassOver(debugErr)
	}
	return &File{found.Binary.Path, found.BuildID, symbols, debug}, nil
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
	var frames []Frame
	for _, call := range f.debug.AppendCalls(nil, offset) {
		frames = append(frames, Frame{call.Name, call.Go, call.Inlined, call.File, call.Line})
	}
	// As in a report, the outermost has the name that the symbol table gives it.
	if symbol, found := f.symbols.Lookup(offset); found {
		frames = slices.Grow(frames, 1)[:max(len(frames), 1)]
		outermost := &frames[len(frames)-1]
		outermost.Symbol, outermost.Plain = symbol.Name, symbol.Go
	}
	if err := cmp.Or(f.symbols.Err(), f.debug.Err()); err != nil {
		return nil, err
	}
	return frames, nil
}
