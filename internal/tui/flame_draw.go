package tui

import (
	"hash/crc32"

	"github.com/gdamore/tcell/v2"

	"github.com/perfrep/perfrep/internal/tui/sums"
)

// Colours of the 256 that terminals share: warm ones for user code, and cool ones for the kernel.
var (
	userColors   = []int{209, 215, 216, 221, 222, 223, 179, 180}
	kernelColors = []int{110, 116, 117, 152, 153}
)

const markColor = 213

func (v *flameView) title() string {
	kind := "Flame graph"
	if v.inverted {
		kind = "Inverted flame graph"
	}
	return kind + " of " + v.describeEvent() + v.describeZooms(v.marked) + " | " + v.options.Title
}

func (v *flameView) hints() string {
	return "? help  q rows  Enter zoom  Esc zoom out  i invert  a annotate  / search"
}

func (v *flameView) draw(c canvas) {
	v.refresh()
	for y, level := range v.visible() {
		for _, b := range level {
			v.drawBox(c, y, b)
		}
	}
	p := c.line(c.height-1, false)
	p.percent(share(v.cursor.Period, v.total), percentWidth-1)
	name := " " + v.name(v.cursor)
	if v.cursor != v.root {
		name += " in " + v.sums.Describe(v.cursor.Frame).DSO
	}
	p.cell(name, max(c.width-p.x, 0), bold)
}

func (v *flameView) name(b *sums.Branch) string {
	if b == v.root {
		return "all"
	}
	return functionName(v.sums.Describe(b.Frame).Symbol)
}

// drawBox shows by characters what it can't by colours: a box's extent, and that it is marked.
func (v *flameView) drawBox(c canvas, y int, b box) {
	name, edge, filler, style := v.name(b.Branch), "|", "-", plain
	if c.color && c.screen.Colors() >= 256 {
		filler, style = " ", plain.Foreground(tcell.PaletteColor(16)).Background(tcell.PaletteColor(v.colorOf(b, name)))
	}
	if v.isMarked(b) {
		edge, style = "*", style.Bold(true)
	}
	if v.isCursor(b) {
		edge = ">"
	}
	p := &pen{canvas: c, x: b.from, y: y, selected: v.isCursor(b)}
	p.write(edge, style)
	p.writeUpTo(b.to, shortenUnmarked(name, b.to-p.x)+" ", style)
	p.fill(b.to, filler, style)
}

func (v *flameView) colorOf(b box, name string) int {
	colors := userColors
	switch {
	case v.isMarked(b):
		return markColor
	case b.Branch != v.root && v.sums.Describe(b.Frame).Symbol.Level == 'k':
		colors = kernelColors
	}
	return colors[crc32.ChecksumIEEE([]byte(name))%uint32(len(colors))]
}
