package sums

import (
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
)

// Code returns a frame of the symbol that has most of the samples of a frame's
// function. That is a choice among symbols of one name or, for an inlined function, among
// those that it is part of. Any goroutine may call it.
func (p *Profile) Code(s Selection, frame profile.FrameID) *profile.Frame {
	type symbol struct {
		file  *dso.File
		start dso.Offset
	}
	f, function := p.newFilter(s), p.places[p.placeOf[frame]].function
	isIt := func(id profile.FrameID) bool { return p.places[p.placeOf[id]].function == function }
	best, periods := &p.Frames[frame], map[symbol]uint64{}
	inlined := best.Inlined
	for i := range p.index.Samples {
		sample := &p.index.Samples[i]
		if sample.Event != s.Event || !f.origins[p.index.Origins[i]] {
			continue
		}
		var host *profile.Frame
		if inlined {
			host = p.enclosingFunction(sample.Stack, slices.IndexFunc(sample.Stack, isIt))
		} else if isIt(sample.Frame) {
			host = &p.Frames[sample.Frame]
		}
		if host == nil {
			continue
		}
		key := symbol{host.File, host.Offset}
		if periods[key] += sample.Period; periods[key] > periods[symbol{best.File, best.Offset}] {
			best = host
		}
	}
	return best
}

// enclosingFunction returns the function that a frame of a stack was inlined into, or nil.
func (p *Profile) enclosingFunction(stack []profile.FrameID, at int) *profile.Frame {
	for ; at >= 0 && at < len(stack); at++ {
		if f := &p.Frames[stack[at]]; !f.Inlined {
			return f
		}
	}
	return nil
}

// Threads returns the test of whether a selection shows a thread,
// or nil if it shows all. Any goroutine may call it.
func (p *Profile) Threads(s Selection) func(*profile.Thread) bool {
	f := p.newFilter(s)
	if !slices.Contains(f.origins, false) {
		return nil
	}
	shown := map[*profile.Thread]bool{}
	for i, origin := range p.index.Origins {
		if f.origins[origin] {
			shown[p.index.Samples[i].Thread], f.origins[origin] = true, false
		}
	}
	return func(thread *profile.Thread) bool { return shown[thread] }
}
