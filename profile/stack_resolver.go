package profile

import (
	"github.com/perfrep/perfrep/perfdata"
)

// A stackResolver resolves a sample to frames: that of its function, and those of its stack.
type stackResolver struct {
	*resolver
	addresses addressTable
	finder    frameFinder
	unwinder  unwinder
	runs      []frameRun

	branchFrames map[branchFrame]FrameID

	// locations, under withLocations, has an entry for each frame of the stack.
	withLocations bool
	locations     []Location

	// The stack that is being built, and how many addresses went into it.
	stack []FrameID
	depth int
	limit int
	// leaf is the sampled address, which the stack mostly begins with.
	leaf struct {
		mode    perfdata.CPUMode
		address perfdata.Address
		frames  frameRun
	}
}

func newStackResolver(r *resolver, frames *frameSet) *stackResolver {
	return &stackResolver{
		resolver: r, addresses: addressTable{entries: make([]addressEntry, 256)},
		finder: frameFinder{opts: r.opts, frames: frames}, branchFrames: map[branchFrame]FrameID{},
		limit: r.opts.maxStack(),
	}
}

// resolveLeaf begins a sample with an empty stack, and returns the frame of its function.
func (sr *stackResolver) resolveLeaf(s *perfdata.Sample, task *task) FrameID {
	sr.stack, sr.locations, sr.depth = sr.stack[:0], sr.locations[:0], 0
	sr.leaf.mode, sr.leaf.address, sr.leaf.frames = s.Mode, s.IP, sr.leafAt(task, s.Mode, s.IP)
	if sr.opts.ByLine {
		return FrameID(sr.runAt(task, s.Mode, s.IP, leafOnly))
	}
	return sr.addresses.outermost(sr.leaf.frames)
}

// resolveStack builds the stack of the sample that resolveLeaf began. It reports
// false, with a cookie, if the user part is in a record that hasn't come yet.
func (sr *stackResolver) resolveStack(s *perfdata.Sample, task *task, j *job) (c cookie, whole bool) {
	if sr.opts.Branches == BranchHistory && !j.events[s.Event].branchesAreCalls {
		sr.pushHistory(s, task)
	}
	if j.completedStacks != nil {
		s = sr.completed(s, task, j)
	}
	c, deferred := sr.walk(s, task, &j.events[s.Event])
	return c, !deferred || sr.pushDeferred(task, c, j)
}

// walk builds a sample's stack. Its user part may be deferred to a later record.
func (sr *stackResolver) walk(s *perfdata.Sample, task *task, event *stackFormat) (c cookie, deferred bool) {
	chain, user := s.Callchain, []perfdata.Address(nil)
	if n := len(chain); n >= 2 && chain[n-2] == perfdata.ContextUserDeferred {
		chain, c, deferred = chain[:n-2], cookie{uint64(chain[n-1]), s.TID}, true
	}
	hasRegisters := len(s.UserRegs) > 0
	if hasRegisters || len(s.Branches) > 0 {
		chain, user = splitAtUser(chain)
	}
	switch {
	case !sr.pushChain(task, chain):
		sr.stack, sr.locations = sr.stack[:0], sr.locations[:0]
	case event.dumpsStack && hasRegisters && sr.pushUnwound(s, task, event):
	case event.branchesAreCalls && len(s.Branches) > 0:
		sr.pushBranches(task, user, s.Branches)
	case event.hasLinkRegister && hasRegisters && len(user) > 0:
		sr.pushWithLink(task, user, perfdata.Address(s.UserRegs[event.linkSlot]))
	default:
		sr.pushChain(task, user)
		return c, deferred
	}
	return c, false
}

// splitAtUser returns a chain's entries before its user part, and the addresses of that part.
func splitAtUser(chain []perfdata.Address) (before, user []perfdata.Address) {
	for i, entry := range chain {
		if entry == perfdata.ContextUser {
			return chain[:i], chain[i+1:]
		}
	}
	if len(chain) > 0 && chain[0] < perfdata.ContextLowest {
		return nil, chain
	}
	return chain, nil
}

