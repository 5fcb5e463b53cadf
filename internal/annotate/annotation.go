package annotate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/disasm"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/symtab"
)

// An Annotation is a function's code, with the samples of a [Selection].
type Annotation struct {
	Function Function
	Name     string // to show
	Section  string // empty for code that is in none
	Total    Costs

	Instructions []Instruction // by address; never empty
	Loops        []*Loop       // by first instruction, an outer one before those in it

	// NoLines says why no instruction has a source line, unless none was asked for.
	NoLines error
}

// An Instruction is an instruction, or some bytes that are none. Its Address is
// the one that objdump shows, or for JIT code the one that it was loaded at. Its
// Text ends with the name of what it refers to.
type Instruction struct {
	disasm.Instruction
	Costs Costs
	Jumps Jumps

	// Frames has the instruction's own line first, and then that of each inlined
	// call which led there. The last is in the function itself. Neighbours share
	// the slice if they agree, and it is empty where nothing is known.
	Frames []Frame
	// Destination is where a jump or call leads, or nil if that is unknown.
	Destination *Destination
	// Loop is the innermost one that the instruction is part of, or nil.
	Loop *Loop
}

// A Frame is a source line of a function, which may be an inlined one.
type Frame struct {
	Name   string  // to show; empty when unknown
	Source *Source // nil when unknown
	Line   int     // 0 when unknown

	library bool // see isLibrary
}

// A Destination is an instruction of this function, or of another that can be annotated in turn.
type Destination struct {
	Function Function
	Address  uint64 // for [Annotation.IndexOf]
}

// IndexOf returns the index of the instruction that covers an address.
func (an *Annotation) IndexOf(address uint64) (int, bool) {
	all := an.Instructions
	i := sort.Search(len(all), func(i int) bool { return all[i].Address > address }) - 1
	return max(i, 0), i >= 0 && address-all[i].Address < uint64(len(all[i].Bytes))
}

// IndexAt is IndexOf for an offset in the function's file.
func (an *Annotation) IndexAt(at dso.Offset) (int, bool) {
	return an.IndexOf(an.Instructions[0].Address + uint64(at-an.Function.Start))
}

// Code returns the annotation of a function, without samples.
// The error says why its code can't be had. Missing source is no error.
func (a *Annotator) Code(f Function) (*Annotation, error) {
	return (&Selection{annotator: a}).Annotate(f)
}

// Annotate is [Annotator.Code] with the selection's samples, if the function has any.
func (s *Selection) Annotate(f Function) (*Annotation, error) {
	if f.File == nil || f.Symbol == "" {
		return nil, errNoFunction
	}
	an, err := mmap.Guarded(func() (*Annotation, error) { return s.annotator.disassemble(f) })
	if err != nil {
		return nil, s.annotator.loader.explain(f.File, err)
	}
	if sampled := s.functions[f]; sampled != nil {
		an.Total = sampled.total
		for _, sample := range sampled.addresses {
			if i, ok := an.IndexAt(sample.at); ok {
				an.Instructions[i].Costs.add(sample.event, sample.cost)
			}
		}
	}
	an.addJumps(s.branches[f.File])
	an.findLoops()
	return an, nil
}

// disassemble returns an annotation that has no samples yet.
func (a *Annotator) disassemble(f Function) (*Annotation, error) {
	o, err := a.object(f.File)
	if err != nil {
		return nil, err
	}
	symbol, _ := o.table.Lookup(f.Start)
	if symbol.Name != f.Symbol || symbol.Start != f.Start {
		return nil, cmp.Or(o.table.Load(), fmt.Errorf("%s is not the file that the samples were named from", o.image.Path))
	}
	code, err := o.codeOf(symbol)
	if err != nil {
		return nil, err
	}
	decoder, err := a.newDecoder(o, code)
	if err != nil {
		return nil, err
	}
	decoded, err := decoder.Decode(bytes.Clone(code.bytes), code.address)
	if err != nil {
		return nil, err
	}
	if len(decoded) == 0 {
		return nil, fmt.Errorf("%s: no instruction was decoded", o.image.Path)
	}
	an := &Annotation{Function: f, Name: f.Name(a.opts.Names), Section: code.section, Instructions: make([]Instruction, len(decoded))}
	for i := range decoded {
		an.Instructions[i].Instruction = decoded[i]
	}
	an.nameOperands(o, a.opts.Names)
	if !a.opts.NoLines {
		an.NoLines = a.loader.explain(f.File, a.addFrames(an, o))
	}
	return an, cmp.Or(mmap.Check(o.image.Data), o.table.Err())
}

// addFrames gives each instruction its lines, or says why none has any.
func (a *Annotator) addFrames(an *Annotation, o *object) error {
	if o.file.Kind == dso.JIT {
		return errors.New("the lines of JIT code are not supported")
	}
	if err := o.table.LoadDWARF(); err != nil {
		return err
	}
	var (
		found, previous []symtab.Frame
		frames          []Frame
		known           = map[symtab.Frame]Frame{}
		hasLines        bool
	)
	for i := range an.Instructions {
		at := an.Function.Start + dso.Offset(an.Instructions[i].Address-an.Instructions[0].Address)
		found = o.table.AppendFrames(found[:0], at, symtab.InlinedCalls|symtab.SourceLines)
		if !slices.Equal(found, previous) {
			frames = make([]Frame, len(found))
			for depth, frame := range found {
				if _, ok := known[frame]; !ok {
					known[frame] = a.frameOf(an, o, at, frame)
				}
				frames[depth] = known[frame]
			}
			if len(frames) == 1 && frames[0].Source == nil {
				frames = nil
			}
			found, previous = previous, found
		}
		an.Instructions[i].Frames, hasLines = frames, hasLines || frames != nil
	}
	if !hasLines {
		return fmt.Errorf("%s has no line table for it: build it with -g", o.file.Name)
	}
	return nil
}

func (a *Annotator) frameOf(an *Annotation, o *object, at dso.Offset, found symtab.Frame) Frame {
	frame := Frame{Name: an.Name, Line: found.Line, library: isLibrary(found)}
	if found.Inlined {
		frame.Name = displayName(found.Symbol, found.Plain, a.opts.Names)
	}
	if found.Source != "" {
		frame.Source = a.source(o, at, found.Source)
	}
	return frame
}
