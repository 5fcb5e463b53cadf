// Package table lays out the small tables that people read.
package table

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// A Column has a title, and its cells are aligned to the left unless they are numbers.
type Column struct {
	Title  string
	Number bool
	// Code sets the cells as code in Markdown, where a name such as f@plt then mentions nobody.
	Code bool
}

// A Table is rows of cells, which may hold any bytes.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// Add appends a row, which has a cell for each column.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Text returns the table as lines of aligned columns, each line after indent.
func (t *Table) Text(indent string) string {
	if t.isLong() {
		return t.longText(indent)
	}
	plain := renderer.NewBlueprint(tw.Rendition{
		Borders: tw.BorderNone, Symbols: tw.NewSymbols(tw.StyleNone),
		Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
	})
	var text strings.Builder
	for line := range strings.Lines(t.render(func(_ Column, cell string) string { return printable.String(cell) },
		tablewriter.WithRenderer(plain), tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}))) {
		text.WriteString(indent + strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}

func (t *Table) render(escape func(Column, string) string, options ...tablewriter.Option) string {
	titles, alignment := make([]string, len(t.Columns)), make([]tw.Align, len(t.Columns))
	for i, c := range t.Columns {
		if titles[i], alignment[i] = escape(Column{}, c.Title), tw.AlignLeft; c.Number {
			alignment[i] = tw.AlignRight
		}
	}
	var text strings.Builder
	w := tablewriter.NewTable(&text, append(options,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}))...)
	w.Header(titles)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = escape(t.Columns[i], cell)
		}
		_ = w.Append(cells) // fails only on cells that aren't strings
	}
	_ = w.Render() // fails only if its writer does
	return text.String()
}
