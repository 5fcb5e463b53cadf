package tui

import (
	"slices"

	"github.com/perfrep/perfrep/internal/tui/sums"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A rowsView is the report's table.
type rowsView struct {
	*Browser
	*outline
	shows   sums.Selection // what the outline is of
	inverts bool           // the user has asked for the other direction

	cursor *line // nil if there are no rows
	above  int   // the number of lines that are in view above it
	shift  shift
	widths map[report.Field]int // of the widest key that has been in view
}

func newRowsView(b *Browser) *rowsView {
	v := &rowsView{Browser: b, widths: map[report.Field]int{}}
	v.rebuild()
	return v
}

// page returns the number of lines below the headings.
func (v *rowsView) page() int { return max(v.area.height-1, 1) }

// leadsToCallers follows perf: switching Children also turns the graphs around.
func (v *rowsView) leadsToCallers() bool {
	return v.options.Report.Graph.CalleeFirst != v.inverts != (v.selection.Children != v.options.Children)
}

// refresh catches up with the selection, which other views change too.
func (v *rowsView) refresh() {
	if v.shows != v.selection || v.callers != v.leadsToCallers() {
		v.rebuild()
	}
}

// rebuild makes the outline. A cursor that the user has put on a row stays on it, if that is still there.
func (v *rowsView) rebuild() {
	old, keep := v.cursor, v.shows.Text == v.selection.Text || v.selection.Text == ""
	all := v.outline != nil && v.root.deep
	v.outline = &outline{table: v.sums.Table(v.selection), stacks: v.options.Stacks, callers: v.leadsToCallers(), root: line{open: true, deep: all}}
	sameRows := v.shows == v.selection
	v.shows, v.cursor = v.selection, nil
	if len(v.table.Rows) == 0 {
		return
	}
	at := -1
	for old != nil && !old.isRow() {
		old = old.parent
	}
	if old != nil && keep && (old.index > 0 || old.open) {
		at = slices.IndexFunc(v.table.Rows, func(r sums.Row) bool { return v.sums.SameRow(&r, old.row) })
	}
	if at >= 0 && !sameRows && v.table.Rows[at].Children < old.row.Children/2 {
		at = -1 // it has lost most of its weight, so the top rows matter more
	}
	v.cursor = v.child(&v.root, max(at, 0))
	if at >= 0 {
		v.cursor.open, v.cursor.deep = old.open, old.deep
		v.above = max(v.above, min(at, v.page()/2))
	}
}

func (v *rowsView) press(key string) bool {
	v.refresh()
	defer v.refresh()
	switch key {
	case "/":
		v.search(func(text string) { v.selection.Text = text })
	case "Esc":
		if v.selection.Text != "" {
			v.selection.Text = ""
		} else if !v.zoomOut() {
			v.say("There is nothing to zoom out of. q quits.")
		}
	case "i":
		v.inverts = v.needStacks() && !v.inverts
	case "f":
		if v.needStacks() {
			v.open(newFlameView(v.Browser))
		}
	default:
		return v.pressSelection(key) || v.shift.press(key) || v.pressZoom(key) || v.cursor != nil && (v.pressMotion(key) || v.pressFold(key))
	}
	return true
}

func (v *rowsView) pressZoom(key string) bool {
	s := &v.selection
	zoom, ok := map[string]*sums.Zoom{"d": &s.File, "t": &s.Thread, "T": &s.Comm}[key]
	switch {
	case !ok:
		return false
	case v.endZoom(zoom) || v.cursor == nil:
	case key == "d":
		if v.cursor.isRow() && !v.hasColumn(report.DSO) && !v.hasColumn(report.Symbol) {
			v.say("The rows don't tell files apart: add dso to --sort.")
			break
		}
		v.zoomToFile(v.frame())
	default:
		field := map[string]report.Field{"t": report.Thread, "T": report.Comm}[key]
		v.toggleZoom(zoom, v.sums.ZoomTo(field, v.table.Busiest(v.cursor.row, field), 0))
	}
	return true
}

func (v *rowsView) hasColumn(f report.Field) bool {
	return slices.Contains(v.options.Report.Columns, f)
}

// frame returns a frame of the function at the cursor.
func (v *rowsView) frame() profile.FrameID {
	if v.cursor.isRow() {
		return v.cursor.row.Frame
	}
	return v.cursor.branch.Frame
}

func (v *rowsView) pressMotion(key string) bool {
	switch lines, ok := motion(key, v.page()); {
	case ok:
		v.move(lines)
	case key == "Home":
		v.cursor = v.child(&v.root, 0)
	case key == "End":
		v.cursor, v.above = v.last(&v.root), v.page()
	default:
		return false
	}
	return true
}

func (v *rowsView) move(lines int) {
	v.cursor, lines = v.step(v.cursor, lines)
	v.above = min(max(v.above+lines, 0), v.page()-1)
}

// climb moves the cursor to a line that it is under.
func (v *rowsView) climb(to *line) {
	for l := v.cursor; l != to && v.above > 0; l = v.previous(l) {
		v.above--
	}
	v.cursor = to
}

func (v *rowsView) pressFold(key string) bool {
	head := v.cursor.head()
	switch key {
	case "a":
		v.annotateCursor()
	case "Enter":
		if v.size(head) == 0 {
			v.annotateCursor()
			break
		}
		fallthrough
	case "+":
		v.climb(head)
		head.open = !head.open && v.canUnfold(head)
	case "e":
		v.climb(head)
		head.setAll(!head.open && v.canUnfold(head))
	case "E", "C":
		for !head.isRow() {
			head = head.parent
		}
		v.climb(head)
		v.root.deep, v.root.lines = key == "E" && v.needStacks(), nil
		v.cursor = v.child(&v.root, head.index)
	case "Right":
		if v.isUnfolded(v.cursor) {
			v.move(1)
		} else {
			v.cursor.open = v.canUnfold(v.cursor)
		}
	case "Left", "-":
		if !v.isUnfolded(head) && !head.isRow() {
			head = head.parent.head()
		}
		v.climb(head)
		head.open = false
	default:
		return false
	}
	return true
}

// canUnfold reports whether a line has any below it, and tells the user if not.
func (v *rowsView) canUnfold(l *line) bool {
	if v.needStacks() && v.size(l) == 0 {
		v.say("It has no %s in the samples. i inverts the graph.", v.direction())
	}
	return v.size(l) > 0
}

func (v *rowsView) direction() string {
	if v.callers {
		return "callers"
	}
	return "callees"
}

func (v *rowsView) annotateCursor() {
	if v.cursor.isRow() && !v.hasColumn(report.Symbol) && !v.hasColumn(report.SymbolOffset) {
		v.say("The rows don't tell functions apart: add sym to --sort.")
		return
	}
	v.annotate(v.frame())
}

// visible returns the lines that are in view. It fills the page from above where the end would leave a gap.
func (v *rowsView) visible() []*line {
	if v.cursor == nil {
		return nil
	}
	v.above = min(v.above, v.page()-1)
	_, below := v.step(v.cursor, v.page()-1-v.above)
	first, moved := v.step(v.cursor, below-(v.page()-1))
	v.above = -moved
	lines := []*line{first}
	for len(lines) < v.page() {
		next := v.next(lines[len(lines)-1])
		if next == nil {
			break
		}
		lines = append(lines, next)
	}
	return lines
}

// click selects a line, and on the selected one is Enter.
func (v *rowsView) click(_, y int) {
	switch lines := v.visible(); {
	case y < 1 || y > len(lines):
	case lines[y-1] == v.cursor:
		v.press("Enter")
	default:
		v.cursor, v.above = lines[y-1], y-1
	}
}
