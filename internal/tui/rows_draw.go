package tui

import (
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/report"
)

const (
	percentWidth = 8
	countWidth   = 12
	levelWidth   = len("[.] ")
	columnGap    = "  "
)

func (v *rowsView) title() string {
	samples := fmt.Sprint(v.table.Shown.Samples)
	if v.table.Shown.Samples != v.table.Total.Samples {
		samples += fmt.Sprint(" of ", v.table.Total.Samples)
	}
	return fmt.Sprintf("%s samples of %s%s | %s", samples, v.describeEvent(), v.describeZooms(v.selection.Text), v.options.Title)
}

func (v *rowsView) hints() string {
	if !v.options.Stacks {
		return "? help  q quit  a annotate  / search  d file  t thread  Esc zoom out"
	}
	below := v.direction()
	if !v.callers && !v.selection.Children {
		below = "paths"
	}
	return "? help  q quit  Enter " + below + "  i invert  a annotate  f flame graph  / search"
}

func (v *rowsView) columns() []report.Field {
	return slices.DeleteFunc(slices.Clone(v.options.Report.Columns), func(f report.Field) bool {
		return f == report.Children && !v.selection.Children
	})
}

func (v *rowsView) draw(c canvas) {
	v.refresh()
	lines, columns := v.visible(), v.columns()
	widths := v.layOut(lines, columns)
	start := func(y int, selected bool) *pen {
		p := c.line(y, selected)
		p.x -= int(v.shift)
		return p
	}
	v.drawHeadings(start(0, false), columns, widths)
	if len(lines) == 0 {
		c.line(2, false).write("  No samples match. Esc goes back.", plain)
	}
	// Deep branches move left together, so that the one at the cursor can be read.
	outdent := 0
	if v.cursor != nil {
		outdent = max(v.cursor.indent-c.width/4, 0)
	}
	for y, l := range lines {
		if p := start(y+1, l == v.cursor); l.isRow() {
			v.drawRow(p, l, columns, widths)
		} else {
			v.drawBranch(p, l, max(l.indent-outdent, 0))
		}
	}
}

// layOut returns the columns' widths. Keys before the last leave it room, unless the user scrolls sideways.
func (v *rowsView) layOut(lines []*line, columns []report.Field) []int {
	widths := make([]int, len(columns))
	for i, f := range columns {
		switch f {
		case report.Overhead, report.Children:
			widths[i] = percentWidth
			continue
		case report.Samples, report.Period:
			widths[i] = countWidth
			continue
		}
		for _, l := range lines {
			keys := v.sums.Keys(l.row)
			v.widths[f] = max(v.widths[f], widthOf(keyText(&keys, f)))
		}
		limit := v.area.width / 4
		if f == report.Symbol || f == report.SymbolOffset || f == report.SourceLine {
			limit = v.area.width * 2 / 5
		}
		if widths[i] = v.widths[f]; i+1 < len(columns) && v.shift == 0 {
			widths[i] = min(widths[i], limit)
		}
		widths[i] = max(widths[i], len(f.Title()))
	}
	return widths
}

func (v *rowsView) drawHeadings(p *pen, columns []report.Field, widths []int) {
	p.write(" ", plain)
	for i, f := range columns {
		title := f.Title()
		if f == report.Overhead && v.selection.Children {
			title = "Self"
		}
		if !f.IsKey() {
			title = fmt.Sprintf("%*s", widths[i], title)
		}
		p.cell(title, widths[i]+len(columnGap), bold)
	}
}

func (v *rowsView) drawRow(p *pen, l *line, columns []report.Field, widths []int) {
	keys := v.sums.Keys(l.row)
	p.write(v.foldMark(l), plain)
	for i, f := range columns {
		switch {
		case f == report.Overhead || f == report.Children:
			p.percent(share(l.row.Amount(f), v.table.Total), widths[i])
		case !f.IsKey():
			p.write(fmt.Sprintf("%*d", widths[i], l.row.Amount(f)), plain)
		case i+1 == len(columns):
			drawKey(p, &keys, f, max(p.width-p.x, 0))
		default:
			drawKey(p, &keys, f, widths[i])
		}
		p.write(columnGap, plain)
	}
}

func drawKey(p *pen, row *report.Row, key report.Field, width int) {
	text := keyText(row, key)
	if key == report.Symbol {
		text = text[:levelWidth] + shorten(text[levelWidth:], width-levelWidth)
	}
	p.cell(text, width, plain)
}

func (v *rowsView) drawBranch(p *pen, l *line, indent int) {
	p.x += 2 * indent
	if l.continues {
		p.x += 1 + percentWidth
	} else {
		p.write(v.foldMark(l), plain)
		p.percent(share(l.branch.Period, v.table.Total), percentWidth)
	}
	arrow := " -> "
	if v.callers {
		arrow = " <- "
	}
	p.write(arrow, plain)
	room := max(p.width-p.x, 0)
	p.cell(shorten(functionName(v.sums.Describe(l.branch.Frame).Symbol), room), room, plain)
}

// foldMark doesn't look into a folded row, whose graph takes a while to find.
func (v *rowsView) foldMark(l *line) string {
	switch {
	case v.isUnfolded(l):
		return "-"
	case v.stacks && l.branch == nil || v.size(l) > 0:
		return "+"
	}
	return " "
}

func share(period uint64, total report.Weight) float64 {
	return report.Weight{Period: period}.Percent(total)
}

func keyText(row *report.Row, key report.Field) string {
	if key != report.Symbol {
		return row.Text(key)
	}
	return fmt.Sprintf("[%c] %s", row.Symbol.Level, functionName(row.Symbol))
}
