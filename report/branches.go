package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfrep/perfrep/internal/number/capped"
)

// A grower works out the call graphs of a table, a row at a time and from the
// top down, so it never looks into a branch that is too light to be shown.
type grower struct {
	*tableGraphs
	Graph

	strands, spare []strand
	heads          []uint32 // by strand, during a fork: its next node
	forks          []fork   // by node; all zero between forks
	branches       []branch // a stack, with the branches of each fork that is open
}

// A strand is the rest of one sample's chain.
type strand struct {
	link
	period uint64
}

// A branch is the strands that go on through the same node.
type branch struct {
	node    uint32
	period  uint64
	strands []strand
}

// A fork counts the strands that go on through one node.
type fork struct {
	period uint64
	size   int32
	next   int32 // where the next of them goes, plus 1; 0 if they are left out
}

func newGrower(t *tableGraphs) *grower {
	return &grower{tableGraphs: t, Graph: t.options.Graph, forks: make([]fork, len(t.frameOf))}
}

// gather returns all the strands of a row.
func (g *grower) gather(row rowGraph) []strand {
	g.strands, g.branches = slices.Grow(g.strands[:0], g.size(row)), g.branches[:0]
	for _, e := range row.entries {
		if g.origins[g.entries[e].origin].event == g.event {
			for _, l := range g.links[e] {
				g.strands = append(g.strands, strand{l, g.profile.Samples[l.sample].Period})
			}
		}
	}
	return g.strands
}

// size returns a bound on the number of a row's strands.
func (t *tableGraphs) size(row rowGraph) (n int) {
	for _, e := range row.entries {
		n += len(t.links[e])
	}
	return n
}

// A split is what becomes of the strands at a fork.
type split struct {
	branches     []branch // those that are shown, heaviest first
	onward, ends Weight   // of the strands that go on, and of those that don't
}

// split divides strands by their next node, and overwrites them with those of the
// branches. The caller passes the result to release when it is done with it.
func (g *grower) split(strands []strand) split {
	base := len(g.branches)
	g.countForks(strands)
	var s split
	met := g.branches[base:]
	for i := range met {
		met[i].period = g.forks[met[i].node].period
		s.onward.Period += met[i].period
	}
	s.ends.Period = g.forks[endOfChain].period
	if g.Value == Samples {
		for i, st := range strands {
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
	s.branches = g.keep(met, strands, least)
	g.branches = g.branches[:base+len(s.branches)]
	slices.SortFunc(s.branches, func(a, b branch) int { return cmp.Or(cmp.Compare(b.period, a.period), cmp.Compare(a.node, b.node)) })
	return s
}

func (g *grower) release(s split) { g.branches = g.branches[:len(g.branches)-len(s.branches)] }

// countForks fills in heads and forks, and pushes a branch for each node that it meets.
func (g *grower) countForks(strands []strand) {
	g.heads = slices.Grow(g.heads[:0], len(strands))[:len(strands)]
	heads, nodes, forks := g.heads, g.nodes, g.forks
	for i := range strands { // a loop of its own, so that the cache misses overlap
		heads[i] = nodes[strands[i].at]
	}
	for i, node := range heads {
		f := &forks[node]
		if f.size == 0 && node != endOfChain {
			g.branches = append(g.branches, branch{node: node})
		}
		f.size++
		f.period += strands[i].period
	}
}

// keep drops the branches below a period, gives the others their strands, and clears forks.
func (g *grower) keep(met []branch, strands []strand, least uint64) []branch {
	kept, end := met[:0], int32(0)
	for _, b := range met {
		f := &g.forks[b.node]
		if b.period < least {
			*f = fork{}
			continue
		}
		b.strands, f.next = strands[end:end+f.size], end+1
		end += f.size
		kept = append(kept, b)
	}
	if end > 0 {
		g.spare = slices.Grow(g.spare[:0], int(end))[:end]
		spare, forks := g.spare, g.forks
		for i, node := range g.heads {
			if f := &forks[node]; f.next > 0 {
				spare[f.next-1] = strands[i]
				f.next++
			}
		}
		copy(strands, spare)
	}
	for _, b := range kept {
		g.forks[b.node] = fork{}
	}
	g.forks[endOfChain] = fork{}
	return kept
}

// advance returns the nodes that all of a branch's strands share, and moves them past these.
func (g *grower) advance(b branch) []uint32 {
	run := g.nodes[b.strands[0].at:]
	run = run[:slices.Index(run, endOfChain)]
	for _, s := range b.strands[1:] {
		if len(run) == 1 {
			break
		}
		n, other := 1, g.nodes[s.at:]
		for n < len(run) && run[n] == other[n] {
			n++
		}
		run = run[:n]
	}
	for i := range b.strands {
		b.strands[i].at += uint32(len(run))
	}
	return run
}

// weigh counts a branch's samples only where they are shown.
func (g *grower) weigh(b branch) Weight {
	w := Weight{Period: b.period}
	if g.Value == Samples {
		for _, s := range b.strands {
			w.Samples += g.profile.Samples[s.sample].Count
		}
	}
	return w
}

// An ending is a chain at whose last node some strands end.
type ending struct {
	nodes     []uint32
	ends, all Weight // of those strands, and with the ones that go on
}

// appendEndings appends the heavy enough chains of strands that have passed depth nodes.
func (g *grower) appendEndings(endings []ending, strands []strand, depth uint32) []ending {
	if len(strands) == 0 {
		return endings
	}
	at := strands[0].at
	s := g.split(strands)
	if depth > 0 && s.ends.Period > 0 && s.ends.Period >= g.threshold {
		all := s.ends
		all.add(s.onward)
		endings = append(endings, ending{g.nodes[at-depth : at], s.ends, all})
	}
	for _, b := range s.branches {
		run := g.advance(b)
		endings = g.appendEndings(endings, b.strands, depth+uint32(len(run)))
	}
	g.release(s)
	return endings
}
