package webpage

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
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

	StackCount int `json:"stackCount"`
	FrameCount int `json:"frameCount"` // the sum of the stacks' lengths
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
	text, err := json.Marshal(newCatalog(p))
	if err != nil {
		return nil, err
	}
	data := append(binary.AppendUvarint(nil, uint64(len(text))), text...)
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, err = w.Write(appendStacks(data, p.Stacks))
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func newCatalog(p *Page) *catalog {
	c := &catalog{StackCount: len(p.Stacks.Samples)}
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
	for _, s := range p.Stacks.Samples {
		c.FrameCount += len(s.Frames)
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

// appendStacks appends varints: for each stack its event, origin, samples and
// period, how many frames it shares with the stack before, how many follow, and those.
//
// A function calls few others, so a frame is given as its place among the
// callees that its caller has had so far. The place past the last adds a callee,
// whose number follows.
func appendStacks(b []byte, stacks *report.Stacks) []byte {
	put := func(numbers ...uint64) {
		for _, n := range numbers {
			b = binary.AppendUvarint(b, n)
		}
	}
	root := int32(len(stacks.Frames))
	places, callees := map[[2]int32]uint64{}, make([]uint64, root+1)
	var previous []int32
	for _, s := range stacks.Samples {
		shared, caller := 0, root
		for shared < min(len(previous), len(s.Frames)) && previous[shared] == s.Frames[shared] {
			shared, caller = shared+1, s.Frames[shared]
		}
		put(uint64(s.Event), uint64(s.Origin), s.Samples, s.Period, uint64(shared), uint64(len(s.Frames)-shared))
		for _, frame := range s.Frames[shared:] {
			call := [2]int32{caller, frame}
			if place, seen := places[call]; seen {
				put(place)
			} else {
				put(callees[caller], uint64(frame))
				places[call] = callees[caller]
				callees[caller]++
			}
			caller = frame
		}
		previous = s.Frames
	}
	return b
}
