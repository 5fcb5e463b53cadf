package webpage

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/report"
)

// A catalog is all of a page's data but the stacks. assets/decode.js reads both.
type catalog struct {
	Facts    []Fact   `json:"facts,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Events   []event  `json:"events"`
	Origins  []origin `json:"origins"`
	Files    []string `json:"files,omitempty"`
	// These three have an item for each frame.
	Names  []string `json:"names,omitempty"`
	FileOf []int    `json:"fileOf,omitempty"`
	Marks  []int    `json:"marks,omitempty"`

	SumCount   int `json:"sumCount"`
	StackCount int `json:"stackCount"` // of distinct stacks
	FrameCount int `json:"frameCount"` // the sum of their lengths
}

type event struct {
	Name   string `json:"name"`
	Period uint64 `json:"period"`
}

type origin struct {
	Comm string `json:"comm"`
	TID  int32  `json:"tid"`
}

const (
	markKernel = 1 << iota
	markInlined
	markUnnamed
)

// encode returns, compressed, the catalog's size as a varint, the catalog as JSON, and the stacks.
func encode(p *Page) ([]byte, error) {
	stacks, stackOf := distinctStacks(p.Stacks.Samples)
	text, err := json.Marshal(newCatalog(p, stacks))
	if err != nil {
		return nil, err
	}
	data := append(binary.AppendUvarint(nil, uint64(len(text))), text...)
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, err = w.Write(appendSums(appendStacks(data, stacks, len(p.Stacks.Frames)), p.Stacks.Samples, stackOf))
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func newCatalog(p *Page, stacks [][]int32) *catalog {
	c := &catalog{SumCount: len(p.Stacks.Samples), StackCount: len(stacks)}
	for _, f := range p.Facts {
		c.Facts = append(c.Facts, Fact{printable.String(f.Name), printable.String(f.Value)})
	}
	for _, warning := range p.Warnings {
		lines := strings.Split(warning, "\n")
		for i, line := range lines {
			lines[i] = printable.String(line)
		}
		c.Warnings = append(c.Warnings, strings.Join(lines, "\n"))
	}
	for _, e := range p.Stacks.Events {
		c.Events = append(c.Events, event{printable.String(e.Name), e.Total.Period})
	}
	for i, o := range p.Stacks.Origins {
		for _, label := range p.Stacks.Labels[i] { // so the page's choice of command tells them apart
			o.Comm += " (" + label.Value + ")"
		}
		c.Origins = append(c.Origins, origin{printable.String(o.Comm), o.TID})
	}
	for _, frames := range stacks {
		c.FrameCount += len(frames)
	}
	c.addFrames(p.Stacks.Frames)
	return c
}

func (c *catalog) addFrames(frames []report.Frame) {
	files := map[string]int{}
	for i := range frames {
		f := &frames[i]
		if _, seen := files[f.DSO]; !seen {
			files[f.DSO], c.Files = len(c.Files), append(c.Files, printable.String(f.DSO))
		}
		name, marks := printable.String(f.Name), 0
		if name == "" {
			name, marks = fmt.Sprintf("%#x", uint64(f.Offset)), markUnnamed
		}
		if f.Level == 'k' || f.Level == 'g' {
			marks |= markKernel
		}
		if f.Inlined {
			marks |= markInlined
		}
		c.Names, c.FileOf, c.Marks = append(c.Names, name), append(c.FileOf, files[f.DSO]), append(c.Marks, marks)
	}
}

// distinctStacks returns the stacks in order, and the index of each sample's.
func distinctStacks(samples []report.Stack) (stacks [][]int32, stackOf []int32) {
	numbers := map[*int32]int32{} // equal stacks share their memory, and none is empty
	for _, s := range samples {
		if _, known := numbers[&s.Frames[0]]; !known {
			numbers[&s.Frames[0]], stacks = 0, append(stacks, s.Frames)
		}
	}
	slices.SortFunc(stacks, slices.Compare)
	for i, frames := range stacks {
		numbers[&frames[0]] = int32(i)
	}
	stackOf = make([]int32, len(samples))
	for i, s := range samples {
		stackOf[i] = numbers[&s.Frames[0]]
	}
	return stacks, stackOf
}

func appendVarints(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// appendStacks appends varints: for each stack, how many frames it shares with
// the one before, how many follow, and those.
//
// A function calls few others, so a frame is given as its place among the
// callees that its caller has had so far. The place past the last adds a callee,
// whose number follows.
func appendStacks(b []byte, stacks [][]int32, frameCount int) []byte {
	root := int32(frameCount)
	places, callees := map[[2]int32]uint64{}, make([]uint64, root+1)
	var previous []int32
	for _, frames := range stacks {
		shared, caller := 0, root
		for shared < min(len(previous), len(frames)) && previous[shared] == frames[shared] {
			shared, caller = shared+1, frames[shared]
		}
		b = appendVarints(b, uint64(shared), uint64(len(frames)-shared))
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
	return b
}

// appendSums appends each sum's event, origin, stack, samples and period. Within
// one event and origin the stacks ascend, so each is given as a step from the last.
func appendSums(b []byte, sums []report.Stack, stackOf []int32) []byte {
	for i, s := range sums {
		step := stackOf[i]
		if i > 0 && s.Event == sums[i-1].Event && s.Origin == sums[i-1].Origin {
			step -= stackOf[i-1]
		}
		b = binary.AppendVarint(appendVarints(b, uint64(s.Event), uint64(s.Origin)), int64(step))
		b = appendVarints(b, s.Samples, s.Period)
	}
	return b
}
