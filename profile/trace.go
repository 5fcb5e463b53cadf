package profile

import (
	"cmp"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// A tracer is the part of a worker that resolves samples to stacks, or to
// anything finer than a function.
type tracer struct {
	*worker
	sites    siteTable
	resolver siteResolver
	stacks   stackTable
	unwinder unwinder
	deferred deferredSamples
	runs     []frameRun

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

// defaultMaxStack is deeper than the largest stack dump can hold.
const defaultMaxStack = 4096

func newTracer(w *worker, frames *frameSet) *tracer {
	return &tracer{
		worker: w, sites: siteTable{sites: make([]site, 256)}, stacks: newStackTable(),
		resolver: siteResolver{opts: w.opts, frames: frames}, unwinder: unwinder{ends: map[unwind.End]uint64{}},
		limit: cmp.Or(max(w.opts.MaxStack, 0), defaultMaxStack),
	}
}

func (t *tracer) add(s *perfdata.Sample, task *task, period uint64, j *job) {
	t.stack, t.depth = t.stack[:0], 0
	t.leaf.mode, t.leaf.address, t.leaf.frames = s.Mode, s.IP, t.leafAt(task, s.Mode, s.IP)
	frame := t.sites.outermost(t.leaf.frames)
	if t.opts.ByLine {
		frame = FrameID(t.runAt(task, s.Mode, s.IP, own))
	}
	if t.opts.Stacks {
		if c, deferred := t.walk(s, task, &j.events[s.Event]); deferred && !t.resume(task, c, j) {
			t.postpone(task, c, frame, period)
			return
		}
	}
	t.stacks.add(task.context, frame, t.stack, 1, period)
}

// walk builds a sample's stack. Its user part may be deferred to a later record.
func (t *tracer) walk(s *perfdata.Sample, task *task, event *eventTraits) (c cookie, deferred bool) {
	chain, user := s.Callchain, []perfdata.Address(nil)
	if n := len(chain); n >= 2 && chain[n-2] == perfdata.ContextUserDeferred {
		chain, c, deferred = chain[:n-2], cookie{uint64(chain[n-1]), s.TID}, true
	}
	hasRegisters := len(s.UserRegs) > 0
	if hasRegisters || len(s.Branches) > 0 {
		chain, user = splitAtUser(chain)
	}
	switch {
	case !t.pushChain(task, chain):
		t.stack = t.stack[:0]
	case event.dumpsStack && hasRegisters && t.pushUnwound(s, task, event):
	case event.branchesAreCalls && len(s.Branches) > 0:
		t.pushBranches(task, user, s.Branches)
	case event.hasLinkRegister && hasRegisters && len(user) > 0:
		t.pushWithLink(task, user, perfdata.Address(s.UserRegs[event.linkSlot]))
	default:
		t.pushChain(task, user)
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
func (t *tracer) pushChain(task *task, chain []perfdata.Address) bool {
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
			t.pushPart(task, mode, chain[:n])
			chain = chain[n:]
		}
	}
	return true
}

// pushPart adds the addresses that follow one marker.
func (t *tracer) pushPart(task *task, mode perfdata.CPUMode, part []perfdata.Address) {
	t.push(task, mode, part[0], exact)
	if mode == perfdata.ModeUser {
		t.pushCallers(task, part[1:])
		return
	}
	// The kernel's addresses all count as exact, since interrupts leave some that are.
	t.pushAll(task, mode, part[1:])
}

// pushAll adds exact addresses.
func (t *tracer) pushAll(task *task, mode perfdata.CPUMode, addresses []perfdata.Address) {
	addresses = addresses[:min(len(addresses), t.limit-t.depth)]
	stack := t.stack
	for _, run := range t.runsAt(task, mode, addresses, exact) {
		stack = t.sites.appendFrames(stack, run)
	}
	t.stack, t.depth = stack, t.depth+len(addresses)
}

// pushBranches adds the calls that the CPU tracked (perf record --call-graph lbr).
func (t *tracer) pushBranches(task *task, user []perfdata.Address, calls []perfdata.Branch) {
	// The last call's target is a frame of its own only if it has jumped on to another function.
	target := calls[0].To
	if len(user) > 0 {
		t.push(task, perfdata.ModeUser, user[0], exact)
	}
	if len(user) == 0 || t.functionAt(task, target) != t.functionAt(task, user[0]) {
		t.push(task, perfdata.ModeUser, target, exact)
	}
	for _, call := range calls {
		t.push(task, perfdata.ModeUser, call.From, exact)
	}
}

// functionAt identifies the function at a user address or, where it has no name, its file.
func (t *tracer) functionAt(task *task, address perfdata.Address) place {
	win := t.windowOf(task, perfdata.ModeUser, address)
	start, end := t.byID[win.region.sourceID()].table.Span(win.offsetOf(address))
	if end == start+1 {
		start = 0
	}
	return place{start, win.region}
}

// push adds the frames of an address to the stack.
func (t *tracer) push(task *task, mode perfdata.CPUMode, address perfdata.Address, as role) {
	if t.depth >= t.limit {
		return
	}
	run := t.leaf.frames
	if t.depth > 0 || address != t.leaf.address || mode != t.leaf.mode {
		run = t.runAt(task, mode, address, as)
	}
	t.stack, t.depth = t.sites.appendFrames(t.stack, run), t.depth+1
}
