package export

import (
	"math"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/report"
)

// pprofCode adds locations, functions and mappings to a profile as its stacks need them.
type pprofCode struct {
	profile  *pprof.Profile
	frames   []report.Frame
	buildIDs map[string]perfdata.BuildID // the header's, by path

	outer     []*pprof.Location // by frame
	inlined   map[inlinedCall]*pprof.Location
	functions map[functionKey]*pprof.Function
	mappings  map[mappingKey]*pprof.Mapping
	scratch   []*pprof.Location
}

type (
	inlinedCall struct {
		into  *pprof.Location
		frame int32
	}
	functionKey struct {
		name, symbol, source string
		startLine            int
	}
	mappingKey struct {
		path string
		id   perfdata.BuildID
	}
)

func newPprofCode(p *pprof.Profile, h *perfdata.Header, frames []report.Frame) *pprofCode {
	c := &pprofCode{
		profile: p, frames: frames, buildIDs: make(map[string]perfdata.BuildID),
		outer: make([]*pprof.Location, len(frames)), inlined: make(map[inlinedCall]*pprof.Location),
		functions: make(map[functionKey]*pprof.Function), mappings: make(map[mappingKey]*pprof.Mapping),
	}
	for _, file := range h.BuildIDs {
		c.buildIDs[file.Path] = unpadded(file)
	}
	return c
}

// unpadded gives a short ID its own length back. Linkers write whole words.
func unpadded(file perfdata.FileID) perfdata.BuildID {
	const word = "\x00\x00\x00\x00"
	id := string(file.BuildID)
	for file.Padded && strings.HasSuffix(id, word) {
		id = id[:len(id)-len(word)]
	}
	return perfdata.BuildID(id)
}

// stack returns a location for each function with those inlined into it, innermost first.
// The result is valid until the next call.
func (c *pprofCode) stack(frames []int32) []*pprof.Location {
	stack := c.scratch[:0]
	for i, frame := range frames {
		if last := len(stack) - 1; i > 0 && c.frames[frame].Inlined {
			stack[last] = c.inlinedLocation(inlinedCall{stack[last], frame})
		} else {
			stack = append(stack, c.outerLocation(frame))
		}
	}
	c.scratch = stack
	slices.Reverse(stack)
	for _, loc := range stack {
		if loc.ID == 0 { // a location is listed only once a stack has it
			c.profile.Location = append(c.profile.Location, loc)
			loc.ID = uint64(len(c.profile.Location))
		}
	}
	return stack
}

// outerLocation gives an address only to code without a name: a function's
// frame stands for many instructions.
func (c *pprofCode) outerLocation(frame int32) *pprof.Location {
	if c.outer[frame] == nil {
		f := &c.frames[frame]
		loc := &pprof.Location{Mapping: c.mapping(f.File), Line: []pprof.Line{c.line(f)}}
		if f.Name == "" {
			loc.Address = uint64(f.Offset)
		}
		loc.Mapping.Limit = max(loc.Mapping.Limit, min(loc.Address, math.MaxUint64-1)+1)
		c.outer[frame] = loc
	}
	return c.outer[frame]
}

func (c *pprofCode) inlinedLocation(call inlinedCall) *pprof.Location {
	loc := c.inlined[call]
	if loc == nil {
		lines := append([]pprof.Line{c.line(&c.frames[call.frame])}, call.into.Line...)
		loc = &pprof.Location{Mapping: call.into.Mapping, Address: call.into.Address, Line: lines}
		c.inlined[call] = loc
	}
	return loc
}

func (c *pprofCode) line(f *report.Frame) pprof.Line {
	key := functionKey{f.String(), f.Symbol, f.Source, f.StartLine}
	fn := c.functions[key]
	if fn == nil {
		fn = &pprof.Function{ID: uint64(len(c.functions) + 1), Name: printable.String(key.name), Filename: printable.String(f.Source)}
		fn.StartLine = int64(f.StartLine)
		// Where the two names are equal, pprof demangles, and cuts out what is in <> and ().
		if symbol := printable.String(f.Symbol); symbol != fn.Name {
			fn.SystemName = symbol
		}
		c.functions[key], c.profile.Function = fn, append(c.profile.Function, fn)
	}
	return pprof.Line{Function: fn, Line: int64(f.Line)}
}

// mapping starts each file at 0, so that addresses are offsets. It claims all
// kinds of symbols, or pprof would take names from whatever is now at the path.
func (c *pprofCode) mapping(file *dso.File) *pprof.Mapping {
	key := mappingKey{path: "[unknown]"}
	if file != nil {
		if key = (mappingKey{file.Path, file.BuildID}); key.id == "" {
			key.id = c.buildIDs[file.Path]
		}
	}
	m := c.mappings[key]
	if m == nil {
		m = &pprof.Mapping{
			ID: uint64(len(c.mappings) + 1), File: printable.String(key.path), BuildID: key.id.String(),
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
		}
		c.mappings[key], c.profile.Mapping = m, append(c.profile.Mapping, m)
	}
	return m
}
