package profile

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/perfdata"
)

// completedStacks has, by a sample's position, the sample whose stack is used in place of its own.
type completedStacks map[uint64]*perfdata.Sample

// A stackCompleter completes stacks from the thread's previous one, under [Options.ReferenceStacks]
// and [Options.StitchLBR]. The scanner runs it, since a worker doesn't see what came before its chunk.
type stackCompleter struct {
	opts *Options
	last map[int32]*perfdata.Sample // by thread: its latest stack, as completed
}

// checkCompletion says why a recording's stacks can't be completed as the options ask, if that is so.
func (o *Options) checkCompletion(h *perfdata.Header) error {
	const hardwareIndex = 1 << 17 // of [perfdata.Event.BranchFields]
	canStitch := func(e *perfdata.Event) bool { return e.BranchesAreCalls() && e.BranchFields&hardwareIndex != 0 }
	if o.StitchLBR && (h.BranchDepth <= 0 || !slices.ContainsFunc(h.Events, canStitch)) {
		return errors.New("stitching needs the CPU's call stacks with their indexes: record with perf record --call-graph lbr, in perf 5.8 or later")
	}
	if o.ReferenceStacks && !slices.ContainsFunc(h.Events, (*perfdata.Event).HasStacks) {
		return errors.New("no event has stacks to give the others: record one with them, as with -e cycles/call-graph=fp/")
	}
	return nil
}

// advance returns the completed stacks of a chunk.
func (c *stackCompleter) advance(chunk *perfdata.Chunk, h *perfdata.Header) (completedStacks, error) {
	cursor, err := chunk.Cursor()
	found := completedStacks{}
	for s := new(perfdata.Sample); err == nil && cursor.Next(s); {
		if !cursor.Expand(s) {
			continue
		}
		last := c.last[s.TID]
		if last != nil && (last.PID != s.PID || last.Time > s.Time) { // it has moved to another CPU's buffer
			last = nil
		}
		calls := h.Events[s.Event].BranchesAreCalls()
		if len(s.Callchain)+len(s.UserStack) == 0 && !calls {
			if c.opts.ReferenceStacks && last != nil {
				found[s.Position] = last
			}
			continue
		}
		own := stackOnly(s)
		if c.last[s.TID] = own; c.opts.StitchLBR && calls && last != nil {
			if lost := overwrittenCalls(s, last, h.BranchDepth); len(lost) > 0 {
				own.Branches, found[s.Position] = append(own.Branches, lost...), own
			}
		}
	}
	return found, err
}

// completed returns the sample whose stack s is to have. Another's will do only if it was
// taken in the same function, and under the same mappings.
func (sr *stackResolver) completed(s *perfdata.Sample, t *task, j *job) *perfdata.Sample {
	other := j.completedStacks[s.Position]
	switch {
	case other == nil:
		return s
	case other.Position == s.Position:
		return other
	case j.clock.ofSample(other.Moment).Time < t.view.From || sr.functionAt(t, other.Mode, other.IP) != sr.functionAt(t, s.Mode, s.IP):
		return s
	}
	return other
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
