package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// A BranchCount says how often the records show a branch taken. A profile may have several for one branch.
type BranchCount struct {
	Event            int
	Thread           *Thread
	FromFile, ToFile *dso.File // nil where nothing was mapped
	From, To         dso.Offset

	Taken, Mispredicted uint64
}

// A BlockCount says how often the records show code run without a taken branch. Blocks may overlap.
type BlockCount struct {
	Event       int
	Thread      *Thread
	File        *dso.File
	First, Last dso.Offset // of instructions

	Count uint64
}

// branchCounts is an aggregator's sums under [CountBranches].
type branchCounts struct {
	branches map[placePair]takenCount
	blocks   map[placePair]uint64
}

type placePair struct {
	from, to             dso.Offset
	fromRegion, toRegion region
	context              contextID
}

type takenCount struct{ taken, mispredicted uint64 }

func (agg *aggregator) countBranches(s *perfdata.Sample, t *task, context contextID, j *job) {
	if j.events[s.Event].branchesAreCalls {
		return // they tell which calls are open, not how often any was made
	}
	counts := &agg.branchCounts
	if counts.branches == nil {
		*counts = branchCounts{map[placePair]takenCount{}, map[placePair]uint64{}}
	}
	pair := func(from, to perfdata.Address) placePair {
		a, b := agg.placeOf(s, t, from), agg.placeOf(s, t, to)
		return placePair{a.offset, b.offset, a.region, b.region, context}
	}
	for i, b := range s.Branches {
		key := pair(b.From, b.To)
		count := counts.branches[key]
		if count.taken++; s.BranchFlags[i]&perfdata.BranchMispredicted != 0 {
			count.mispredicted++
		}
		counts.branches[key] = count
		if agg.endsBlock(s, t, i, j) {
			counts.blocks[pair(s.Branches[i+1].To, b.From)]++
		}
	}
}

func (r *resolver) placeOf(s *perfdata.Sample, t *task, address perfdata.Address) place {
	mapping := r.mappingOf(t, r.modeWithin(s, t, address), address)
	return place{mapping.fileOffset(address), mapping.region}
}

// addBranchCounts takes a blank sample for each context.
func (m *merger) addBranchCounts(counts *branchCounts, blank *blankSamples) {
	fileOf := func(r region) *dso.File { return m.files.byID[r.fileID()].file }
	for at, count := range counts.branches {
		s := blank.at(at.context)
		m.Branches = append(m.Branches, BranchCount{s.Event, s.Thread, fileOf(at.fromRegion), fileOf(at.toRegion), at.from, at.to, count.taken, count.mispredicted})
	}
	for at, count := range counts.blocks {
		s := blank.at(at.context)
		m.Blocks = append(m.Blocks, BlockCount{s.Event, s.Thread, fileOf(at.fromRegion), at.from, at.to, count})
	}
}
