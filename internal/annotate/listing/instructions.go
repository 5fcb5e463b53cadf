package listing

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
)

// An interleaver writes instructions, and between them whatever changes from one to the next.
type interleaver struct {
	*writer
	previous []annotate.Frame
	shown    map[sourceLine]bool
}

type sourceLine struct {
	source *annotate.Source
	number int
}

// leadingLines is how many lines may precede one that has code, to complete its statement.
const leadingLines = 5

func (w *writer) instructions() {
	v := interleaver{writer: w, shown: map[sourceLine]bool{}}
	loops := w.an.Loops
	for i := range w.an.Instructions {
		in := &w.an.Instructions[i]
		for ; len(loops) > 0 && loops[0].First == i; loops = loops[1:] {
			w.remark("loop %s, depth %d: %s", w.extent(loops[0]), loops[0].Depth, w.shares(loops[0].Costs))
		}
		if w.Source {
			v.moveTo(in.Frames)
		}
		w.code(w.instructionText(in), in.Costs, i)
		for loop := in.Loop; loop != nil && loop.Last == i; loop = loop.Outer {
			w.remark("end of loop %s", w.extent(loop))
		}
	}
}

func (w *writer) extent(loop *annotate.Loop) string {
	return fmt.Sprintf("%x-%x", w.an.Instructions[loop.First].Address, w.an.Instructions[loop.Last].Address)
}

func (w *writer) instructionText(in *annotate.Instruction) string {
	text := in.Text
	if w.Encoding {
		text = fmt.Sprintf("%-23s %s", fmt.Sprintf("% x", in.Bytes), text)
	}
	return fmt.Sprintf("  %-7s %s", strconv.FormatUint(in.Address, 16)+":", text) + jumpText(in.Jumps)
}

func jumpText(j annotate.Jumps) string {
	if j.Taken == 0 {
		return ""
	}
	text := fmt.Sprintf("  # taken %d", j.Taken)
	if 0 < j.EndedRuns && j.EndedRuns < j.Runs {
		text += fmt.Sprintf(" (%.1f%%)", 100*float64(j.EndedRuns)/float64(j.Runs))
	}
	if j.Mispredicted > 0 {
		text += fmt.Sprintf(", mispredicted %d", j.Mispredicted)
	}
	return text
}

// moveTo writes the inlined calls that begin or end, and the source line if it is another.
func (v *interleaver) moveTo(frames []annotate.Frame) {
	previous := v.previous
	if v.previous = frames; len(frames) == 0 {
		if len(previous) > 0 {
			v.remark("no line")
		}
		return
	}
	kept := commonCalls(previous, frames)
	if kept == len(frames)-1 && kept < len(previous)-1 {
		v.remark("%sback in %s", indent(kept), frames[0].Name)
	}
	for depth := kept; depth < len(frames)-1; depth++ {
		caller, callee := frames[len(frames)-1-depth], frames[len(frames)-2-depth]
		v.remark("%sinlined at %s: %s", indent(depth), v.place(caller.Source, caller.Line), cmp.Or(callee.Name, "?"))
	}
	if len(previous) != len(frames) || kept < len(frames)-1 || previous[0] != frames[0] {
		v.line(frames[0])
	}
}

func indent(depth int) string { return strings.Repeat("  ", depth) }

// commonCalls counts the outer inlined calls that two instructions are both in.
func commonCalls(a, b []annotate.Frame) (n int) {
	for i, j := len(a)-1, len(b)-1; i > 0 && j > 0 && a[i] == b[j] && a[i-1].Name == b[j-1].Name; i, j = i-1, j-1 {
		n++
	}
	return n
}

func (v *interleaver) line(frame annotate.Frame) {
	if frame.Source == nil || frame.Line == 0 {
		v.remark("no line")
		return
	}
	v.noteProblem(frame.Source)
	text, place := frame.Source.Text(), v.place(frame.Source, frame.Line)
	if frame.Line > len(text.Lines) {
		v.remark("%s", place)
		return
	}
	first := frame.Line
	for !v.shown[sourceLine{frame.Source, frame.Line}] && first > max(frame.Line-leadingLines, 1) && !v.shown[sourceLine{frame.Source, first - 1}] {
		first--
	}
	for number := first; number < frame.Line; number++ {
		v.shown[sourceLine{frame.Source, number}] = true
		v.remark("%-5d %s", number, text.Line(number))
	}
	v.shown[sourceLine{frame.Source, frame.Line}] = true
	v.remark("%-5d %s  // %s", frame.Line, text.Line(frame.Line), place)
}
