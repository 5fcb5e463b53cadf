// Package sums adds up a profile's samples again and again, as the browser's
// keys ask: into rows, and into call graphs that grow only where they are looked at.
//
// Names are turned into numbers once, so that no sum touches a string.
package sums

import (
	"fmt"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A Profile is a profile that is ready to be summed. It is for one goroutine,
// but for the methods that say otherwise.
type Profile struct {
	*profile.Profile
	// Events lists those that have samples, as indexes in the header's.
	Events []int

	index   *report.Index
	options report.Options
	ranks   map[report.Field]ranking

	places  []place
	placeOf []int32 // by frame
	origins []origin
	groups  map[int][]group // by event

	frameClasses, functions int
	tree                    func() *tree
	tables                  map[Selection]*Table
	branchOf                []*Branch // by function: scratch for [Branch.divide]
}

// A ranking is a result of [report.Index.Ranks].
type ranking struct {
	ranks    []uint32
	ofFrames bool
}

// A place stands for the frames that no row, graph or filter tells apart.
// There are far fewer of them, since frames differ by instruction.
type place struct {
	frame    profile.FrameID // one of them
	class    int32           // the same for places that agree in the rows' keys
	function int32           // the same for places that a graph shows alike
	file     uint32
	name     string
	shown    bool
}

type origin struct {
	class        int32 // as for a place
	comm, thread uint32
	shown        bool
}

// A group is the samples of one event whose origins are of one class.
type group struct {
	origin  int32
	samples []int32
}

// New prepares p for the rows that opts describes.
func New(p *profile.Profile, opts report.Options) (*Profile, error) {
	for _, f := range slices.Concat(opts.Columns, opts.Sort) {
		if !f.IsKey() && f > report.Children { // a Row has no such figure
			return nil, fmt.Errorf("--tui has no %s column: --stdio has", f)
		}
	}
	index, err := report.NewIndex(p, opts)
	if err != nil {
		return nil, err
	}
	s := &Profile{Profile: p, index: index, options: opts, ranks: map[report.Field]ranking{}, tables: map[Selection]*Table{}}
	var frameKeys, originKeys [][]uint32
	for _, key := range opts.Columns {
		switch {
		case !key.IsKey():
		case s.rank(key).ofFrames:
			frameKeys = append(frameKeys, s.rank(key).ranks)
		default:
			originKeys = append(originKeys, s.rank(key).ranks)
		}
	}
	s.numberPlaces(frameKeys)
	s.numberOrigins(originKeys)
	s.groupSamples()
	s.tree = sync.OnceValue(s.buildTree)
	return s, nil
}

func (p *Profile) rank(key report.Field) ranking {
	r, ok := p.ranks[key]
	if !ok {
		r.ranks, r.ofFrames = p.index.Ranks(key)
		p.ranks[key] = r
	}
	return r
}

func (p *Profile) numberPlaces(keys [][]uint32) {
	n := len(p.Frames)
	symbols, files, shown := p.rank(report.Symbol).ranks, p.rank(report.DSO).ranks, make([]uint32, n)
	for f := range shown {
		if p.index.ShowsFrame(profile.FrameID(f)) {
			shown[f] = 1
		}
	}
	var frames []int32
	p.placeOf, frames = classify(n, append([][]uint32{symbols, files, shown}, keys...))
	ofPlaces := func(all ...[]uint32) (picked [][]uint32) {
		for _, ranks := range all {
			byPlace := make([]uint32, len(frames))
			for i, f := range frames {
				byPlace[i] = ranks[f]
			}
			picked = append(picked, byPlace)
		}
		return picked
	}
	classOf, classes := classify(len(frames), ofPlaces(keys...))
	functionOf, functions := classify(len(frames), ofPlaces(symbols, files))
	p.frameClasses, p.functions = len(classes), len(functions)
	p.places = make([]place, len(frames))
	for i, f := range frames {
		frame := profile.FrameID(f)
		p.places[i] = place{frame, classOf[i], functionOf[i], files[f], p.Describe(frame).Symbol.Name, shown[f] == 1}
	}
}

func (p *Profile) numberOrigins(keys [][]uint32) {
	comms, threads := p.rank(report.Comm).ranks, p.rank(report.Thread).ranks
	classOf, _ := classify(len(comms), keys)
	for i, class := range classOf {
		p.origins = append(p.origins, origin{class, comms[i], threads[i], p.index.ShowsOrigin(int32(i))})
	}
}

func (p *Profile) groupSamples() {
	p.groups = map[int][]group{}
	samples, order := p.index.Samples, radix.Indexes(len(p.index.Samples))
	key := func(i int32) uint64 { return uint64(samples[i].Event)<<32 | uint64(p.originOf(i).class) }
	new(radix.Sorter).Sort(order, key)
	for len(order) > 0 {
		first := order[0]
		n, _ := slices.BinarySearchFunc(order, key(first), func(i int32, last uint64) int {
			if key(i) > last {
				return 1
			}
			return -1
		})
		event := samples[first].Event
		if p.groups[event] == nil {
			p.Events = append(p.Events, event)
		}
		p.groups[event], order = append(p.groups[event], group{p.index.Origins[first], order[:n]}), order[n:]
	}
}

func (p *Profile) originOf(sample int32) *origin { return &p.origins[p.index.Origins[sample]] }

// classify gives the same number to those of n items that agree in all ranks, and returns an item of each number.
func classify(n int, ranks [][]uint32) (classOf, examples []int32) {
	var sorter radix.Sorter
	order := radix.Indexes(n)
	for _, r := range slices.Backward(ranks) {
		sorter.Sort(order, func(i int32) uint64 { return uint64(r[i]) })
	}
	classOf = make([]int32, n)
	for at, i := range order {
		if at == 0 || slices.ContainsFunc(ranks, func(r []uint32) bool { return r[i] != r[order[at-1]] }) {
			examples = append(examples, i)
		}
		classOf[i] = int32(len(examples) - 1)
	}
	return classOf, examples
}

// Describe returns the names of a frame.
func (p *Profile) Describe(frame profile.FrameID) report.Row { return p.index.Row(0, frame) }

// Keys returns the names of a row.
func (p *Profile) Keys(row *Row) report.Row { return p.index.Row(row.Origin, row.Frame) }

// Kernel returns a frame in the kernel's own code, if there is one.
func (p *Profile) Kernel() (profile.FrameID, bool) {
	for i := range p.places {
		if f := p.Frames[p.places[i].frame].File; f != nil && f.Kind == dso.Kernel {
			return p.places[i].frame, true
		}
	}
	return 0, false
}

func (r ranking) of(row *Row) uint32 {
	if r.ofFrames {
		return r.ranks[row.Frame]
	}
	return r.ranks[row.Origin]
}
