package listing

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/text/printable"
)

func (w *writer) sourceOnly() {
	view := w.an.SourceView()
	for _, excerpt := range view.Excerpts {
		w.remark("")
		w.remark("%s", excerpt.Source.Path)
		w.noteProblem(excerpt.Source)
		for i, line := range excerpt.Lines {
			if i > 0 && line.Number > excerpt.Lines[i-1].Number+1 {
				w.remark("...")
			}
			w.sourceLine(line)
		}
	}
	if view.Unplaced != nil {
		w.remark("")
		w.code("code that has no line", view.Unplaced)
	}
	w.remark("")
}

func (w *writer) sourceLine(line annotate.Line) {
	text := fmt.Sprintf("%-5d %s", line.Number, line.Text)
	if line.Instructions == nil {
		w.remark("%s", text)
		return
	}
	if line.Inlined != nil {
		text += "  // " + w.shares(line.Inlined) + " in inlined library code"
	}
	w.code(text, line.Costs, line.Instructions...)
}

// hotLines lists the lines whose share is above warm, sorted by the first event.
func (w *writer) hotLines(out *bytes.Buffer) {
	type hotLine struct {
		place string
		costs annotate.Costs
	}
	var lines []hotLine
	for _, excerpt := range w.an.SourceView().Excerpts {
		for _, line := range excerpt.Lines {
			if slices.ContainsFunc(w.events, func(event int) bool { return w.share(line.Costs, event) > warm }) {
				lines = append(lines, hotLine{w.place(excerpt.Source, line.Number), line.Costs})
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b hotLine) int {
		return cmp.Compare(w.share(b.costs, w.events[0]), w.share(a.costs, w.events[0]))
	})
	fmt.Fprintf(out, "\nSorted summary for file %s\n%s\n\n", printable.String(w.an.Function.File.Path), strings.Repeat("-", 46))
	for _, line := range lines {
		w.figures(out, line.costs)
		fmt.Fprintf(out, " %s\n", printable.String(line.place))
	}
}
