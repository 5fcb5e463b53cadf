package profile

import (
	"errors"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// BranchUse says what becomes of the branch records that perf record -b adds to samples.
type BranchUse uint8

const (
	// IgnoreBranches uses the records only where they are a call stack.
	IgnoreBranches BranchUse = iota
	// EachBranch replaces a sample by one for each of its branches, with the target as
	// its address, a period of 1 and no stack. Labels find the branch in Branches[0].
	EachBranch
	// EachBlock is like EachBranch for the code that ran between two branches. The period is
	// the cycles that it took. Branches[0] has its first instruction as To and its last as From.
	EachBlock
	// BranchHistory puts a sample's branches on its stack, before its callers.
	BranchHistory
	// CountBranches leaves samples as they are, and fills in [Profile.Branches] and
	// [Profile.Blocks]. It alone accepts a recording without branch records. A [Stream] ignores it.
	CountBranches
)

func (u BranchUse) replacesSamples() bool { return u == EachBranch || u == EachBlock }

// narrow turns a sample into the one that stands for its ith branch or block.
func (u BranchUse) narrow(s *perfdata.Sample, i int) {
	b := s.Branches[i]
	if u == EachBlock {
		b.To = s.Branches[i+1].To
	}
	s.IP, s.Branches, s.BranchFlags = b.To, append(s.Branches[:0], b), append(s.BranchFlags[:0], s.BranchFlags[i])
}

// Bits of [perfdata.Event.BranchFields].
const (
	branchPrivileges = 1<<3 - 1
	branchAny        = 1 << 3
)

func hasBranches(e *perfdata.Event) bool { return e.SampleFields&perfdata.SampleBranchStack != 0 }

// hasAllBranches reports whether no branch was filtered out by its kind, so that the code between two ran straight.
func hasAllBranches(e *perfdata.Event) bool {
	return hasBranches(e) && (e.BranchFields&branchAny != 0 || e.BranchFields&^branchPrivileges == 0)
}

// check says why a recording can't be used so, if that is the case.
func (u BranchUse) check(events []*perfdata.Event) error {
	switch {
	case u == IgnoreBranches || u == CountBranches:
	case !slices.ContainsFunc(events, hasBranches):
		return errors.New("the samples have no branch records: record with perf record -b, on a CPU that keeps them")
	case u == EachBlock && !slices.ContainsFunc(events, hasAllBranches):
		return errors.New("blocks need every branch, and only some kinds were recorded: record with perf record -b")
	}
	return nil
}

// explainEmpty says why a recording's samples were replaced by none, if they were.
func (u BranchUse) explainEmpty(aggregators []*aggregator, p *Profile) error {
	switch {
	case len(p.Samples) > 0 || !slices.ContainsFunc(aggregators, func(agg *aggregator) bool { return agg.branchCache != nil }):
		return nil
	case u == EachBlock:
		return errors.New("no branch record has a count of cycles: record on a CPU that gives them, such as Intel's since Skylake")
	}
	return errors.New("the CPU left every sample's branch records empty: record with perf record -b -e cycles, outside a virtual machine")
}

// A branchCache leads from a branch to where it is counted. Most branches recur, and
// finding a context by its labels takes a map for each. A new branch evicts whatever has its slot.
type branchCache struct {
	slots [1 << 15]cachedBranch
	views uint32 // how many have been numbered

	labelsReadSample bool

	sample perfdata.Sample // stands for the branch at hand
	branch [1]perfdata.Branch
	flags  [1]perfdata.BranchFlag
}

// sampleOf returns the sample that stands for one of s's branches. It is valid until the next call.
func (c *branchCache) sampleOf(s *perfdata.Sample, b perfdata.Branch, flags perfdata.BranchFlag) *perfdata.Sample {
	c.sample, c.branch[0], c.flags[0] = *s, b, flags
	c.sample.Branches, c.sample.BranchFlags, c.sample.IP = c.branch[:], c.flags[:], b.To
	return &c.sample
}

type cachedBranch struct {
	perfdata.Branch
	flags perfdata.BranchFlag
	from  uint64 // the task's view and the sample's context

	scope scope
	cell  uint32           // in the tally, without stacks
	mode  perfdata.CPUMode // the sample's
}

// addWithBranches takes the place of add under any [BranchUse].
func (agg *aggregator) addWithBranches(s *perfdata.Sample, t *task, event int, period uint64, j *job) {
	use := agg.opts.Branches
	if !use.replacesSamples() {
		if agg.add(s, t, event, period, j); use == CountBranches {
			agg.countBranches(s, t, agg.contextOf(s, t, event, j), j)
		}
		return
	}
	if agg.branchCache == nil {
		agg.branchCache = &branchCache{labelsReadSample: slices.ContainsFunc(agg.opts.Labels, func(l Label) bool { return !l.OfBranch })}
	}
	c := agg.branchCache
	if t.viewNumber == 0 {
		c.views++
		t.viewNumber = c.views
	}
	var labels int32
	if c.labelsReadSample { // with a blank branch, they tell apart all else that they read
		labels = agg.labelsOf(c.sampleOf(s, perfdata.Branch{}, 0), t, j.running)
	}
	from := uint64(t.viewNumber)<<32 | uint64(agg.enter(context{t.thread, int32(event), s.CPU | agg.cpuMask, labels}, t, s, j).id)
	for i, b := range s.Branches {
		flags, period := s.BranchFlags[i], uint64(1)
		if use == EachBlock {
			if b, period = agg.blockAt(s, t, i, j); period == 0 {
				continue
			}
		}
		slot := &c.slots[mix(uint64(b.From)^uint64(flags)<<32, uint64(b.To)^from*spread)%uint64(len(c.slots))]
		if slot.from != from || slot.From != b.From || slot.To != b.To || slot.flags != flags || slot.mode != s.Mode {
			context, to := agg.contextOf(c.sampleOf(s, b, flags), t, event, j), agg.mappingOf(t, agg.modeWithin(s, t, b.To), b.To)
			*slot = cachedBranch{b, flags, from, scopeOf(context, to.region), 0, s.Mode}
			if agg.stackResolver == nil {
				slot.cell = agg.cellAt(slot.scope, to.offsetOf(b.To))
			}
		}
		if sr := agg.stackResolver; sr != nil {
			target := perfdata.Sample{IP: b.To, Mode: slot.scope.region().mode()}
			agg.stacks.add(slot.scope.context(), sr.resolveLeaf(&target, t), nil, 1, period)
		} else {
			agg.tally.cells[slot.cell].add(period)
		}
	}
}

func (agg *aggregator) cellAt(s scope, offset dso.Offset) uint32 {
	start, end := offset, offset+1
	if !agg.opts.countsAddresses() {
		start, end = agg.fileOf(s.region()).table.Span(offset)
	}
	return agg.tally.cellNumber(s, start, end)
}

func (agg *aggregator) contextOf(s *perfdata.Sample, t *task, event int, j *job) contextID {
	return agg.enter(context{t.thread, int32(event), s.CPU | agg.cpuMask, agg.labelsOf(s, t, j.running)}, t, s, j).id
}

// blockAt returns the block that a sample's ith branch ends, as [EachBlock] has it, and its cycles. They are 0 if there is none.
func (r *resolver) blockAt(s *perfdata.Sample, t *task, i int, j *job) (_ perfdata.Branch, cycles uint64) {
	if !r.endsBlock(s, t, i, j) {
		return perfdata.Branch{}, 0
	}
	return perfdata.Branch{From: s.Branches[i].From, To: s.Branches[i+1].To}, uint64(s.BranchFlags[i].Cycles())
}

// endsBlock reports whether the code can have run straight from the branch before a sample's ith
// to that one. It can't have where the CPU left some out, as it does the kernel's for a user.
func (r *resolver) endsBlock(s *perfdata.Sample, t *task, i int, j *job) bool {
	if i+1 == len(s.Branches) || !j.events[s.Event].hasAllBranches {
		return false
	}
	first, last := s.Branches[i+1].To, s.Branches[i].From
	mode := r.modeWithin(s, t, first)
	mapping := r.mappingOf(t, mode, first)
	return first <= last && mapping.holds(mode, last) && r.fileOf(mapping.region).file != nil
}
