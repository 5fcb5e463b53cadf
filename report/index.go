package report

import (
	"slices"
	"unsafe"

	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/profile"
)

// An Index names, filters and orders a profile's frames and origins as [Build]
// does, and leaves the summing to a caller that does it many times, such as a
// browser. An origin is all that a sample has besides its frames and its weight.
type Index struct {
	// Samples is the profile's, after IgnoreCallees and DropUnresolved.
	Samples []profile.Sample
	// Origins has the number of each sample's origin.
	Origins []int32

	names *nameTable
}

// NewIndex returns the index of p, which must tell apart all that
// [Options.StackProfileOptions] asks. It fails where Build would.
func NewIndex(p *profile.Profile, opts Options) (*Index, error) {
	if len(p.Samples) == 0 {
		return nil, ErrNoSamples
	}
	nt, origins, err := nameWholeStacks(p, opts, originOf)
	if err != nil {
		return nil, err
	}
	x := &Index{Samples: nt.profile.Samples, Origins: origins, names: nt}
	if opts.IgnoreCallees != nil || opts.DropUnresolved {
		x.trim()
	}
	if len(x.Samples) == 0 {
		return nil, ErrNoSamples
	}
	x.names.keysByDepth = [][]Field{union(only(opts.columns(), Field.IsKey), []Field{Comm, Thread, DSO, Symbol})}
	return x, nil
}

func (x *Index) trim() {
	t := x.names.newTrimmer()
	samples, origins := make([]profile.Sample, 0, len(x.Samples)), x.Origins[:0]
	for i, s := range x.Samples {
		if s.Frame, s.Stack = t.stackOf(&s); !t.drops(s.Frame) {
			s.Stack = slices.Clone(s.Stack)
			samples, origins = append(samples, s), append(origins, x.Origins[i])
		}
	}
	x.Samples, x.Origins = samples, origins
}

// Ranks numbers each frame, or else each origin, in the order of its value of
// a key. Equal values get the same number. The key is one that [Index.Row] has.
func (x *Index) Ranks(key Field) (ranks []uint32, ofFrames bool) {
	return fieldInfos[key].rank(x.names, new(radix.Sorter)), key.isOfFrame()
}

// ShowsOrigin reports whether an origin passes the filter.
func (x *Index) ShowsOrigin(origin int32) bool { return x.names.origins[origin].shown }

// ShowsFrame reports whether a frame passes the filter.
func (x *Index) ShowsFrame(frame profile.FrameID) bool { return x.names.frames[frame].shown }

// Row returns a row without weights. It has the keys among the options'
// columns, and always Comm, Thread, DSO and Symbol.
func (x *Index) Row(origin int32, frame profile.FrameID) Row {
	row := Row{names: x.names, origin: origin, frame: frame}
	for _, key := range x.names.keysByDepth[0] {
		if set := fieldInfos[key].set; set != nil {
			set(&row)
		}
	}
	return row
}

// Unnamed is [Report.Unnamed], at a cost that doesn't grow with the number of origins.
func (x *Index) Unnamed() []UnnamedFile {
	p, o := *x.names.profile, x.names.options
	p.Samples, p.Labels = x.shownWithoutOrigins(), nil
	r, err := Build(&p, Options{
		Columns: append(only(o.columns(), func(f Field) bool { return f.isOfFrame() || f == Children }), Overhead),
		Filter:  Filter{DSOs: o.Filter.DSOs, Symbols: o.Filter.Symbols, SymbolPart: o.Filter.SymbolPart},
		Names:   o.Names, Unresolved: o.Unresolved, Stable: o.Stable, Verbose: o.Verbose, TextOnly: true,
	})
	if err != nil { // no sample passes
		return nil
	}
	return r.Unnamed
}

// shownWithoutOrigins sums the samples whose origins pass the filter, where they share a stack's memory.
func (x *Index) shownWithoutOrigins() (sums []profile.Sample) {
	type key struct {
		event, depth int
		frame        profile.FrameID
		stack        *profile.FrameID
	}
	var keys intern.Table[key]
	thread := new(profile.Thread)
	for i, s := range x.Samples {
		if !x.ShowsOrigin(x.Origins[i]) {
			continue
		}
		n := keys.Number(key{s.Event, len(s.Stack), s.Frame, unsafe.SliceData(s.Stack)})
		if int(n) == len(sums) {
			sums = append(sums, profile.Sample{Event: s.Event, Thread: thread, Frame: s.Frame, Stack: s.Stack})
		}
		sums[n].Count, sums[n].Period = sums[n].Count+s.Count, sums[n].Period+s.Period
	}
	return sums
}
