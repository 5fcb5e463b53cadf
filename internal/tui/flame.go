package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/tui/sums"
	"github.com/perfrep/perfrep/report"
)

// A flameView is a flame graph that grows downward, with the heaviest branch on the left.
type flameView struct {
	*Browser
	shows    sums.Selection
	inverted bool
	marked   string // the text that is searched for

	root  *sums.Branch
	total report.Weight
	// The focus has the screen's width. The cursor is the focus, or below it.
	focus, cursor *sums.Branch
	scroll        int // levels
}

// A box is a branch on the screen. Its start is kept unrounded, so that errors don't add up.
type box struct {
	*sums.Branch
	start    float64
	from, to int
}

func newFlameView(b *Browser) *flameView {
	v := &flameView{Browser: b, marked: b.selection.Text}
	v.rebuild()
	return v
}

// wanted leaves out the rows' search, which here only marks.
func (v *flameView) wanted() sums.Selection {
	s := v.selection
	s.Text = ""
	return s
}

func (v *flameView) rebuild() {
	v.shows = v.wanted()
	v.root, v.total = v.sums.Flame(v.shows, v.inverted)
	v.focus, v.cursor, v.scroll = v.root, v.root, 0
}

func (v *flameView) refresh() {
	if v.shows != v.wanted() {
		v.rebuild()
	}
}

// page leaves a line for the cursor's name.
func (v *flameView) page() int { return max(v.area.height-1, 1) }

// levels lays out at most n levels from the focus down, without the branches that get no cell.
func (v *flameView) levels(n int) [][]box {
	levels := [][]box{{{v.focus, 0, 0, v.area.width}}}
	for len(levels) < n {
		var level []box
		for _, parent := range levels[len(levels)-1] {
			start := parent.start
			for _, b := range parent.Branches() {
				width := v.cellsOf(b)
				if width < 1 {
					break
				}
				level = append(level, box{b, start, int(math.Round(start)), int(math.Round(start + width))})
				start += width
			}
		}
		if level == nil {
			break
		}
		levels = append(levels, level)
	}
	return levels
}

// depth returns the cursor's level.
func (v *flameView) depth() (depth int) {
	for b := v.cursor; b != v.focus; b = b.Parent {
		depth++
	}
	return depth
}

func (v *flameView) press(key string) bool {
	defer v.refresh()
	if lines, ok := motion(key, v.page()); ok {
		v.moveDown(lines)
		return true
	}
	switch key {
	case "Left":
		v.moveSideways(-1)
	case "Right":
		v.moveSideways(1)
	case "Home":
		v.cursor = v.focus
	case "End":
		v.moveDown(math.MaxInt)
	case "Enter", "+":
		v.focus = v.cursor
	case "Esc":
		v.escape()
	case "i":
		v.inverted = !v.inverted
		v.rebuild()
	case "/":
		v.search(func(text string) { v.marked = text })
	case "n":
		v.findMarked(1)
	case "N":
		v.findMarked(-1)
	case "f":
		v.back()
	case "a", "d":
		switch {
		case key == "d" && v.endZoom(&v.selection.File):
		case v.cursor == v.root:
			v.say("Move down to a function first.")
		case key == "d":
			v.zoomToFile(v.cursor.Frame)
		default:
			v.annotate(v.cursor.Frame)
		}
	default:
		return v.pressSelection(key)
	}
	return true
}

func (v *flameView) escape() {
	switch {
	case v.focus != v.root:
		v.focus = v.root
	case v.marked != "":
		v.marked = ""
	case !v.zoomOut():
		v.back()
	}
}

// moveDown follows the heaviest branch. Going up past the focus widens the view.
func (v *flameView) moveDown(lines int) {
	for ; lines > 0 && len(v.cursor.Branches()) > 0 && v.hasCell(v.cursor.Branches()[0]); lines-- {
		v.cursor = v.cursor.Branches()[0]
	}
	for ; lines < 0 && v.cursor != v.root; lines++ {
		if v.focus == v.cursor {
			v.focus = v.focus.Parent
		}
		v.cursor = v.cursor.Parent
	}
}

// cellsOf returns a branch's width on the screen.
func (v *flameView) cellsOf(b *sums.Branch) float64 {
	return float64(b.Period) * (float64(v.area.width) / float64(max(v.focus.Period, 1)))
}

func (v *flameView) hasCell(b *sums.Branch) bool { return v.cellsOf(b) >= 1 }

func (v *flameView) moveSideways(by int) {
	levels := v.levels(v.depth() + 1)
	level := levels[len(levels)-1]
	if i := slices.IndexFunc(level, v.isCursor) + by; i >= 0 && i < len(level) {
		v.cursor = level[i].Branch
	}
}

func (v *flameView) isCursor(b box) bool { return b.Branch == v.cursor }

func (v *flameView) isMarked(b box) bool {
	return v.marked != "" && b.Branch != v.root && strings.Contains(v.sums.Describe(b.Frame).Symbol.Name, v.marked)
}

// findMarked moves to the next box that the search marks, or the one before.
func (v *flameView) findMarked(direction int) {
	boxes := slices.Concat(v.levels(math.MaxInt)...)
	at := slices.IndexFunc(boxes, v.isCursor)
	for range boxes {
		if at = (at + direction + len(boxes)) % len(boxes); v.isMarked(boxes[at]) {
			v.cursor = boxes[at].Branch
			return
		}
	}
	v.say("No match is wide enough to show. / searches.")
}

// visible scrolls to the cursor, and returns the levels that are in view.
func (v *flameView) visible() [][]box {
	for v.cursor != v.focus && !v.hasCell(v.cursor) { // after zooming out, or in a narrower window
		v.cursor = v.cursor.Parent
	}
	depth := v.depth()
	v.scroll = max(min(v.scroll, depth), depth-v.page()+1)
	return v.levels(v.scroll + v.page())[v.scroll:]
}

// click selects a box, and on the selected one is Enter.
func (v *flameView) click(x, y int) {
	if levels := v.visible(); y < len(levels) {
		switch i := slices.IndexFunc(levels[y], func(b box) bool { return b.from <= x && x < b.to }); {
		case i < 0:
		case v.isCursor(levels[y][i]):
			v.press("Enter")
		default:
			v.cursor = levels[y][i].Branch
		}
	}
}
