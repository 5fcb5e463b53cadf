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

type writer struct {
	bytes.Buffer
	Options
	an     *annotate.Annotation
	events []int
	whole  annotate.Costs // what shares are of
	blank  string         // the columns of a row that has no figures
	told   map[*annotate.Source]bool
}

// Text returns the listing of a function. all is the cost of the whole recording.
func Text(an *annotate.Annotation, events Events, all annotate.Costs, opts Options) []byte {
	w := &writer{Options: opts, an: an, events: events.Indexes, whole: an.Total, told: map[*annotate.Source]bool{}}
	if opts.Percent.Global {
		w.whole = all
	}
	w.blank = strings.Repeat(" ", w.columnWidth()*len(w.events))
	if opts.HotLines {
		w.hotLines()
	}
	w.heading(events.Title)
	if an.NoLines != nil {
		w.remark("no source: %v", an.NoLines)
	}
	if opts.SourceOnly && an.NoLines == nil {
		w.sourceOnly()
	} else {
		w.instructions()
	}
	return w.Bytes()
}

func (w *writer) heading(events string) {
	samples := w.an.Total.Of(w.events[0]).Samples // as in perf, a group has its leader's
	title := fmt.Sprintf(" %-*s|\tSource code & Disassembly of %s for %s (%d samples, percent: %s)",
		len(w.blank), w.columnTitle(), printable.String(w.an.Function.File.Name), printable.String(events), samples, w.Percent)
	fmt.Fprintf(w, "%s\n%s\n", title, strings.Repeat("-", len(title)+5)) // the tab is that much wider
	w.remark("")
	if w.an.Section != "" {
		w.remark("Disassembly of section %s:", w.an.Section)
		w.remark("")
	}
	w.remark("%016x <%s>:", w.an.Instructions[0].Address, w.an.Name)
}

// remark writes a row without figures.
func (w *writer) remark(format string, args ...any) {
	w.WriteString(w.blank)
	w.finishRow(fmt.Sprintf(format, args...))
}

func (w *writer) finishRow(text string) {
	w.WriteString(strings.TrimRight(" : "+printable.String(expandTabs(text)), " "))
	w.WriteByte('\n')
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// tellOf says once why a file's lines are missing, or are in doubt.
func (w *writer) tellOf(source *annotate.Source) {
	if w.told[source] {
		return
	}
	w.told[source] = true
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
