package profile

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
)

// runAt returns the frames of an address.
func (sr *stackResolver) runAt(task *task, mode perfdata.CPUMode, address perfdata.Address, as addressKind) frameRun {
	mapping := sr.mappingOf(task, mode, address)
	return sr.runOf(place{mapping.offsetOf(address), mapping.region}, as)
}

// leafAt is runAt for a sampled address. Those are many and seldom repeat, so
// where all of a function's are alike they share one entry.
func (sr *stackResolver) leafAt(task *task, mode perfdata.CPUMode, address perfdata.Address) frameRun {
	mapping := sr.mappingOf(task, mode, address)
	offset, s := mapping.offsetOf(address), sr.fileOf(mapping.region)
	if !sr.opts.ByAddress && !s.usesDebugInfo(sr.opts) {
		offset, _ = s.table.Span(offset)
	}
	return sr.runOf(place{offset, mapping.region}, exact)
}

func (sr *stackResolver) runOf(at place, as addressKind) frameRun {
	key := addressKey(at.region, as)
	if e := sr.addresses.find(at.offset, key); e.key != 0 {
		return e.frames
	}
	return sr.addresses.add(at.offset, key, sr.finder.find(sr.fileOf(at.region), at, as))
}

// runsAt is runAt for many addresses. The result is valid until the next call.
func (sr *stackResolver) runsAt(task *task, mode perfdata.CPUMode, addresses []perfdata.Address, as addressKind) []frameRun {
	sr.runs = slices.Grow(sr.runs[:0], len(addresses))
	runs := sr.runs[:len(addresses)]
	var mapping *cachedMapping
	for i, address := range addresses {
		if i == 0 || uint64(address-mapping.start) >= mapping.size {
			mapping = sr.mappingOf(task, mode, address)
		}
		if e := sr.addresses.find(mapping.offsetOf(address), addressKey(mapping.region, as)); e.key != 0 {
			runs[i] = e.frames
		} else {
			runs[i] = sr.runOf(place{mapping.offsetOf(address), mapping.region}, as)
		}
	}
	return runs
}

// A frameFinder works out the frames of an address that is met for the first time.
type frameFinder struct {
	opts   *Options
	frames *frameSet
	found  []symtab.Frame
	ids    []FrameID
}

// find returns an address's frames, innermost first. They are valid until the next call.
func (f *frameFinder) find(s *sampledFile, at place, as addressKind) []FrameID {
	instruction := at.offset
	if as == returnAddress && s.followsCall(at.offset) {
		instruction--
	}
	var wanted symtab.Detail // never FunctionName: each function is named once, at the end
	if f.opts.Stacks && f.opts.Inline && as != leafOnly {
		wanted |= symtab.InlinedCalls
	}
	if f.opts.ByLine {
		wanted |= symtab.SourceLines
	}
	if f.opts.ByLine && wanted&symtab.InlinedCalls != 0 { // otherwise the line may be another function's
		wanted |= symtab.LineOffsets
	}
	if !s.usesDebugInfo(f.opts) {
		wanted = 0
	}
	f.ids, f.found = f.ids[:0], s.table.AppendFrames(f.found[:0], instruction, wanted)
	for _, frame := range f.found {
		if frame.Inlined && frame.Symbol == "" {
			continue // it has neither a name nor an address to show
		}
		// An inlined frame has no offset, so all copies of its function are one frame.
		key := frameKey{
			place{frame.SpanStart, at.region},
			detail{plain: frame.Plain, inlined: frame.Symbol, source: frame.Source, line: int32(frame.Line), startLine: int32(frame.StartLine)},
		}
		if f.opts.ByAddress {
			key.address = at.offset
		}
		f.ids = append(f.ids, f.frames.intern(key))
	}
	return f.ids
}

// followsCall reports whether a recorded return address belongs with the
// instruction before it. At the edge of a function perf says no, and so credits
// a call that ends one function to the next. We go by the code, for a broken
// chain can hold any pointer to a function.
func (s *sampledFile) followsCall(offset dso.Offset) bool {
	start, end := s.table.Span(offset)
	if start < offset {
		return true
	}
	before, _ := s.table.Span(offset - 1)
	atEdge := end > offset+1 || before < offset-1
	return atEdge && !s.is(dso.JIT) && s.rules() != nil && s.rules().EndsInCall(offset)
}
