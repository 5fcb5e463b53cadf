package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/number/capped"
)

// A graphBuilder works out the call graphs of a table, a row at a time and from the
// top down, so it never looks into a branch that is too light to be shown.
type graphBuilder struct {
	*tableGraphs
	Graph

	suffixes, spare []chainSuffix
	heads           []uint32 // by chainSuffix, during a fork: its next node
	forks           []fork   // by node; all zero between forks
	branches        []branch // a stack, with the branches of each fork that is open
}

// A chainSuffix is the rest of one sample's chain.
type chainSuffix struct {
	link
	period uint64
}

// A branch is the suffixes that go on through the same node.
type branch struct {
	node     uint32
	period   uint64
	suffixes []chainSuffix
}

// A fork counts the suffixes that go on through one node.
type fork struct {
	period uint64
	size   int32
	next   int32 // where the next of them goes, plus 1; 0 if they are left out
}

func newGraphBuilder(t *tableGraphs) *graphBuilder {
	return &graphBuilder{tableGraphs: t, Graph: t.options.Graph, forks: make([]fork, len(t.frameOf))}
}

// gather returns all the suffixes of a row.
func (g *graphBuilder) gather(row rowGraph) []chainSuffix {
	g.suffixes, g.branches = slices.Grow(g.suffixes[:0], g.size(row)), g.branches[:0]
	for _, e := range row.entries {
		if g.origins[g.entries[e].origin].event == g.event {
			for _, l := range g.linksOf(e) {
				g.suffixes = append(g.suffixes, chainSuffix{l, g.profile.Samples[l.sample].Period})
			}
		}
	}
	return g.suffixes
}

// size returns a bound on the number of a row's suffixes.
func (t *tableGraphs) size(row rowGraph) (n int) {
	for _, e := range row.entries {
		n += len(t.linksOf(e))
	}
	return n
}

// A split is what becomes of the suffixes at a fork.
type split struct {
	branches     []branch // those that are shown, heaviest first
	onward, ends Weight   // of the suffixes that go on, and of those that don't
}

// split divides suffixes by their next node, and overwrites them with those of the
// branches. The caller passes the result to release when it is done with it.
func (g *graphBuilder) split(suffixes []chainSuffix) split {
	base := len(g.branches)
	g.countForks(suffixes)
	var s split
	met := g.branches[base:]
	for i := range met {
		met[i].period = g.forks[met[i].node].period
		s.onward.Period += met[i].period
	}
	s.ends.Period = g.forks[endOfChain].period
	if g.Value == Samples {
		for i, st := range suffixes {
			if count := g.profile.Samples[st.sample].Count; g.heads[i] == endOfChain {
				s.ends.Samples += count
			} else {
				s.onward.Samples += count
			}
		}
	}
	least := g.threshold
	if g.Style == FractalGraph {
		least = capped.FromFloat(math.Ceil(float64(s.onward.Period) * (g.MinPercent / 100)))
	}
	s.branches = g.keep(met, suffixes, least)
	g.branches = g.branches[:base+len(s.branches)]
	slices.SortFunc(s.branches, func(a, b branch) int { return cmp.Or(cmp.Compare(b.period, a.period), cmp.Compare(a.node, b.node)) })
	return s
}

func (g *graphBuilder) release(s split) { g.branches = g.branches[:len(g.branches)-len(s.branches)] }

// countForks fills in heads and forks, and pushes a branch for each node that it meets.
func (g *graphBuilder) countForks(suffixes []chainSuffix) {
	g.heads = slices.Grow(g.heads[:0], len(suffixes))[:len(suffixes)]
	heads, nodes, forks := g.heads, g.nodes, g.forks
	for i := range suffixes { // a loop of its own, so that the cache misses overlap
		heads[i] = nodes[suffixes[i].at]
	}
	for i, node := range heads {
		f := &forks[node]
		if f.size == 0 && node != endOfChain {
			g.branches = append(g.branches, branch{node: node})
		}
		f.size++
		f.period += suffixes[i].period
	}
}

// keep drops the branches below a period, gives the others their suffixes, and clears forks.
func (g *graphBuilder) keep(met []branch, suffixes []chainSuffix, least uint64) []branch {
	kept, end := met[:0], int32(0)
	for _, b := range met {
		f := &g.forks[b.node]
		if b.period < least {
			*f = fork{}
			continue
		}
		b.suffixes, f.next = suffixes[end:end+f.size], end+1
		end += f.size
		kept = append(kept, b)
	}
	if end > 0 {
		g.spare = slices.Grow(g.spare[:0], int(end))[:end]
		spare, forks := g.spare, g.forks
		for i, node := range g.heads {
			if f := &forks[node]; f.next > 0 {
				spare[f.next-1] = suffixes[i]
				f.next++
			}
		}
		copy(suffixes, spare)
	}
	for _, b := range kept {
		g.forks[b.node] = fork{}
	}
	g.forks[endOfChain] = fork{}
	return kept
}

// advance returns the nodes that all of a branch's suffixes share, and moves them past these.
func (g *graphBuilder) advance(b branch) []uint32 {
	run := g.nodes[b.suffixes[0].at:]
	run = run[:slices.Index(run, endOfChain)]
	for _, s := range b.suffixes[1:] {
		if len(run) == 1 {
			break
		}
		n, other := 1, g.nodes[s.at:]
		for n < len(run) && run[n] == other[n] {
			n++
		}
		run = run[:n]
	}
	for i := range b.suffixes {
		b.suffixes[i].at += uint32(len(run))
	}
	return run
}

// weigh counts a branch's samples only where they are shown.
func (g *graphBuilder) weigh(b branch) Weight {
	w := Weight{Period: b.period}
	if g.Value == Samples {
		for _, s := range b.suffixes {
			w.Samples += g.profile.Samples[s.sample].Count
		}
	}
	return w
}

// An ending is a chain at whose last node some suffixes end.
type ending struct {
	nodes     []uint32
	ends, all Weight // of those suffixes, and with the ones that go on
}

// appendEndings appends the heavy enough chains of suffixes that have passed depth nodes.
func (g *graphBuilder) appendEndings(endings []ending, suffixes []chainSuffix, depth uint32) []ending {
	if len(suffixes) == 0 {
		return endings
	}
	at := suffixes[0].at
	s := g.split(suffixes)
	if depth > 0 && s.ends.Period > 0 && s.ends.Period >= g.threshold {
		all := s.ends
		all.add(s.onward)
		endings = append(endings, ending{g.nodes[at-depth : at], s.ends, all})
	}
	for _, b := range s.branches {
		run := g.advance(b)
		endings = g.appendEndings(endings, b.suffixes, depth+uint32(len(run)))
	}
	g.release(s)
	return endings
}
