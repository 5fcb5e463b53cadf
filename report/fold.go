package report

import (
	"errors"
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/sys/parallel"
	"github.com/perfrep/perfrep/profile"
)

// A folding is how stacks become entries.
//
// Within one origin, a frame alone decides the row. So frames are numbered by
// their row, once, and a stack is folded by indexing arrays with these classes.
type folding struct {
	*nameTable
	classes        [][]uint32 // by level and frame; 0 for a frame that isn't shown
	classCount     int        // of the last level, which has most
	children       bool
	ignoresCallees []bool // by frame: whether IgnoreCallees matches; nil without it
	chains         *chains
}

// foldStacks makes the entries, and the chains of any call graphs.
func (m *rowMaker) foldStacks(parts []part) error {
	plan := &folding{nameTable: m.nameTable, children: m.limited == Children, ignoresCallees: m.matchIgnoreCallees()}
	plan.classes, plan.classCount = m.rowClasses()
	starts, room := make([]int, len(parts)), 0
	for i, p := range parts {
		starts[i], room = room, room+p.room
	}
	if m.options.Graph.Style != NoGraph {
		if uint64(room) > math.MaxUint32 {
			return errors.New("the stacks have too many frames for call graphs")
		}
		m.chains = m.newChains(room)
		plan.chains = m.chains
	}
	folders := make([]*folder, len(parts))
	parallel.Together(len(parts), func(i int) {
		folders[i] = newFolder(plan, uint32(starts[i]))
		for _, g := range parts[i].groups {
			folders[i].fold(g)
		}
	})
	var entries [][]entry
	for _, f := range folders {
		entries = append(entries, f.entries...)
	}
	m.entries = slices.Concat(entries...)
	if m.chains != nil {
		m.chains.entries = m.entries
	}
	return nil
}

// rowClasses classifies the frames that are shown by the keys of each level and those above.
func (m *rowMaker) rowClasses() (byLevel [][]uint32, count int) {
	shown := make([]int32, 0, len(m.frames))
	for i := range m.frames {
		if m.frames[i].shown && !m.drops(profile.FrameID(i)) {
			shown = append(shown, int32(i))
		}
	}
	var ranks [][]uint32
	for _, level := range m.levels {
		for _, key := range only(level.keys, Field.isOfFrame) {
			ranks = append(ranks, m.ranks[key])
		}
		var classes []uint32
		classes, count = m.classify(&m.sorter, shown, ranks)
		byLevel = append(byLevel, classes)
	}
	return byLevel, count
}

// A folder folds one part, a group at a time.
type folder struct {
	*folding
	entries [][]entry // in batches

	// stamp numbers the visits to samples, so that tallies never need clearing.
	stamp   uint32
	tallies []tally           // by class
	met     []profile.FrameID // a frame of each class that the group has
	own     []Weight          // by frame
	sampled []profile.FrameID // the frames that have a weight in own

	cursors []cursor // by class, with call graphs
	next    uint32   // where its next chain goes
	trimmer trimmer
}

// A tally is what a group has brought to one class.
type tally struct {
	stamp  uint32 // of the last sample to count, which makes recursion count once
	count  uint32 // of samples
	period uint64
}

func newFolder(plan *folding, start uint32) *folder {
	f := &folder{
		folding: plan, trimmer: trimmer{nameTable: plan.nameTable, ignoresCallees: plan.ignoresCallees}, next: start,
		tallies: make([]tally, plan.classCount), own: make([]Weight, len(plan.frames)),
	}
	if plan.chains != nil {
		f.cursors = make([]cursor, plan.classCount)
	}
	return f
}

func (f *folder) fold(g group) {
	last := len(f.classes) - 1
	shown := f.origins[g.origin].shown
	if f.children && shown {
		for level := range last {
			f.tally(g, level, true)
			f.entries = append(f.entries, f.takeClasses(g, level))
		}
	}
	f.tally(g, last, f.children && shown)
	entries := f.takeClasses(g, last)
	if f.chains != nil && shown {
		f.addChains(g, entries)
	}
	f.entries = append(f.entries, entries, f.takeSampled(g))
}

// tally adds each sample to the class of its own frame, and perhaps to those of
// its callers. At the last level, it also sums the samples by their own frame.
func (f *folder) tally(g group, level int, callers bool) {
	before := f.stamp
	for _, i := range g.samples {
		s := &f.profile.Samples[i]
		own, stack := f.trimmer.stackOf(s)
		if level == len(f.classes)-1 {
			if f.own[own] == (Weight{}) {
				f.sampled = append(f.sampled, own)
			}
			f.own[own].add(Weight{Samples: s.Count, Period: s.Period})
		}
		f.stamp++
		f.credit([]profile.FrameID{own}, f.classes[level], before, s.Period)
		if callers {
			f.credit(stack, f.classes[level], before, s.Period)
		}
	}
}

// credit is the hot loop. Tallies with a stamp up to stale are of an earlier group.
func (f *folder) credit(frames []profile.FrameID, classes []uint32, stale uint32, period uint64) {
	tallies, stamp := f.tallies, f.stamp
	for _, frame := range frames {
		t := &tallies[classes[frame]]
		if t.stamp <= stale {
			*t = tally{}
			f.met = append(f.met, frame)
		}
		var first uint32 // arithmetic, since a branch on recursion is hard to predict
		if t.stamp != stamp {
			first = 1
		}
		t.stamp, t.count, t.period = stamp, t.count+first, t.period+uint64(first)*period
	}
}

// takeClasses makes an entry for each class that was met and is shown.
func (f *folder) takeClasses(g group, level int) []entry {
	entries := make([]entry, 0, len(f.met))
	for _, frame := range f.met {
		class := f.classes[level][frame]
		if class == 0 {
			continue
		}
		e := entry{origin: g.origin, frame: frame, Weight: f.own[frame], level: int32(level)}
		if f.children {
			e.Children = f.tallies[class].period
		}
		entries, f.own[frame] = append(entries, e), Weight{}
	}
	f.met = f.met[:0]
	return entries
}

// takeSampled makes an entry for each frame whose own weight takeClasses has left.
func (f *folder) takeSampled(g group) []entry {
	var entries []entry
	for _, frame := range f.sampled {
		if f.own[frame] != (Weight{}) {
			entries = append(entries, entry{origin: g.origin, frame: frame, Weight: f.own[frame]})
			f.own[frame] = Weight{}
		}
	}
	f.sampled = f.sampled[:0]
	return entries
}
