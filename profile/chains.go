package profile

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/perfdata"
)

// ChainStats counts the frame-pointer chains that have a user part, and those of
// them that end before their thread's start. Where the files can't tell, a chain
// counts as whole.
type ChainStats struct {
	Count uint64

	// Cut counts the chains that reached the kernel's limit, which is Limit frames.
	Cut   uint64
	Limit int

	// Broken counts the chains that lose their callers in code without frame
	// pointers, by the name of its file. BrokenInJIT does so for JIT code.
	Broken      map[string]uint64
	BrokenInJIT uint64
}

func (s *ChainStats) add(other *ChainStats) {
	s.Count, s.Cut, s.BrokenInJIT = s.Count+other.Count, s.Cut+other.Cut, s.BrokenInJIT+other.BrokenInJIT
	if s.Limit == 0 || other.Limit != 0 && other.Limit < s.Limit {
		s.Limit = other.Limit
	}
	for file, count := range other.Broken {
		if s.Broken == nil {
			s.Broken = map[string]uint64{}
		}
		s.Broken[file] += count
	}
}

// usualChainLimit is the default of kernel.perf_event_max_stack. Recordings seldom state the limit.
const usualChainLimit = 127

// A chainChecker looks at each distinct chain once. It begins at the outer end,
// where there are few different functions, and where a whole chain soon shows itself.
type chainChecker struct {
	*functionKinds
	stats ChainStats
	// open counts, by depth, the chains that the kernel could have followed further.
	open map[int]uint64
}

// chainStats checks the chains that the workers have summed.
func (pl *pipeline) chainStats() ChainStats {
	if !pl.opts.Stacks || pl.opts.Branches != IgnoreBranches && pl.opts.Branches != CountBranches {
		return ChainStats{}
	}
	formats := stackFormatsOf(pl.scanner.reader.Header())
	c := chainChecker{functionKinds: newFunctionKinds(pl), open: map[int]uint64{}}
	chains := func(yield func(*stackCell) bool) { pl.eachChain(formats, yield) }
	limit := cmp.Or(max(pl.opts.MaxStack, 0), defaultMaxStack)
	for chain := range chains {
		if len(chain.stack) < limit || c.depth(chain.stack) < limit { // or else we have cut it ourselves
			c.check(chain.stack, chain.count)
		}
	}
	if len(c.open) == 0 {
		return c.stats
	}
	// No chain is longer than the limit, but for a caller that we took from the link register.
	var longest int
	for chain := range chains {
		if len(chain.stack) > longest {
			longest = max(longest, c.depth(c.userPart(chain.stack)))
		}
	}
	if slices.ContainsFunc(formats, func(f stackFormat) bool { return f.hasLinkRegister }) {
		longest--
	}
	for depth, count := range c.open {
		if depth >= longest {
			c.stats.Cut, c.stats.Limit = c.stats.Cut+count, min(cmp.Or(c.stats.Limit, depth), depth)
		}
	}
	return c.stats
}

// eachChain yields the stacks that were made by following frame pointers.
func (pl *pipeline) eachChain(formats []stackFormat, yield func(*stackCell) bool) {
	for _, w := range pl.workers {
		if w.aggregator == nil {
			continue
		}
		for _, block := range w.aggregator.stacks.cells {
			for i := range block {
				format := &formats[w.aggregator.contexts.Values[block[i].context].event]
				if !format.dumpsStack && !format.branchesAreCalls && !yield(&block[i]) {
					return
				}
			}
		}
	}
}

func (c *chainChecker) userPart(stack []FrameID) []FrameID {
	for len(stack) > 0 && c.frames.places[stack[0]].region.mode() != perfdata.ModeUser {
		stack = stack[1:]
	}
	return stack
}

// depth returns the number of addresses that a stack was made from.
func (c *chainChecker) depth(stack []FrameID) (depth int) {
	for _, frame := range stack {
		if !c.isInlined(frame) {
			depth++
		}
	}
	return depth
}

func (c *chainChecker) check(stack []FrameID, count uint64) {
	if len(stack) == 0 || c.frames.places[stack[len(stack)-1]].region.mode() != perfdata.ModeUser {
		return
	}
	c.stats.Count += count
	culprit, whole := c.findBreak(stack)
	if whole {
		return
	}
	if depth := c.openDepth(stack); depth > 1 && culprit == nil {
		c.open[depth] += count
		return
	}
	switch {
	case culprit == nil:
	case culprit.is(dso.JIT):
		c.stats.BrokenInJIT += count
	default:
		if c.stats.Broken == nil {
			c.stats.Broken = map[string]uint64{}
		}
		c.stats.Broken[culprit.file.Name] += count
	}
}

// findBreak returns the file whose want of frame pointers has cost a chain its callers, if there is one.
//
// A chain that ends in a library without them may well be whole, since threads
// start there. So it is broken only if it has no caller at all, or if the
// program's own functions in it do without frame pointers.
func (c *chainChecker) findBreak(stack []FrameID) (culprit *sampledFile, whole bool) {
	var innermost function
	var inCode int
	for _, frame := range slices.Backward(stack) {
		if c.frames.places[frame].region.mode() != perfdata.ModeUser {
			break
		}
		if c.isInlined(frame) {
			continue
		}
		f := c.function(frame)
		switch innermost = f; {
		case f.isMain:
			return nil, true
		case f.inProgram && f.kind == cfi.WithFramePointer:
			return nil, false
		case f.inProgram && f.kind == cfi.WithoutFramePointer:
			culprit = f.file
		}
		if f.isCode {
			inCode++
		}
	}
	if inCode == 1 && innermost.mayLackFramePointer() {
		culprit = innermost.file
	}
	return culprit, false
}

// openDepth returns the depth of a chain that seems to have more callers, or else 0.
func (c *chainChecker) openDepth(stack []FrameID) int {
	outermost := c.function(stack[len(stack)-1])
	if outermost.kind == cfi.WithFramePointer {
		return c.depth(stack)
	}
	if !outermost.isCode || outermost.kind == cfi.OutermostFrame || len(stack) < usualChainLimit {
		return 0
	}
	// No thread starts in JIT code. Elsewhere only the depth speaks for a cut.
	if depth := c.depth(stack); depth == usualChainLimit || depth > usualChainLimit && outermost.file.is(dso.JIT) {
		return depth
	}
	return 0
}
