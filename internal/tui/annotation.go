package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/tui/sums"
	"github.com/perfrep/perfrep/profile"
)

// An annotationView is a function's instructions, or its source.
type annotationView struct {
	*Browser
	samples *annotate.Selection
	*annotate.Annotation
	annotationRows

	cursor, scroll int // rows
	shift          shift
	jumps          []int // the instructions that jumps were followed from
	marked         string
}

// An annotationRows is an annotation's rows, for one event and one set of options.
type annotationRows struct {
	event   int
	layout  listing.Options
	rows    []listing.Row
	heading string
	rowOf   map[int]int // by instruction
	hot     []int       // the rows that have samples, the hottest first
}

func newAnnotationRows(an *annotate.Annotation, event int, all annotate.Costs, layout listing.Options) annotationRows {
	s := annotationRows{event: event, layout: layout, rowOf: map[int]int{}}
	s.rows, s.heading = listing.Rows(an, event, all, layout)
	for i, row := range s.rows {
		for _, instruction := range row.Instructions {
			s.rowOf[instruction] = i
		}
		if row.Share > 0 {
			s.hot = append(s.hot, i)
		}
	}
	slices.SortStableFunc(s.hot, func(a, b int) int { return cmp.Compare(s.rows[b].Share, s.rows[a].Share) })
	return s
}

// annotate opens the function of a frame, at its hottest instruction.
func (b *Browser) annotate(frame profile.FrameID) {
	selection, layout, all := b.selection, b.options.Listing, b.totals()
	name := b.sums.Describe(frame).Symbol.String()
	b.await(func() func() {
		v := &annotationView{Browser: b}
		function, named := annotate.FunctionOf(b.sums.Code(selection, frame))
		err := errors.New("it has no symbol of its own, so its extent is unknown")
		if named {
			v.samples = b.samplesOf(selection)
			err = v.load(function, selection.Event, all, layout)
		}
		return func() {
			if err != nil {
				b.say("Can't annotate %s: %v", name, err)
				return
			}
			b.open(v)
			v.start(name, b.sums.Frames[frame].Inlined)
		}
	})
}

func (b *Browser) samplesOf(selection sums.Selection) *annotate.Selection {
	if shown := b.sums.Threads(selection); shown != nil {
		return b.options.Annotator.Select(shown)
	}
	return b.allSamples()
}

// totals returns what the rows' shares are of.
func (b *Browser) totals() annotate.Costs {
	total, all := b.sums.Table(b.selection).Total, make(annotate.Costs, b.selection.Event+1)
	all[b.selection.Event] = annotate.Cost{Samples: total.Samples, Period: total.Period}
	return all
}

// load may read files, or wait for a server.
func (v *annotationView) load(f annotate.Function, event int, all annotate.Costs, layout listing.Options) (err error) {
	if v.Annotation, err = v.samples.Annotate(f); err == nil {
		v.annotationRows = newAnnotationRows(v.Annotation, event, all, layout)
	}
	return err
}

// start moves to the hottest row, and says what a reader of it should know.
func (v *annotationView) start(name string, inlined bool) {
	switch {
	case len(v.hot) == 0:
		v.say("No sample fell in its own code.")
		return
	case inlined:
		v.say("%s is inlined, mostly here.", name)
	case !v.toldSkid:
		v.say("Note: %s.", annotate.SkidNote)
		v.toldSkid = true
	}
	v.goTo(v.hot[0])
}

// page returns the number of lines below the heading.
func (v *annotationView) page() int { return max(v.area.height-1, 1) }

// showsSourceOnly is false for a function without source lines, whatever the layout asks.
func (v *annotationView) showsSourceOnly() bool { return v.layout.SourceOnly && v.NoLines == nil }

// goTo moves to a row, and brings it to the middle if it is out of view.
func (v *annotationView) goTo(row int) {
	if v.cursor = row; row < v.scroll || row >= v.scroll+v.page()-1 {
		v.scroll = row - v.page()/2
	}
}

// instruction returns the hottest instruction of the first row with code, from the cursor on.
func (v *annotationView) instruction() int {
	for _, row := range v.rows[v.cursor:] {
		if row.Instructions != nil {
			return slices.MaxFunc(row.Instructions, func(a, b int) int {
				return cmp.Compare(v.Instructions[a].Costs.Of(v.event).Period, v.Instructions[b].Costs.Of(v.event).Period)
			})
		}
	}
	return len(v.Instructions) - 1
}

