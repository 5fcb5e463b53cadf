package webpage

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"

	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/text/printable"
)

// A catalog is all of a page's data but the stacks and their sums. assets/decode.js reads both.
type catalog struct {
	Facts    []Fact    `json:"facts,omitempty"`
	Filters  []string  `json:"filters,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
	Events   []event   `json:"events"`
	Threads  []thread  `json:"threads,omitempty"`
	Slices   Slices    `json:"slices"`
	Listings []listing `json:"listings,omitempty"`
	Files    []string  `json:"files,omitempty"`

	// These four have an item for each frame.
	Names   []string `json:"names,omitempty"`
	Details []string `json:"details,omitempty"`
	FileOf  []int32  `json:"fileOf,omitempty"`
	Marks   []int    `json:"marks,omitempty"`

	StackCount int `json:"stackCount"`
	NodeCount  int `json:"nodeCount"` // in the tree of the stacks, with its root
	GroupCount int `json:"groupCount"`
	SumCount   int `json:"sumCount"`
}

// encode returns, compressed, the catalog's size as a varint, the catalog as JSON, the stacks, the groups and the sums.
func (all *Summary) encode() ([]byte, error) {
	c := newCatalog(all.page, all)
	var stacks []byte
	stacks, c.NodeCount = encodeStacks(all.stacks.Values, len(all.frames.Values))
	text, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	for _, part := range [][]byte{appendVarints(nil, uint64(len(text))), text, stacks, encodeGroups(all), encodeSums(all.sums)} {
		_, failure := w.Write(part)
		err = errors.Join(err, failure)
	}
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func newCatalog(p *Page, all *Summary) *catalog {
	c := &catalog{
		Events: all.events, Threads: all.threads.Values, Slices: p.Slices, Listings: all.listings,
		StackCount: len(all.stacks.Values), GroupCount: len(all.groups.Values), SumCount: len(all.sums),
	}
	for _, f := range p.Facts {
		c.Facts = append(c.Facts, Fact{printable.String(f.Name), printable.String(f.Value)})
	}
	for _, filter := range p.Filters {
		c.Filters = append(c.Filters, printable.String(filter))
	}
	for _, warning := range p.Warnings {
		lines := strings.Split(warning, "\n")
		for i, line := range lines {
			lines[i] = printable.String(line)
		}
		c.Warnings = append(c.Warnings, strings.Join(lines, "\n"))
	}
	var files intern.Table[string]
	for _, f := range all.frames.Values {
		c.Names, c.Details = append(c.Names, f.name+f.offset), append(c.Details, f.line)
		c.FileOf, c.Marks = append(c.FileOf, files.Number(f.file)), append(c.Marks, f.marks)
	}
	c.Files = files.Values
	return c
}

func appendVarints(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// encodeStacks takes sorted stacks. It returns varints: for each stack, how many frames
// it shares with the one before, how many follow, and those.
//
// A function calls few others, so a frame is given as its place among the
// callees that its caller has had so far. The place past the last adds a callee,
// whose number follows.
func encodeStacks(stacks [][]int32, frameCount int) (b []byte, nodes int) {
	root := int32(frameCount)
	places, callees := map[[2]int32]uint64{}, make([]uint64, root+1)
	var previous []int32
	for _, frames := range stacks {
		shared, caller := 0, root
		for shared < min(len(previous), len(frames)) && previous[shared] == frames[shared] {
			shared, caller = shared+1, frames[shared]
		}
		b, nodes = appendVarints(b, uint64(shared), uint64(len(frames)-shared)), nodes+len(frames)-shared
		for _, frame := range frames[shared:] {
			call := [2]int32{caller, frame}
			if place, seen := places[call]; seen {
				b = appendVarints(b, place)
			} else {
				b = appendVarints(b, callees[caller], uint64(frame))
				places[call] = callees[caller]
				callees[caller]++
			}
			caller = frame
		}
		previous = frames
	}
	return b, 1 + nodes
}

// The bytes that a group and a sum seldom exceed, once they are encoded.
const usualGroupSize, usualSumSize = 14, 8

// encodeGroups returns varints: each group's fields, its total, and how many sums it has.
func encodeGroups(all *Summary) (b []byte) {
	b = make([]byte, 0, usualGroupSize*len(all.groups.Values))
	sizes := make([]uint64, len(all.groups.Values))
	for _, s := range all.sums {
		sizes[s.group]++
	}
	for i, g := range all.groups.Values {
		b = appendVarints(b, uint64(g.event), uint64(g.slice), uint64(g.thread-noThread), uint64(g.waiting), uint64(g.divisor), all.totals[i], sizes[i])
	}
	return b
}

// encodeSums returns varints, a field at a time, since that compresses better: all the stacks, the
// instructions, the samples and the periods. Within a group the stacks ascend, so each is a step from the last.
func encodeSums(sums []sum) (b []byte) {
	b = make([]byte, 0, usualSumSize*len(sums))
	for i, s := range sums {
		if i > 0 && s.group == sums[i-1].group {
			s.stack -= sums[i-1].stack
		}
		b = appendVarints(b, uint64(s.stack))
	}
	for _, s := range sums {
		b = appendVarints(b, uint64(s.instruction))
	}
	for _, s := range sums {
		b = appendVarints(b, s.samples)
	}
	for _, s := range sums {
		b = appendVarints(b, s.period)
	}
	return b
}
