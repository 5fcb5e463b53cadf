package sums

import (
	"slices"

	"github.com/perfrep/perfrep/profile"
)

// A tree is all stacks, merged from the outermost caller on. It has no weights,
// so it serves every selection. Node 0 is the root, and a node comes after its parent.
type tree struct {
	parent, place           []int32 // by node
	firstChild, nextSibling []int32 // by node; 0 for none
	byClass                 [][]int32
	leaves                  []leaf // by sample
}

// A leaf is what a graph needs of a sample, in a fraction of its memory.
type leaf struct {
	node, own int32 // own is the place where it fell
	period    uint64
}

// PrepareGraphs does the work that the first call graph would otherwise wait for. Any goroutine may call it.
func (p *Profile) PrepareGraphs() { p.tree() }

func (p *Profile) buildTree() *tree {
	t := &tree{parent: []int32{0}, place: []int32{0}, leaves: make([]leaf, len(p.index.Samples))}
	nodes := make(map[uint64]int32) // by parent and place
	lastChild := []int32{0}         // spares most look-ups, since most functions have one hot callee
	descend := func(parent int32, frame profile.FrameID) int32 {
		place := p.placeOf[frame]
		if last := lastChild[parent]; last != 0 && t.place[last] == place {
			return last
		}
		key := uint64(parent)<<32 | uint64(place)
		node, ok := nodes[key]
		if !ok {
			node = int32(len(t.parent))
			nodes[key], t.parent, t.place, lastChild = node, append(t.parent, parent), append(t.place, place), append(lastChild, 0)
		}
		lastChild[parent] = node
		return node
	}
	for i := range p.index.Samples {
		s, node := &p.index.Samples[i], int32(0)
		for _, frame := range slices.Backward(s.Stack) {
			node = descend(node, frame)
		}
		if !p.startsAtOwnFrame(s) {
			node = descend(node, s.Frame)
		}
		t.leaves[i] = leaf{node, p.placeOf[s.Frame], s.Period}
	}
	t.firstChild, t.nextSibling, t.byClass = make([]int32, len(t.parent)), make([]int32, len(t.parent)), make([][]int32, p.frameClasses)
	for node := int32(1); int(node) < len(t.parent); node++ {
		parent, class := t.parent[node], p.places[t.place[node]].class
		t.nextSibling[node], t.firstChild[parent] = t.firstChild[parent], node
		t.byClass[class] = append(t.byClass[class], node)
	}
	return t
}

// startsAtOwnFrame is false for a chain that is empty, or starts where the CPU had got to after the sampled instruction.
func (p *Profile) startsAtOwnFrame(s *profile.Sample) bool {
	for _, frame := range s.Stack {
		if p.placeOf[frame] == p.placeOf[s.Frame] {
			return true
		}
		if !p.Frames[frame].Inlined {
			break
		}
	}
	return false
}

// accumulate turns each node's own period into that of all below it.
func (t *tree) accumulate(periods []uint64) {
	for node := len(periods) - 1; node > 0; node-- {
		periods[t.parent[node]] += periods[node]
	}
}