func (v *annotationView) press(key string) bool {
	if lines, ok := motion(key, v.page()); ok {
		v.cursor = min(max(v.cursor+lines, 0), len(v.rows)-1)
		return true
	}
	switch key {
	case "Home":
		v.cursor = 0
	case "End":
		v.cursor = len(v.rows) - 1
	case "H", "Tab", "Backtab":
		v.goToHot(key)
	case "Enter", "Right":
		v.follow()
	case "Esc", "Left":
		if last := len(v.jumps) - 1; last >= 0 {
			v.goTo(v.rowOf[v.jumps[last]])
			v.jumps = v.jumps[:last]
		} else {
			v.back()
		}
	case "/":
		from := v.cursor
		v.search(func(text string) {
			v.marked, v.cursor = text, from
			v.findMarked(0, 1)
		})
	case "n":
		v.findMarked(1, 1)
	case "N":
		v.findMarked(-1, -1)
	default:
		return v.shift.press(key) || v.pressLayout(key)
	}
	return true
}

func (v *annotationView) goToHot(key string) {
	at := slices.Index(v.hot, v.cursor)
	switch {
	case len(v.hot) == 0:
		v.say("No sample fell in its own code.")
	case key == "H" || at < 0:
		v.goTo(v.hot[0])
	case key == "Tab":
		v.goTo(v.hot[(at+1)%len(v.hot)])
	default:
		v.goTo(v.hot[(at+len(v.hot)-1)%len(v.hot)])
	}
}

func (v *annotationView) isMarked(row int) bool {
	return v.marked != "" && strings.Contains(v.rows[row].Text, v.marked)
}

// findMarked moves to the next match in a direction. It starts skip rows from the cursor, and wraps around.
func (v *annotationView) findMarked(skip, direction int) {
	for i := range v.rows {
		if row := (v.cursor + skip + i*direction + 2*len(v.rows)) % len(v.rows); v.isMarked(row) {
			v.goTo(row)
			return
		}
	}
	v.say("Nothing matches. / searches.")
}

// pressLayout handles the keys that lay the rows out anew. The choice lasts for later functions.
func (v *annotationView) pressLayout(key string) bool {
	layout := v.layout
	switch key {
	case "s", "S":
		if v.NoLines != nil {
			v.say("There is no source: %v", v.NoLines)
			return true
		}
		layout.Source = layout.Source != (key == "s")
		layout.SourceOnly = key == "S" && !layout.SourceOnly
	case "p":
		layout.Percent.Global = !layout.Percent.Global
	case "#":
		layout.Samples, layout.Period = !layout.Samples, false
	case "v":
		v.pressEvent("Tab")
	default:
		return false
	}
	v.relayOut(layout)
	return true
}

func (v *annotationView) relayOut(layout listing.Options) {
	event, all, at := v.selection.Event, v.totals(), v.instruction()
	v.await(func() func() {
		s := newAnnotationRows(v.Annotation, event, all, layout)
		return func() {
			line := v.cursor - v.scroll
			v.annotationRows, v.options.Listing = s, layout
			v.cursor = v.rowOf[at]
			v.scroll = v.cursor - line
		}
	})
}

// follow goes where the instruction at the cursor leads or, from a source line, to its hottest instruction.
func (v *annotationView) follow() {
	here := v.rows[v.cursor].Instructions
	if v.showsSourceOnly() {
		v.pressLayout("S")
		return
	}
	if here == nil || v.Instructions[here[0]].Destination == nil {
		v.say("This is no call or jump with a known target.")
		return
	}
	to := v.Instructions[here[0]].Destination
	if to.Function == v.Function {
		v.jumps = append(v.jumps, here[0])
		v.goToAddress(to.Address)
		return
	}
	callee := &annotationView{Browser: v.Browser, samples: v.samples}
	event, all, layout := v.selection.Event, v.totals(), v.layout
	v.await(func() func() {
		err := callee.load(to.Function, event, all, layout)
		return func() {
			if err != nil {
				v.say("Can't annotate %s: %v", to.Function.Name(v.options.Report.Names), err)
				return
			}
			v.open(callee)
			callee.goToAddress(to.Address)
		}
	})
}

func (v *annotationView) goToAddress(address uint64) {
	i, _ := v.IndexOf(address)
	v.goTo(v.rowOf[i])
}

// scrollToCursor also keeps the page full.
func (v *annotationView) scrollToCursor() {
	v.scroll = max(min(v.scroll, v.cursor, len(v.rows)-v.page()), v.cursor-v.page()+1, 0)
}

// click selects a row, and on the selected one is Enter.
func (v *annotationView) click(_, y int) {
	switch row := v.scroll + y - 1; {
	case y < 1 || row >= len(v.rows):
	case row == v.cursor:
		v.follow()
	default:
		v.cursor = row
	}
}