// pushChain adds a recorded chain. It reports false for one that enters a guest
// machine, which perf drops whole.
func (sr *stackResolver) pushChain(task *task, chain []perfdata.Address) bool {
	for mode := perfdata.ModeUser; len(chain) > 0; {
		switch chain[0] {
		case perfdata.ContextKernel:
			mode, chain = perfdata.ModeKernel, chain[1:]
		case perfdata.ContextUser:
			mode, chain = perfdata.ModeUser, chain[1:]
		case perfdata.ContextHypervisor:
			mode, chain = perfdata.ModeHypervisor, chain[1:]
		default:
			n := 0
			for n < len(chain) && chain[n] < perfdata.ContextLowest {
				n++
			}
			if n == 0 {
				return false
			}
			sr.pushPart(task, mode, chain[:n])
			chain = chain[n:]
		}
	}
	return true
}

// pushPart adds the addresses that follow one marker.
func (sr *stackResolver) pushPart(task *task, mode perfdata.CPUMode, part []perfdata.Address) {
	sr.push(task, mode, part[0], exact)
	if mode == perfdata.ModeUser {
		sr.pushCallers(task, part[1:])
		return
	}
	// The kernel's addresses all count as exact, since interrupts leave some that are.
	sr.pushAll(task, mode, part[1:])
}

// pushAll adds exact addresses.
func (sr *stackResolver) pushAll(task *task, mode perfdata.CPUMode, addresses []perfdata.Address) {
	if sr.withLocations {
		sr.pushEach(task, mode, addresses, exact)
		return
	}
	addresses = addresses[:min(len(addresses), sr.limit-sr.depth)]
	stack := sr.stack
	for _, run := range sr.runsAt(task, mode, addresses, exact) {
		stack = sr.addresses.appendFrames(stack, run)
	}
	sr.stack, sr.depth = stack, sr.depth+len(addresses)
}

// pushEach takes none of the short cuts of pushAll and pushCallers, which lose the addresses.
func (sr *stackResolver) pushEach(task *task, mode perfdata.CPUMode, addresses []perfdata.Address, as addressKind) {
	for _, address := range addresses {
		sr.push(task, mode, address, as)
	}
}

// pushBranches adds the calls that the CPU tracked (perf record --call-graph lbr).
func (sr *stackResolver) pushBranches(task *task, user []perfdata.Address, calls []perfdata.Branch) {
	// The last call's target is a frame of its own only if it has jumped on to another function.
	target := calls[0].To
	if len(user) > 0 {
		sr.push(task, perfdata.ModeUser, user[0], exact)
	}
	if len(user) == 0 || sr.functionAt(task, perfdata.ModeUser, target) != sr.functionAt(task, perfdata.ModeUser, user[0]) {
		sr.push(task, perfdata.ModeUser, target, exact)
	}
	for _, call := range calls {
		sr.push(task, perfdata.ModeUser, call.From, exact)
	}
}

// functionAt identifies the function at an address or, where it has no name, its file.
func (sr *stackResolver) functionAt(task *task, mode perfdata.CPUMode, address perfdata.Address) place {
	mapping := sr.mappingOf(task, mode, address)
	start, end := sr.fileOf(mapping.region).table.Span(mapping.offsetOf(address))
	if end == start+1 {
		start = 0
	}
	return place{start, mapping.region}
}

// push adds the frames of an address to the stack.
func (sr *stackResolver) push(task *task, mode perfdata.CPUMode, address perfdata.Address, as addressKind) {
	if sr.depth >= sr.limit {
		return
	}
	run := sr.leaf.frames
	if sr.depth > 0 || address != sr.leaf.address || mode != sr.leaf.mode {
		run = sr.runAt(task, mode, address, as)
	}
	sr.stack, sr.depth = sr.addresses.appendFrames(sr.stack, run), sr.depth+1
	if sr.withLocations {
		offset := sr.mappingOf(task, mode, address).fileOffset(address)
		for _, frame := range sr.stack[len(sr.locations):] {
			sr.locations = append(sr.locations, Location{address, offset, frame})
		}
	}
}
