package profile

import (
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

// A chainChecker looks at a worker's chains. It begins at the outer end,
// where there are few different functions, and where a whole chain soon shows itself.
type chainChecker struct {
	frameClassifier
	limit int // the depth at which we cut a chain ourselves

	stats   ChainStats
	broken  map[*sampledFile]uint64 // becomes stats.Broken
	open    map[int]uint64          // by depth: the chains that the kernel could have followed further
	longest int                     // of the chains' user parts
}

func newChainChecker(frames *frameSet, files *fileSet) *chainChecker {
	return &chainChecker{
		frameClassifier: frameClassifier{files: files, frames: frames}, limit: files.opts.maxStack(),
		broken: map[*sampledFile]uint64{}, open: map[int]uint64{},
	}
}

// checkChains checks each distinct stack that was made by following frame pointers.
func (agg *aggregator) checkChains(formats []stackFormat) {
	for _, block := range agg.stacks.cells {
		for i := range block {
			if c := &block[i]; formats[agg.contexts.Values[c.context].event].followsFramePointers() {
				agg.chains.add(c.stack, c.count)
			}
		}
	}
}

func (c *chainChecker) add(stack []FrameID, count uint64) {
	if len(stack) < c.limit || c.depth(stack) < c.limit { // or else its end says nothing
		c.check(stack, count)
	}
	if len(stack) > c.longest {
		c.longest = max(c.longest, c.depth(c.userPart(stack)))
	}
}

// chainStats adds up what the workers have found.
func chainStats(aggregators []*aggregator, h *perfdata.Header) (stats ChainStats) {
	longest := 0
	for _, agg := range aggregators {
		if agg.chains == nil {
			return stats
		}
		longest = max(longest, agg.chains.longest)
	}
	// No chain is longer than the kernel's limit, but for a caller that we took from the link register.
	if slices.ContainsFunc(stackFormatsOf(h), func(f stackFormat) bool { return f.hasLinkRegister }) {
		longest--
	}
	for _, agg := range aggregators {
		stats.add(&agg.chains.stats)
		for depth, count := range agg.chains.open {
			if depth >= longest {
				stats.add(&ChainStats{Cut: count, Limit: depth})
			}
		}
		for file, count := range agg.chains.broken {
			stats.add(&ChainStats{Broken: map[string]uint64{file.file.Name: count}})
		}
	}
	return stats
}

func (c *chainChecker) userPart(stack []FrameID) []FrameID {
	start := len(stack)
	for start > 0 && c.isInUser(stack[start-1]) {
		start--
	}
	return stack[start:]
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
	if len(stack) == 0 || !c.isInUser(stack[len(stack)-1]) {
		return
	}
	c.stats.Count += count
	switch culprit, whole := c.findBreak(stack); {
	case whole:
	case culprit == nil:
		if depth := c.openDepth(stack); depth > 1 {
			c.open[depth] += count
		}
	case culprit.is(dso.JIT):
		c.stats.BrokenInJIT += count
	default:
		c.broken[culprit] += count
	}
}

// findBreak returns the file whose lack of frame pointers has cost a chain its callers, if there is one.
//
// A chain that ends in a library without them may well be whole, since threads
// start there. So it is broken only if it has no caller at all, or if the
// program's own functions in it do without frame pointers.
func (c *chainChecker) findBreak(stack []FrameID) (culprit *sampledFile, whole bool) {
	var innermost function
	var inCode int
	for _, frame := range slices.Backward(stack) {
		if !c.isInUser(frame) {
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
