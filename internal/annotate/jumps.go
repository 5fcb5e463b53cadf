package annotate

import (
	"cmp"
	"slices"
	"sort"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/profile"
)

// Jumps is what branch records say of one instruction.
type Jumps struct {
	Taken, Mispredicted uint64
	// Runs is how often it was seen in a block, and EndedRuns how often it ended that by
	// jumping. They leave out each sample's oldest branch, whose block is unknown.
	Runs, EndedRuns uint64
}

// fileBranches is the counts of one file, by where they begin.
type fileBranches struct {
	branches []profile.BranchCount
	blocks   []profile.BlockCount
}

func branchesByFile(p *profile.Profile, keep func(*profile.Thread) bool) map[*dso.File]fileBranches {
	files := map[*dso.File]fileBranches{}
	for _, b := range p.Branches {
		if f := files[b.FromFile]; keep(b.Thread) {
			f.branches = append(f.branches, b)
			files[b.FromFile] = f
		}
	}
	for _, b := range p.Blocks {
		if f := files[b.File]; keep(b.Thread) {
			f.blocks = append(f.blocks, b)
			files[b.File] = f
		}
	}
	for _, f := range files {
		slices.SortFunc(f.branches, func(a, b profile.BranchCount) int { return cmp.Compare(a.From, b.From) })
		slices.SortFunc(f.blocks, func(a, b profile.BlockCount) int { return cmp.Compare(a.First, b.First) })
	}
	return files
}

func (an *Annotation) addJumps(f fileBranches) {
	start := an.Function.Start
	for _, b := range f.branches[sort.Search(len(f.branches), func(i int) bool { return f.branches[i].From >= start }):] {
		i, inside := an.IndexAt(b.From)
		if !inside {
			break
		}
		an.Instructions[i].Jumps.Taken += b.Taken
		an.Instructions[i].Jumps.Mispredicted += b.Mispredicted
	}
	for _, b := range f.blocks[sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].First >= start }):] {
		first, inside := an.IndexAt(b.First)
		if !inside {
			break
		}
		if last, inside := an.IndexAt(b.Last); inside {
			an.Instructions[last].Jumps.EndedRuns += b.Count
			for i := first; i <= last; i++ {
				an.Instructions[i].Jumps.Runs += b.Count
			}
		}
	}
}
