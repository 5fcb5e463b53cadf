package profile

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// standIns has, by a sample's position, the sample whose stack is used in place of its own.
type standIns map[uint64]*perfdata.Sample

// A stackLender completes stacks from the thread's previous one, under [Options.BorrowStacks]
// and [Options.StitchCalls]. The scanner runs it, since a worker doesn't see what came before its chunk.
type stackLender struct {
	opts *Options
	last map[int32]*perfdata.Sample // by thread: its latest stack, as completed
}

// checkLending says why a recording's stacks can't be completed as the options ask, if that is so.
func (o *Options) checkLending(h *perfdata.Header) error {
	const hardwareIndex = 1 << 17 // of [perfdata.Event.BranchFields]
	canStitch := func(e *perfdata.Event) bool { return branchesAreCalls(e) && e.BranchFields&hardwareIndex != 0 }
	if o.StitchCalls && (h.BranchDepth <= 0 || !slices.ContainsFunc(h.Events, canStitch)) {
		return errors.New("stitching needs the CPU's call stacks with their indexes: record with perf record --call-graph lbr, in perf 5.8 or later")
	}
	return nil
}

// advance returns the stand-ins for a chunk's samples.
func (l *stackLender) advance(chunk *perfdata.Chunk, h *perfdata.Header) (standIns, error) {
	cursor, err := chunk.Cursor()
	found := standIns{}
	for s := new(perfdata.Sample); err == nil && cursor.Next(s); {
		if !cursor.Expand(s) {
			continue
		}
		last := l.last[s.TID]
		if last != nil && last.PID != s.PID {
			last = nil
		}
		calls := branchesAreCalls(h.Events[s.Event])
		if len(s.Callchain)+len(s.UserStack) == 0 && !calls {
			if l.opts.BorrowStacks && last != nil {
				found[s.Position] = last
			}
			continue
		}
		own := stackOnly(s)
		if l.last[s.TID] = own; l.opts.StitchCalls && calls && last != nil && last.Time <= s.Time {
			if lost := overwrittenCalls(s, last, h.BranchDepth); len(lost) > 0 {
				own.Branches, found[s.Position] = append(own.Branches, lost...), own
			}
		}
	}
	return found, err
}

// stackOnly copies what a sample's stack is built from.
func stackOnly(s *perfdata.Sample) *perfdata.Sample {
	return &perfdata.Sample{
		Moment: s.Moment, Event: s.Event, Mode: s.Mode, IP: s.IP, PID: s.PID, TID: s.TID,
		Callchain: slices.Clone(s.Callchain), UserRegs: slices.Clone(s.UserRegs), User32: s.User32, UserStack: slices.Clone(s.UserStack),
		Branches: slices.Clone(s.Branches), BranchFlags: slices.Clone(s.BranchFlags), BranchIndex: s.BranchIndex,
	}
}

// overwrittenCalls returns the outer calls that s has lost, and an earlier sample still had. The CPU keeps
// calls in a ring of depth entries. If s's oldest is the one that the earlier sample had in the same entry,
// that call is taken to have stayed open, and with it all outside it.
func overwrittenCalls(s, earlier *perfdata.Sample, depth int) []perfdata.Branch {
	if len(s.Branches) == 0 || s.BranchIndex >= uint64(depth) || earlier.BranchIndex >= uint64(depth) {
		return nil
	}
	oldest := len(s.Branches) - 1
	i := (int(earlier.BranchIndex) - int(s.BranchIndex) + oldest + depth) % depth
	if i >= len(earlier.BranchFlags) || earlier.Branches[i] != s.Branches[oldest] || earlier.BranchFlags[i] != s.BranchFlags[oldest] {
		return nil
	}
	return earlier.Branches[i+1 : min(len(earlier.Branches), defaultMaxStack)]
}
