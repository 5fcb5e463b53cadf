package annotate

import (
	"cmp"
	"maps"
	"slices"
)

// A SourceView is a function's source alone. Code that was inlined from a
// library counts for the line of the user's that called it.
type SourceView struct {
	Excerpts []Excerpt // in the order of their files' first instructions
	Unplaced Costs     // of the instructions that have no line
}

// An Excerpt is the lines of one file that have code, with those around them if the file can be had.
type Excerpt struct {
	Source *Source
	Lines  []Line // by number, with gaps
}

// A Line is a line of source.
type Line struct {
	Number       int
	Text         string
	Costs        Costs
	Inlined      Costs // the part of Costs that is in a library's code
	Instructions []int // the indexes of those that count for it
}

// contextLines is how many lines are shown on each side of one that has code.
const contextLines = 3

// SourceView sums the instructions by [Instruction.OwnFrame].
func (an *Annotation) SourceView() SourceView {
	var view SourceView
	files := map[*Source]map[int]Line{}
	for i := range an.Instructions {
		in := &an.Instructions[i]
		depth, ok := in.OwnFrame()
		if !ok {
			view.Unplaced.addAll(in.Costs)
			continue
		}
		frame := in.Frames[depth]
		if files[frame.Source] == nil {
			files[frame.Source], view.Excerpts = map[int]Line{}, append(view.Excerpts, Excerpt{Source: frame.Source})
		}
		line := files[frame.Source][frame.Line]
		line.Instructions = append(line.Instructions, i)
		if line.Costs.addAll(in.Costs); in.Frames[0].library && depth > 0 {
			line.Inlined.addAll(in.Costs)
		}
		files[frame.Source][frame.Line] = line
	}
	for i := range view.Excerpts {
		view.Excerpts[i].fill(files[view.Excerpts[i].Source])
	}
	return view
}

func (e *Excerpt) fill(lines map[int]Line) {
	text := e.Source.Text()
	for _, number := range slices.Collect(maps.Keys(lines)) {
		for near := max(number-contextLines, 1); near <= min(number+contextLines, len(text.Lines)); near++ {
			if _, hasCode := lines[near]; !hasCode {
				lines[near] = Line{}
			}
		}
	}
	for number, line := range lines {
		line.Number, line.Text = number, text.Line(number)
		e.Lines = append(e.Lines, line)
	}
	slices.SortFunc(e.Lines, func(a, b Line) int { return cmp.Compare(a.Number, b.Number) })
}

// OwnFrame returns the index in Frames of the innermost line that is not a
// library's, or of the outermost if all are. It returns false if no line is known.
func (in *Instruction) OwnFrame() (depth int, ok bool) {
	for i, frame := range in.Frames {
		if frame.Source == nil || frame.Line == 0 {
			continue
		}
		if depth, ok = i, true; !frame.library {
			break
		}
	}
	return depth, ok
}
