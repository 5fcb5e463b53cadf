package webpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/number/intern"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

// A frame is what a page shows of a function. Those that are equal share a row.
type frame struct {
	name, file   string
	offset, line string // what the sort keys add to the name
	marks        int
}

// The marks of a frame, as in assets/decode.js.
const (
	markKernel = 1 << iota
	markInlined
	markUnnamed
	markFile   // it stands for a file, in the place of callers
	markHidden // the filter hides it, so the page has only some of its samples
)

func compareFrames(a, b frame) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.offset, b.offset), cmp.Compare(a.line, b.line), cmp.Compare(a.file, b.file), cmp.Compare(a.marks, b.marks))
}

// A stackMaker turns the stacks of one profile into those of a page.
type stackMaker struct {
	index   *report.Index
	columns []report.Field
	all     *intern.Table[frame]
	numbers []int32 // by FrameID: 1 + its number in all, or 0 until it is met
	stack   []int32
}

func (m *stackMaker) number(id profile.FrameID) int32 {
	if m.numbers[id] == 0 {
		m.numbers[id] = 1 + m.all.Number(m.describe(id))
	}
	return m.numbers[id] - 1
}

func (m *stackMaker) describe(id profile.FrameID) frame {
	row := m.index.Row(0, id)
	f := frame{name: printable.String(row.Symbol.Name), file: printable.String(row.DSO)}
	if f.name == "" {
		f.name, f.marks = fmt.Sprintf("%#x", uint64(row.Symbol.Offset)), markUnnamed
	}
	if row.Symbol.Level == 'k' || row.Symbol.Level == 'g' {
		f.marks |= markKernel
	}
	if row.Symbol.Inlined {
		f.marks |= markInlined
	}
	if !m.index.ShowsFrame(id) {
		f.marks |= markHidden
	}
	for _, key := range m.columns {
		switch {
		case key == report.SourceLine || key == report.SourceFile:
			f.line += " " + printable.String(row.Text(key))
		case key == report.SymbolOffset && f.marks&(markInlined|markUnnamed) == 0:
			f.offset = printable.String(row.Text(key)[len(row.Symbol.Name):])
		}
	}
	return f
}

// stackOf returns a sample's frames, outermost first. They are valid until the next call.
// Without callers, the function is put under its file, which gives such a recording a graph.
func (m *stackMaker) stackOf(s *profile.Sample, withCallers bool) []int32 {
	own := m.number(s.Frame)
	sampled := m.all.Values[own]
	if m.stack = m.stack[:0]; !withCallers {
		m.stack = append(m.stack, m.all.Number(frame{name: sampled.file, file: sampled.file, marks: markFile | sampled.marks&markKernel}))
	}
	innermost := int32(-1) // of those that aren't inlined
	for _, id := range slices.Backward(s.Stack) {
		n := m.number(id)
		if m.stack = append(m.stack, n); m.all.Values[n].marks&markInlined == 0 {
			innermost = n
		}
	}
	// A chain may be empty, or start where the CPU had got to after the sampled instruction.
	if innermost != own && (innermost < 0 || m.all.Values[innermost].name != sampled.name || m.all.Values[innermost].file != sampled.file) {
		m.stack = append(m.stack, own)
	}
	return m.stack
}
