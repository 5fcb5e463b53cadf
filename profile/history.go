package profile

import (
	"math"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// A TakenBranch is what the CPU recorded of one branch. The zero value says nothing.
type TakenBranch struct {
	Predicted, Mispredicted, Aborted bool
	// Iterations, unless 0, is how often in a row the loop ran that this branch closes.
	Iterations      uint8
	IterationCycles uint16 // their mean
	Cycles          uint16 // since the branch before
}

// A branchFrame is the frame of a branch instruction, with one record of it.
type branchFrame struct {
	frame FrameID
	TakenBranch
}

// pushHistory adds the sampled address, and then both ends of each branch, the newest first.
// Of a loop's iterations it keeps one.
func (sr *stackResolver) pushHistory(s *perfdata.Sample, t *task) {
	sr.push(t, s.Mode, s.IP, exact)
	for i := 0; i < len(s.Branches); i++ {
		repeats, length := repeatedIterations(s.Branches[i:])
		loop := s.BranchFlags[i : i+(repeats+1)*length]
		i += repeats * length
		b, flags := s.Branches[i], s.BranchFlags[i]
		if b == (perfdata.Branch{}) { // an entry that the CPU hasn't filled yet
			continue
		}
		taken := TakenBranch{
			Predicted: flags&perfdata.BranchPredicted != 0, Mispredicted: flags&perfdata.BranchMispredicted != 0,
			Aborted: flags&perfdata.BranchAborted != 0, Cycles: uint16(flags.Cycles()),
		}
		if repeats > 0 {
			cycles := 0
			for _, f := range loop {
				cycles += f.Cycles()
			}
			taken.Iterations, taken.IterationCycles = uint8(min(repeats+1, math.MaxUint8)), uint16(min(cycles/(repeats+1), math.MaxUint16))
		}
		sr.push(t, sr.modeWithin(s, t, b.To), b.To, exact)
		source := len(sr.stack)
		if sr.push(t, sr.modeWithin(s, t, b.From), b.From, exact); source < len(sr.stack) {
			sr.stack[source] = sr.frameWith(branchFrame{sr.stack[source], taken})
		}
	}
}

func (sr *stackResolver) frameWith(b branchFrame) FrameID {
	id, known := sr.branchFrames[b]
	if !known {
		key := sr.finder.frames.key(b.frame)
		key.branch = b.TakenBranch
		id = sr.finder.frames.intern(key)
		sr.branchFrames[b] = id
	}
	return id
}

// repeatedIterations returns how often the leading run of branches is followed by the same run, and its length.
func repeatedIterations(branches []perfdata.Branch) (repeats, length int) {
	const longestLoop = 64 // no CPU keeps more branches, and a file that claims to mustn't take quadratic time
	length = 1 + slices.Index(branches[1:min(len(branches), longestLoop)], branches[0])
	for rest := branches[length:]; length > 0 && len(rest) >= length && slices.Equal(rest[:length], branches[:length]); rest = rest[length:] {
		repeats++
	}
	return repeats, length
}
