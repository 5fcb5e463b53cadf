package symtab

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/dwarf"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Frame is a function that is running at an offset. Its strings stay valid
// after the [Loader] is closed.
type Frame struct {
	// Symbol is as the file spells it, so perhaps mangled, and empty when unknown. A
	// function that has no linkage name is named with its namespaces and classes.
	Symbol  string
	Plain   bool // Symbol must not be demangled
	Inlined bool // its code is part of the next frame's

	// SpanStart, in the outermost frame, is the start of the offset's [Table.Span].
	SpanStart dso.Offset

	// The first frame has the line of the instruction, and each later one that of its call.
	Source string // the full path on the machine that compiled it; empty when unknown
	Line   int

	// StartLine is where the function is declared, and Discriminator tells the basic
	// blocks of Line apart. Both are set under [LineOffsets], and are 0 when unknown.
	StartLine     int
	Discriminator uint32
}

// Detail says what [Table.AppendFrames] is to find out. Each part has its cost.
type Detail uint8

// The parts of a Detail, to be combined with |.
const (
	// FunctionName names the outermost frame, after the symbol table. Where that has no
	// name, and another part reads the DWARF, it takes the DWARF's. Without it,
	// Lookup can name each SpanStart later, and only once.
	FunctionName Detail = 1 << iota
	// InlinedCalls adds a frame for each inlined call, with its name. It needs DWARF, or a Go program.
	InlinedCalls
	// SourceLines sets Source and Line. It needs DWARF and its line tables, or a Go program.
	SourceLines
	// LineOffsets, with SourceLines, sets StartLine and Discriminator, by which compilers match a profile to the source.
	LineOffsets
	// DebugName, without FunctionName, names the outermost frame only as the DWARF does. The symbol
	// table may have an alias instead, or add a suffix such as .cold.
	DebugName
)

// AppendFrames appends the frames at off to dst, innermost first. The last one is
// always there, even if nothing is known of it, and is the only one that is not
// inlined. For a return address, pass the offset less one.
//
// Without FunctionName it allocates only to grow dst, and for DWARF that it reads
// for the first time.
func (t *Table) AppendFrames(dst []Frame, off dso.Offset, detail Detail) []Frame {
	before := len(dst)
	if detail&(InlinedCalls|SourceLines|DebugName) != 0 && t.LoadDWARF() == nil {
		dst = mmap.OrElse(dst, func() []Frame { return t.appendDebugFrames(dst, off, detail) })
	}
	if len(dst) == before {
		dst = append(dst, Frame{})
	}
	outermost := &dst[len(dst)-1]
	outermost.SpanStart, _ = t.Span(off)
	if detail&FunctionName != 0 {
		if symbol, found := t.Lookup(off); found {
			outermost.Symbol, outermost.Plain = symbol.Name, symbol.Plain
		}
	}
	return dst
}

// appendDebugFrames appends what the DWARF, or Go's table, knows of off.
func (t *Table) appendDebugFrames(dst []Frame, off dso.Offset, detail Detail) []Frame {
	d := t.debug.Load()
	address, ok := d.layout.Address(off)
	switch {
	case !ok:
		return dst
	case d.golang != nil:
		return appendGoFrames(dst, d.golang, address, detail)
	case t.describesAnother(d, off, address):
		return dst
	}
	var place dwarf.Place
	if detail&SourceLines != 0 {
		place, _ = d.data.LineAt(address)
	}
	var call *dwarf.Call
	if detail&(InlinedCalls|FunctionName|LineOffsets|DebugName) != 0 {
		call = d.data.CallAt(address)
	}
	for ; call != nil && call.Caller != nil; call = call.Caller {
		if detail&InlinedCalls == 0 {
			continue
		}
		frame := frameAt(place, call, detail)
		frame.Symbol, frame.Plain, frame.Inlined = call.Name(), call.IsGo(), true
		dst = append(dst, frame)
		if detail&SourceLines != 0 {
			place = call.Site()
		}
	}
	outermost := frameAt(place, call, detail)
	if call != nil && detail&(FunctionName|DebugName) != 0 {
		outermost.Symbol, outermost.Plain = call.Name(), call.IsGo()
	}
	return append(dst, outermost)
}

func frameAt(place dwarf.Place, call *dwarf.Call, detail Detail) Frame {
	frame := Frame{Source: place.File, Line: place.Line}
	if call != nil && detail&LineOffsets != 0 {
		frame.StartLine, frame.Discriminator = call.StartLine(), place.Discriminator
	}
	return frame
}
