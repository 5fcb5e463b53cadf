package report

import (
	"github.com/perfrep/perfrep/internal/number/radix"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
)

// A Graph describes the call graph under each row. The zero value is none.
type Graph struct {
	Style GraphStyle
	// CalleeFirst leads from a function to its callers, rather than to its callees.
	CalleeFirst bool
	// MinPercent leaves out the branches that weigh less.
	MinPercent float64
	// MaxBranches, unless 0, limits the branches of each fork, or a row's chains.
	MaxBranches int
	Key         GraphKey
	// Value is the figure that a branch shows: Overhead, Period or Samples.
	Value Field
	// OmitTop leaves out a tree's first frame if all the row's chains share it,
	// as perf does when the rows are sorted by symbol.
	OmitTop bool
}

// GraphStyle is a call graph's layout.
type GraphStyle uint8

// The values of GraphStyle.
const (
	NoGraph      GraphStyle = iota
	TreeGraph               // a tree, with shares of the event's total
	FractalGraph            // a tree, with shares of each branch's parent
	FlatGraph               // each chain by itself, a frame to a line
	FoldedGraph             // each chain on one line
)

// GraphKey is what tells a call graph's frames apart.
type GraphKey uint8

// The values of GraphKey.
const (
	GraphByFunction GraphKey = iota
	GraphByLine
	GraphByAddress
)

func (g Graph) key() GraphKey {
	if g.Style == NoGraph {
		return GraphByFunction
	}
	return g.Key
}

// chains holds the stacks as call graphs need them. No tree is ever stored: a
// row has only links into the chains, which a [graphBuilder] partitions as it writes.
type chains struct {
	*nameTable
	// nodes has each sample's chain, in the graph's order and ended by endOfChain.
	// A node stands for the frames that a graph shows alike, and their numbers
	// settle ties.
	nodes   []uint32
	nodeOf  []uint32          // by frame
	frameOf []profile.FrameID // by node: one of its frames
	details []string          // by frame: what follows its name; nil under GraphByFunction

	history []profile.FrameID // like nodes, but with the frames that tell of each branch; nil without those
	entries []entry
	links   [][]link // by origin, of which each group has its own
}

const endOfChain = 0

// A link is where a row's graph enters a sample's chain.
type link struct {
	at     uint32 // an index in nodes
	sample int32
}

// A linkRange is where an entry's links are among those of its origin.
type linkRange struct{ from, to uint32 }

func (c *chains) linksOf(e int32) []link {
	entry := &c.entries[e]
	return c.links[entry.origin][entry.links.from:entry.links.to]
}

func (m *rowMaker) newChains(room int) *chains {
	c := &chains{nameTable: m.nameTable, nodes: make([]uint32, room), links: make([][]link, len(m.origins))}
	if m.options.Branches == profile.BranchHistory {
		c.history = make([]profile.FrameID, room)
	}
	var ranks [][]uint32
	for _, key := range []Field{Symbol, DSO} {
		if m.ranks[key] == nil {
			m.ranks[key] = fieldInfos[key].rank(m.nameTable, &m.sorter)
		}
		ranks = append(ranks, m.ranks[key])
	}
	frames := m.profile.Frames
	if m.options.Graph.Key != GraphByFunction {
		c.details = make([]string, len(frames))
		for i := range frames {
			c.details[i] = m.options.graphDetail(&frames[i])
		}
		ranks = append(ranks, rankTexts(&m.sorter, c.details, func(s *string) string { return *s }))
	}
	if m.options.Graph.Key == GraphByAddress {
		ranks = append(ranks, rank(frames, compareAddresses))
	}
	var count int
	c.nodeOf, count = m.classify(&m.sorter, radix.Indexes(len(frames)), ranks)
	c.frameOf = make([]profile.FrameID, count)
	for frame, node := range c.nodeOf {
		c.frameOf[node] = profile.FrameID(frame)
	}
	return c
}

// graphDetail returns a frame's line or, in perf's words, what stands in for it.
func (o *Options) graphDetail(f *profile.Frame) string {
	switch {
	case f.Symbol == "":
		return ""
	case f.Source != "":
		return " " + printable.String(o.sourceLine(f))
	case o.Graph.Key == GraphByAddress && !f.Inlined:
		return " " + offsetInFunction(f)
	}
	return " ??:0"
}

func (c *chains) appendNode(b []byte, node uint32) []byte {
	frame := c.frameOf[node]
	loc := &c.frames[frame].location
	if loc.Name == "" {
		return appendAddress(b, uint64(loc.Offset), 1)
	}
	b = append(b, loc.printableName()...)
	if c.details != nil {
		b = append(b, c.details[frame]...)
	}
	return appendInlined(b, loc)
}

// A cursor is where the links of one class go.
type cursor struct {
	stamp   uint32 // of the last sample to be linked
	next    uint32
	longest uint32
}

// addChains stores a group's chains, and their links for entries, which has one for
// each class. A sample's own row gets the whole chain,
// and a caller's row the rest from where it first appears.
func (f *folder) addChains(g group, entries []entry) {
	classes, count := f.classes[len(f.classes)-1], uint32(0)
	for _, e := range entries {
		f.cursors[classes[e.frame]] = cursor{next: count}
		count += f.tallies[classes[e.frame]].count
	}
	links := make([]link, count)
	for _, sample := range g.samples {
		f.addChain(sample, classes, links)
	}
	f.chains.links[g.origin] = links
	start := uint32(0)
	for i, e := range entries {
		c := f.cursors[classes[e.frame]]
		entries[i].links, entries[i].longestChain, start = linkRange{start, c.next}, c.longest, c.next
	}
}

func (f *folder) addChain(sample int32, classes []uint32, links []link) {
	own, stack := f.trimmer.stackOf(&f.profile.Samples[sample])
	f.stamp++
	cursors, nodeOf, stamp := f.cursors, f.chains.nodeOf, f.stamp
	start, length := f.next, uint32(len(stack))
	f.next += length + 1
	enter := func(class, skip uint32) {
		if c := &cursors[class]; class != 0 && c.stamp != stamp {
			links[c.next] = link{start + skip, sample}
			*c = cursor{stamp, c.next + 1, max(c.longest, length-skip)}
		}
	}
	enter(classes[own], 0)
	at, step := len(stack)-1, -1
	if f.options.Graph.CalleeFirst {
		at, step = 0, 1
	}
	chain := f.chains.nodes[start:][:length]
	for i := range chain {
		frame := stack[at+i*step]
		chain[i] = nodeOf[frame]
		if f.children {
			enter(classes[frame], uint32(i))
		}
	}
	if history := f.chains.history; history != nil {
		for i := range chain {
			history[int(start)+i] = stack[at+i*step]
		}
	}
}

// tableGraphs is the call graphs of a table, which show its first event.
type tableGraphs struct {
	*chains
	event int
	total uint64 // the event's period, even where shares are relative
	// threshold is the least period that is shown, in all styles but the fractal.
	threshold uint64
	rows      []rowGraph
}

// A rowGraph is what one row's graph is built from.
type rowGraph struct {
	row     int // an index in the table's Rows
	period  uint64
	entries []int32
}

// add notes a row's graph, unless nothing of it could pass the threshold.
func (t *tableGraphs) add(row int, period uint64, entries []int32) {
	if period > 0 && (t.options.Graph.Style == FractalGraph || period >= t.threshold) {
		t.rows = append(t.rows, rowGraph{row, period, entries})
	}
}
