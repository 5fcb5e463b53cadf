package tui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"
)

// draw puts the title, the view and the status line on the screen.
func (b *Browser) draw(screen tcell.Screen, color bool) {
	width, height := screen.Size()
	b.area = area{max(width, 1), max(height-2, 1)}
	screen.Clear()
	screen.HideCursor()
	b.top().draw(canvas{screen, b.area, 1, color})

	whole := canvas{screen, area{width, height}, 0, color}
	var note string
	switch n := len(b.warnings); {
	case n == 1:
		note = " 1 warning (w)"
	case n > 1:
		note = fmt.Sprintf(" %d warnings (w)", n)
	}
	title := whole.line(0, true)
	title.cell(b.top().title(), max(width-len(note), 0), plain)
	title.write(note, plain)

	switch status := whole.line(height-1, false); {
	case b.prompt != nil:
		status.write("/"+b.prompt.text, plain)
		screen.ShowCursor(status.x, height-1)
	case b.waiting != nil:
		status.write("Reading the code and its source. Esc gives up.", plain)
	case b.message != "":
		lines := wrap(b.message, width) // a reason may be long, and its end matters most
		for i, line := range lines {
			whole.line(height-len(lines)+i, false).cell(line, width, bold)
		}
	default:
		status.write(b.top().hints(), whole.tint(tcell.ColorTeal))
	}
	screen.Show()
}
