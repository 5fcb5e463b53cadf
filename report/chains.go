package report

import (
	"slices"

	"github.com/perfrep/perfrep/internal/printable"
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
// row has only links into the chains, which a [grower] partitions as it writes.
type chains struct {
	*labels
	// nodes has each sample's chain, in the graph's order and ended by endOfChain.
	// A node stands for the frames that a graph shows alike, and their numbers
	// settle ties.
	nodes   []uint32
	nodeOf  []uint32          // by frame
	frameOf []profile.FrameID // by node: one of its frames
	details []string          // by frame: what follows its name; nil under GraphByFunction

	entries []entry
	links   [][]link // by entry
}

const endOfChain = 0

// A link is where a row's graph enters a sample's chain.
type link struct {
	at     uint32 // an index in nodes
	sample int32
}

func (m *rowMaker) newChains(room int) *chains {
	c := &chains{labels: m.labels, nodes: make([]uint32, room)}
	var ranks [][]uint32
	for _, key := range []Field{Symbol, DSO} {
		if m.ranks[key] == nil {
			m.ranks[key] = m.keyRanks(key, &m.sorter)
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
	c.nodeOf, count = m.classify(&m.sorter, indexes(len(frames)), ranks)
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
		return appendAddress(b, uint64(loc.Address), 1)
	}
	b = append(b, loc.printableName()...)
	if c.details != nil {
		b = append(b, c.details[frame]...)
	}
	return appendInlined(b, loc)
}

// reserveLinks makes room for the links of an entry, if it is one that has a graph.
func (f *folder) reserveLinks(g group, level int, count uint32) []link {
	if level < len(f.classes)-1 || !f.origins[g.origin].shown {
		return nil
	}
	return make([]link, 0, count)
}

// addChains stores the chains of a group, whose entries have just been taken.
// A sample's own row gets the whole chain, and a caller's row the rest from
// where it first appears.
func (f *folder) addChains(g group, entries []entry) {
	if !f.origins[g.origin].shown {
		return
	}
	classes, links := f.classes[len(f.classes)-1], f.links[len(f.links)-len(entries):]
	for _, sample := range g.samples {
		own, stack := f.stackOf(&f.profile.Samples[sample])
		chain := f.chains.nodes[f.next:][:len(stack)]
		for i, frame := range stack {
			chain[i] = uint32(frame)
		}
		if !f.options.Graph.CalleeFirst {
			slices.Reverse(chain)
		}
		f.stamp++
		enter := func(class uint32, skip int) {
			if t := &f.tallies[class]; class != 0 && t.stamp != f.stamp {
				t.stamp = f.stamp
				links[t.count] = append(links[t.count], link{f.next + uint32(skip), sample})
				entries[t.count].longestChain = max(entries[t.count].longestChain, uint32(len(chain)-skip))
			}
		}
		enter(classes[own], 0)
		for i, frame := range chain {
			if f.children {
				enter(classes[frame], i)
			}
			chain[i] = f.chains.nodeOf[frame]
		}
		f.next += uint32(len(chain)) + 1
	}
}

// tableGraphs is the call graphs of a table, which show its first event.
type tableGraphs struct {
	*chains
	event int
	total uint64 // the event's period, even where shares are relative
	rows  []rowGraph
}

// A rowGraph is what one row's graph is grown from.
type rowGraph struct {
	row     int // an index in the table's Rows
	period  uint64
	entries []int32
}

// add notes a row's graph, unless nothing of it could pass the threshold.
func (t *tableGraphs) add(row int, period uint64, entries []int32) {
	if period > 0 && (t.options.Graph.Style == FractalGraph || period >= t.threshold()) {
		t.rows = append(t.rows, rowGraph{row, period, entries})
	}
}

// threshold returns the least period that is shown, in all styles but the fractal.
func (t *tableGraphs) threshold() uint64 {
	return uint64(float64(t.total) * (t.options.Graph.MinPercent / 100))
}
