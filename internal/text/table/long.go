package table

import (
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// maxPadded is the most rows times their greatest width that tablewriter gets. It pads every cell to
// its column's widest, and holds several copies: one long name in 350,000 rows takes gigabytes.
const maxPadded = 4 << 20

func (t *Table) isLong() bool {
	widest := 0
	for _, row := range t.Rows {
		width := 0
		for _, cell := range row {
			width += len(cell)
		}
		widest = max(widest, width)
	}
	return widest*len(t.Rows) > maxPadded
}

func (t *Table) titles() []string {
	titles := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		titles[i] = c.Title
	}
	return titles
}

// longText is Text without tablewriter. It never pads the end of a line.
func (t *Table) longText(indent string) string {
	rows := append([][]string{t.titles()}, t.Rows...)
	width := func(cell string) int { return twwidth.WidthWithOptions(cell, twwidth.Options{}) }
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(printable.String(cell)))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(indent)
		owed := 0 // blanks, which wait for a cell to follow them
		for i, cell := range row {
			cell = printable.String(cell)
			padding := widths[i] - width(cell)
			if t.Columns[i].Number {
				owed, padding = owed+padding, 0
			}
			if cell != "" {
				text.WriteString(strings.Repeat(" ", owed) + cell)
				owed = 0
			}
			owed += padding + len("  ")
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// longMarkdown is Markdown without the padding, which no renderer shows.
func (t *Table) longMarkdown(escape func(Column, string) string) string {
	var text strings.Builder
	writeLine := func(cell func(i int, c Column) string) {
		for i, c := range t.Columns {
			text.WriteString("| " + cell(i, c) + " ")
		}
		text.WriteString("|\n")
	}
	writeLine(func(_ int, c Column) string { return escape(Column{}, c.Title) })
	writeLine(func(_ int, c Column) string {
		if c.Number {
			return "--:"
		}
		return ":--"
	})
	for _, row := range t.Rows {
		writeLine(func(i int, c Column) string { return escape(c, row[i]) })
	}
	return text.String()
}
