package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/symtab"
)

// A role is what an address stands for in a sample.
type role uint8

const (
	exact    role = iota // an instruction that was running, or making a call
	returned             // the address after a call, as a recorded chain has it
	own                  // the sampled instruction, as one frame whatever was inlined there
)

// A site is an address in a role, and the frames that it stands for.
type site struct {
	offset dso.Offset
	key    uint32 // the region, the role, and a bit that marks the site as used
	frames frameRun
}

// A frameRun is one FrameID or, with its top bit set, an index in
// [siteTable.runs], where a count is followed by that many.
type frameRun uint32

const severalFrames frameRun = 1 << 31

// A siteTable is a worker's open-addressed hash table of all the sites it has met.
type siteTable struct {
	sites []site // the length is a power of two
	used  int
	runs  []FrameID
}

func siteKey(r region, as role) uint32 { return uint32(r)<<3 | uint32(as)<<1 | 1 }

// find returns the site with a key, or else the unused one where it belongs.
func (t *siteTable) find(offset dso.Offset, key uint32) *site {
	for i := (uint64(offset) ^ uint64(key)<<32) * spread >> 32; ; i++ {
		if s := &t.sites[i&uint64(len(t.sites)-1)]; s.offset == offset && s.key == key || s.key == 0 {
			return s
		}
	}
}

func (t *siteTable) add(offset dso.Offset, key uint32, frames []FrameID) frameRun {
	if t.used++; 2*t.used > len(t.sites) {
		old := t.sites
		t.sites = newSlots[site](2 * len(old))
		for _, s := range old {
			if s.key != 0 {
				*t.find(s.offset, s.key) = s
			}
		}
	}
	run := frameRun(frames[0])
	if len(frames) > 1 {
		run = severalFrames | frameRun(len(t.runs))
		t.runs = append(append(t.runs, FrameID(len(frames))), frames...)
	}
	*t.find(offset, key) = site{offset, key, run}
	return run
}

// several returns the frames of a run that has more than one.
func (t *siteTable) several(run frameRun) []FrameID {
	counted := t.runs[run&^severalFrames:]
	return counted[1:][:counted[0]]
}

func (t *siteTable) outermost(run frameRun) FrameID {
	if run&severalFrames == 0 {
		return FrameID(run)
	}
	frames := t.several(run)
	return frames[len(frames)-1]
}

func (t *siteTable) appendFrames(stack []FrameID, run frameRun) []FrameID {
	if run&severalFrames == 0 {
		return append(stack, FrameID(run))
	}
	return append(stack, t.several(run)...)
}

// A siteResolver works out the frames of a site that is met for the first time.
type siteResolver struct {
	opts   *Options
	frames *frameSet
	found  []symtab.Frame
	ids    []FrameID
}

// resolve returns a site's frames, innermost first. They are valid until the next call.
func (r *siteResolver) resolve(s *source, at place, as role) []FrameID {
	instruction := at.offset
	if as == returned && s.followsCall(at.offset) {
		instruction--
	}
	var wanted symtab.Detail // never FunctionName: each function is named once, at the end
	if r.opts.Stacks && r.opts.Inline && as != own {
		wanted |= symtab.InlinedCalls
	}
	if r.opts.ByLine {
		wanted |= symtab.SourceLines
	}
	r.ids, r.found = r.ids[:0], s.table.AppendFrames(r.found[:0], instruction, wanted)
	for _, frame := range r.found {
		if frame.Inlined && frame.Symbol == "" {
			continue // it has neither a name nor an address to show
		}
		// An inlined frame has no offset, so all copies of its function are one frame.
		key := frameKey{
			place{frame.SpanStart, at.region},
			detail{plain: frame.Plain, inlined: frame.Symbol, source: frame.Source, line: int32(frame.Line)},
		}
		if r.opts.ByAddress {
			key.address = at.offset
		}
		r.ids = append(r.ids, r.frames.intern(key))
	}
	return r.ids
}

// followsCall reports whether a recorded return address belongs with the
// instruction before it. At the edge of a function perf says no, and so credits
// a call that ends one function to the next. We go by the code, for a broken
// chain can hold any pointer to a function.
func (s *source) followsCall(offset dso.Offset) bool {
	start, end := s.table.Span(offset)
	if start < offset {
		return true
	}
	before, _ := s.table.Span(offset - 1)
	atEdge := end > offset+1 || before < offset-1
	return atEdge && s.rules() != nil && s.rules().EndsInCall(offset)
}
