// Package annotate divides a function's samples among its instructions, loops
// and source lines. It is the model that the text and the terminal browser both show.
//
// An [Annotator] belongs to a profile that was read with
// [profile.Options.ByAddress], and opens a file when one of its functions is
// first asked for. A [Selection] is some of the profile's samples. It lists the
// hot functions, and makes the [Annotation] of any function.
//
// Every method but Close is safe for concurrent use. Names and source text are as the
// files have them, so they must be escaped before they are shown.
package annotate

import (
	"cmp"
	"errors"
	"sync"

	"github.com/perfrep/perfrep/demangle"
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/disasm"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/internal/sys/once"
	"github.com/perfrep/perfrep/profile"
)

// SkidNote is what a reader of any annotation should be told once.
const SkidNote = "a sample usually lands on the instruction after the slow one"

// Options says how to decode and name code, and where its source is.
type Options struct {
	Syntax disasm.Syntax
	// Objdump, unless empty, is the program that decodes, and ObjdumpStyle its -M.
	Objdump, ObjdumpStyle string

	Names demangle.Style
	// NoLines leaves out source lines and inlined calls, so that no DWARF is read.
	NoLines bool

	// NoText leaves out the text of sources, so that none is read.
	NoText bool
	// Prefix is put before a source's path, once that has lost its first PrefixStrip folders.
	Prefix      string
	PrefixStrip int
}

// An Annotator annotates the functions of one profile.
type Annotator struct {
	profile *profile.Profile
	opts    Options
	loader  *Loader

	debuginfod func() (*debuginfod.Client, error)

	objects once.Map[*dso.File, *object]
	sources once.Map[sourceKey, *Source]
}

// New returns the Annotator of p, having read no file. Close must follow.
func New(p *profile.Profile, files Files, opts Options) (*Annotator, error) {
	loader, err := files.NewLoader(p)
	if err != nil {
		return nil, err
	}
	client := sync.OnceValues(func() (*debuginfod.Client, error) { return debuginfod.New(files.Search.DebuginfodURLs) })
	return &Annotator{profile: p, opts: opts, loader: loader, debuginfod: client}, nil
}

// Close unmaps the files. Annotations and sources stay valid.
func (a *Annotator) Close() error { return a.loader.Close() }

// A Function is a symbol of a recorded file. It can be a map's key.
type Function struct {
	File   *dso.File
	Start  dso.Offset
	Symbol string // as the file spells it
	Plain  bool   // Symbol must not be demangled
}

// FunctionOf returns a frame's function, or false for one that is unnamed or inlined.
func FunctionOf(frame *profile.Frame) (Function, bool) {
	return Function{frame.File, frame.Offset, frame.Symbol, frame.Plain}, frame.File != nil && frame.Symbol != "" && !frame.Inlined
}

// Compare orders functions in a way that doesn't depend on how they were found.
func (f Function) Compare(other Function) int {
	return cmp.Or(
		cmp.Compare(f.File.Path, other.File.Path), cmp.Compare(f.Symbol, other.Symbol),
		cmp.Compare(f.Start, other.Start), cmp.Compare(f.File.BuildID, other.File.BuildID),
	)
}

// Name returns the name to show.
func (f Function) Name(style demangle.Style) string { return displayName(f.Symbol, f.Plain, style) }

func displayName(symbol string, plain bool, style demangle.Style) string {
	if plain {
		return symbol
	}
	return demangle.Name(symbol, style)
}

var errNoFunction = errors.New("the code has no symbol, so its extent is unknown")
