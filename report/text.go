package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// TextOptions varies the layout of [Report.WriteText]. The zero value is perf's default.
type TextOptions struct {
	// Quiet leaves out the headings, apart from the pinned keys.
	Quiet bool
	// Separator goes between the columns in place of two spaces. A dot replaces
	// its first byte wherever a key holds that.
	Separator string
	// Widths fixes the width of columns. Names are cut to fit; numbers never are.
	Widths map[Field]int
	// TimeSlices describes the spans of time that the samples were taken from.
	TimeSlices string
	// Color marks large shares with a terminal's escape sequences, as perf does.
	Color bool
}

// levelIndent is how far each level of a hierarchy is set in.
const levelIndent = 3

// WriteText writes the report as perf report --stdio does, without its hints
// and its blanks at the ends of lines. Control characters and invalid UTF-8 in
// names are written as \xNN.
func (r *Report) WriteText(w io.Writer, opts TextOptions) error {
	out := bufio.NewWriterSize(w, 64<<10) // its first error lasts until Flush
	if r.options.CPUTime && !opts.Quiet {
		writeTimes(out, r.stats)
	}
	for _, pin := range r.Pinned {
		fmt.Fprintf(out, "# %s: %s\n", pin.Key, printable.String(pin.Value))
	}
	if !opts.Quiet {
		fmt.Fprintf(out, "#\n# Total Lost Samples: %d\n#\n", r.LostSamples)
	}
	for i := range r.Tables {
		if i > 0 {
			fmt.Fprint(out, "\n\n")
		}
		t := newTextTable(r, &r.Tables[i], opts)
		if !opts.Quiet {
			t.writeHeading(out)
		}
		if err := t.writeRows(out); err != nil {
			return err
		}
	}
	return out.Flush()
}

// A textTable is a table with its layout.
type textTable struct {
	*Table
	TextOptions
	report *Report

	gap     string // between columns
	widths  [maxFields]int
	columns []Field // of a flat report
	figures []Field
	keys    [][]Field // by depth
}

func newTextTable(r *Report, t *Table, opts TextOptions) *textTable {
	text := &textTable{
		Table: t, TextOptions: opts, report: r,
		gap:     cmp.Or(opts.Separator, "  "),
		columns: only(r.Columns, func(f Field) bool { return !t.lacks(f) }),
		figures: only(r.Columns, Field.isFigure),
		keys:    r.keysByDepth(),
	}
	text.measure()
	return text
}

func (t *textTable) writeHeading(out io.Writer) {
	var sum Weight
	for _, total := range t.Totals {
		sum.add(total)
	}
	noun, spans := "event", ""
	if t.leadsGroup {
		noun = "events"
	}
	if t.TimeSlices != "" {
		spans = " (time slices: " + printable.String(t.TimeSlices) + ")"
	}
	fmt.Fprintf(out, "# Samples: %s of %s '%s'%s\n", roughCount(sum.Samples), noun, printable.String(t.Title), spans)
	fmt.Fprintf(out, "# Event count (approx.): %d\n#\n", sum.Period)

	titles, dots := t.flatTitles()
	if t.report.Levels != nil {
		titles, dots = t.hierarchyTitles()
	}
	fmt.Fprintln(out, strings.TrimRight("# "+titles, " "))
	if t.Separator == "" || t.report.Levels != nil {
		fmt.Fprintf(out, "# %s\n#\n", dots)
	}
}

// roughCount cuts n down to thousands, millions or billions. As in perf, 1000
// stays as it is, and a space stands in for a missing unit.
func roughCount(n uint64) string {
	const units = " KMG"
	unit := 0
	for ; n > 1000 && unit+1 < len(units); unit++ {
		n /= 1000
	}
	return strconv.FormatUint(n, 10) + units[unit:unit+1]
}

func (t *textTable) flatTitles() (titles, dots string) {
	return t.titles(t.columns, t.gap)
}

// titles returns the columns' titles, and their underlining joined by dotGap.
func (t *textTable) titles(columns []Field, dotGap string) (titles, dots string) {
	var words, lines []string
	for _, f := range columns {
		title, width := fieldInfos[f].perfTitle, t.columnWidth(f)
		if f == Overhead && t.report.options.titlesSelf() {
			title = "Self"
		}
		if f.IsKey() {
			words = append(words, fmt.Sprintf("%-*.*s", width, width, title))
		} else {
			words = append(words, fmt.Sprintf("%*s", width, title))
		}
		lines = append(lines, strings.Repeat(".", width))
	}
	return strings.Join(words, t.gap), strings.Join(lines, dotGap)
}

func (t *textTable) hierarchyTitles() (titles, dots string) {
	var levels []string
	widest := 0
	for depth, keys := range t.report.Levels {
		var words []string
		width := depth*levelIndent + len(keys) - 1
		for _, key := range keys {
			words = append(words, strings.TrimSpace(fieldInfos[key].perfTitle))
			width += t.widths[key]
		}
		levels = append(levels, strings.Join(words, "+"))
		widest = max(widest, width)
	}
	keys := strings.Join(levels, " / ")
	titles, dots = t.titles(t.figures, cmp.Or(t.Separator, ".."))
	return strings.Repeat(" ", t.staircase()) + titles + t.gap + keys,
		strings.Repeat(".", t.staircase()) + dots + t.gap + strings.Repeat(".", max(widest, len(keys)))
}

// staircase returns the room that a hierarchy leaves between figures and keys.
func (t *textTable) staircase() int {
	if t.Separator != "" {
		return 0
	}
	return (len(t.report.Levels) - 1) * levelIndent
}

func (t *textTable) appendRow(b []byte, i int, scratch *Row) []byte {
	if t.report.Levels == nil {
		return t.appendFlatRow(b, t.row(i, scratch))
	}
	return t.appendHierarchyRow(b, i, scratch)
}

func (t *textTable) appendFlatRow(b []byte, row *Row) []byte {
	return endLine(t.appendCells(t.appendMargin(b, 0), row, t.columns))
}

func (t *textTable) appendHierarchyRow(b []byte, i int, scratch *Row) []byte {
	row, start := t.row(i, scratch), len(b)
	b = t.appendCells(t.appendMargin(b, row.Depth), row, t.figures)
	b = append(appendSpaces(b, t.staircase()), t.gap...)
	keys := len(b)
	b = t.appendCells(b, row, t.report.Levels[row.Depth])
	b = endLine(append(b[:keys], bytes.TrimLeft(b[keys:], " ")...))

	lastLevel := int(row.Depth)+1 == len(t.report.Levels)
	if !lastLevel && (i+1 == t.rowCount() || t.row(i+1, new(Row)).Depth <= row.Depth) {
		b = fmt.Appendf(appendSpaces(b, keys-start+levelIndent), "no entry >= %.2f%%\n", t.report.options.MinPercent)
	}
	return b
}

func (t *textTable) appendMargin(b []byte, depth int32) []byte {
	if t.Separator == "" {
		b = append(b, "  "...)
	}
	return appendSpaces(b, int(depth)*levelIndent)
}

func (t *textTable) appendCells(b []byte, row *Row, columns []Field) []byte {
	for i, f := range columns {
		if i > 0 {
			b = append(b, t.gap...)
		}
		if f.IsKey() {
			b = t.appendKeyCell(b, row, f, i == len(columns)-1)
		} else {
			b = t.appendFigureCell(b, row, f)
		}
	}
	return b
}

func endLine(b []byte) []byte { return append(bytes.TrimRight(b, " "), '\n') }
