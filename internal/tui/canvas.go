package tui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"github.com/perfrep/perfrep/internal/text/printable"
)

// A canvas is a band of the screen's lines. All text goes through its write
// method, which is what keeps a name's escape sequences from the terminal.
type canvas struct {
	screen tcell.Screen
	area
	top   int
	color bool
}

// A pen writes one line, from left to right. It may start left of the screen.
type pen struct {
	canvas
	x, y     int
	selected bool
}

var (
	plain   = tcell.StyleDefault
	bold    = plain.Bold(true)
	reverse = plain.Reverse(true)
)

// line starts a line. A selected one is a bar across the screen.
func (c canvas) line(y int, selected bool) *pen {
	if selected {
		(&pen{canvas: c, y: y}).cell("", c.width, reverse)
	}
	return &pen{canvas: c, y: y, selected: selected}
}

func (p *pen) write(text string, style tcell.Style) { p.writeUpTo(p.width, text, style) }

// cell writes text in a column of some width, and marks it if it is cut.
func (p *pen) cell(text string, width int, style tcell.Style) {
	end := p.x + width
	if widthOf(text) > width {
		p.writeUpTo(end-1, text, style)
		p.writeUpTo(end, "~", style)
	} else {
		p.writeUpTo(end, text, style)
	}
	p.fill(end, " ", style)
}

func (p *pen) fill(end int, filler string, style tcell.Style) {
	for p.x < min(end, p.width) {
		p.writeUpTo(end, filler, style)
	}
	p.x = end
}

func (p *pen) writeUpTo(end int, text string, style tcell.Style) {
	if p.selected {
		style = reverse
	}
	text, state := printable.String(text), -1
	for text != "" {
		var cluster string
		var width int
		cluster, text, width, state = uniseg.FirstGraphemeClusterInString(text, state)
		if p.x+width > min(end, p.width) {
			return
		}
		if width > 0 && p.x >= 0 && p.y >= 0 && p.y < p.height {
			p.screen.Put(p.x, p.top+p.y, cluster, style)
		}
		p.x += width
	}
}

func widthOf(text string) int { return uniseg.StringWidth(printable.String(text)) }

// tint returns the style of text in a colour, if colours are in use.
func (c canvas) tint(color tcell.Color) tcell.Style {
	if !c.color {
		return plain
	}
	return plain.Foreground(color)
}

// heat has perf's red from 5%, and its green above 0.5%.
func (c canvas) heat(percent float64) tcell.Style {
	switch {
	case percent >= 5:
		return c.tint(tcell.ColorMaroon).Bold(true)
	case percent > 0.5:
		return c.tint(tcell.ColorGreen)
	}
	return plain
}

func (p *pen) percent(percent float64, width int) {
	p.write(fmt.Sprintf("%*.2f%%", width-1, percent), p.heat(percent))
}
