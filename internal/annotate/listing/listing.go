// Package listing writes an annotation as text, in the layout of perf annotate --stdio.
package listing

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/text/printable"
)

// Options says what a listing shows.
type Options struct {
	Percent         Percent
	Samples, Period bool // in place of shares

	Source     bool // between the instructions, with the inlined calls
	SourceOnly bool
	HotLines   bool // a summary comes first
	Encoding   bool // each instruction's bytes
	FullPaths  bool
	Color      bool
}

// Events are those that a listing has a column for.
type Events struct {
	Title   string
	Indexes []int
}

// A writer gathers the rows of a listing.
type writer struct {
	Options
	an     *annotate.Annotation
	events []int
	whole  annotate.Costs // what shares are of
	noted  map[*annotate.Source]bool
	rows   []row
}

type row struct {
	text         string // escaped
	hasFigures   bool
	costs        annotate.Costs
	instructions []int
}

func newWriter(an *annotate.Annotation, events []int, all annotate.Costs, opts Options) *writer {
	w := &writer{Options: opts, an: an, events: events, whole: an.Total, noted: map[*annotate.Source]bool{}}
	if opts.Percent.Global {
		w.whole = all
	}
	return w
}

// Text returns the listing of a function. all is the cost of the whole recording.
func Text(an *annotate.Annotation, events Events, all annotate.Costs, opts Options) []byte {
	var out bytes.Buffer
	w := newWriter(an, events.Indexes, all, opts)
	if opts.HotLines {
		w.hotLines(&out)
	}
	blank := strings.Repeat(" ", w.columnWidth()*len(w.events))
	w.heading(&out, events.Title, len(blank))
	w.body()
	for _, r := range w.rows {
		if r.hasFigures {
			w.figures(&out, r.costs)
		} else {
			out.WriteString(blank)
		}
		out.WriteString(strings.TrimRight(" : "+r.text, " "))
		out.WriteByte('\n')
	}
	return out.Bytes()
}

func (w *writer) body() {
	if w.an.NoLines != nil {
		w.remark("no source: %v", w.an.NoLines)
	}
	if w.showsInstructions() {
		w.instructions()
	} else {
		w.sourceOnly()
	}
}

func (w *writer) showsInstructions() bool { return !w.SourceOnly || w.an.NoLines != nil }

func (w *writer) heading(out *bytes.Buffer, events string, width int) {
	samples := w.an.Total.Of(w.events[0]).Samples // as in perf, a group has its leader's
	title := fmt.Sprintf(" %-*s|\tSource code & Disassembly of %s for %s (%d samples, percent: %s)",
		width, w.columnTitle(), printable.String(w.an.Function.File.Name), printable.String(events), samples, w.Percent)
	fmt.Fprintf(out, "%s\n%s\n", title, strings.Repeat("-", len(title)+5)) // the tab is that much wider
	w.remark("")
	if w.an.Section != "" && w.showsInstructions() {
		w.remark("Disassembly of section %s:", w.an.Section)
		w.remark("")
	}
	w.remark("%016x <%s>:", w.an.Instructions[0].Address, w.an.Name)
}

// remark adds a row without figures.
func (w *writer) remark(format string, args ...any) {
	w.rows = append(w.rows, row{text: printable.Code(fmt.Sprintf(format, args...))})
}

// code adds a row with the figures of some instructions.
func (w *writer) code(text string, costs annotate.Costs, instructions ...int) {
	w.rows = append(w.rows, row{printable.Code(text), true, costs, instructions})
}

// noteProblem says once why a file's lines are missing, or are in doubt.
func (w *writer) noteProblem(source *annotate.Source) {
	if w.noted[source] {
		return
	}
	w.noted[source] = true
	if text := source.Text(); text.Err != nil {
		w.remark("no source: %s: %v", source.Path, text.Err)
	} else if text.Doubt != "" {
		w.remark("warning: %s: %s", source.Path, text.Doubt)
	}
}

// place returns FILE:LINE, or as much of it as is known.
func (w *writer) place(source *annotate.Source, line int) string {
	if source == nil {
		return "?"
	}
	name := source.Path
	if !w.FullPaths {
		name = path.Base(name)
	}
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}
