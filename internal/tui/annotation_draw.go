package tui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"
)

func (v *annotationView) title() string { return v.Name + " | " + v.Function.File.Name }

func (v *annotationView) hints() string {
	if v.showsSourceOnly() {
		return "? help  q back  H hottest  Tab next hottest  Enter instructions  / search"
	}
	return "? help  q back  H hottest  Tab next hottest  Enter follow  S source alone"
}

func (v *annotationView) draw(c canvas) {
	v.scrollToCursor()
	width := percentWidth
	if v.layout.Period {
		width = countWidth
	}
	scope := "the function"
	if v.layout.Percent.Global {
		scope = "all"
	}
	c.line(0, false).write(fmt.Sprintf("%*s   %d samples of %s%s | shares of %s",
		width, v.heading, v.Total.Of(v.event).Samples, v.sums.Header.Events[v.event].Name, v.describeZooms(""), scope), bold)

	from, to := v.jump()
	for y := range min(v.page(), len(v.rows)-v.scroll) {
		i := v.scroll + y
		row, p := &v.rows[i], c.line(y+1, i == v.cursor)
		p.x -= int(v.shift)
		figure, style := row.Figure, c.heat(row.Share)
		if row.Share == 0 {
			figure = "" // so that the samples stand out
		}
		p.write(fmt.Sprintf("%*s ", width, figure), style)
		p.write(arrowAt(i, from, to), plain)
		if row.Figure == "" && !v.layout.SourceOnly {
			style = c.tint(tcell.ColorTeal)
		}
		p.write(row.Text, style.Underline(v.isMarked(i)))
	}
}

// jump returns the rows that the jump at the cursor connects, or -1 for both.
func (v *annotationView) jump() (from, to int) {
	if here := v.rows[v.cursor].Instructions; here != nil && !v.showsSourceOnly() {
		if d := v.Instructions[here[0]].Destination; d != nil && d.Function == v.Function {
			target, _ := v.IndexOf(d.Address)
			return v.cursor, v.rowOf[target]
		}
	}
	return -1, -1
}

func arrowAt(row, from, to int) string {
	switch {
	case row == to:
		return "+>"
	case row == from:
		return "+-"
	case min(from, to) < row && row < max(from, to):
		return "| "
	}
	return "  "
}
