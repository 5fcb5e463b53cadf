package script

import (
	"slices"

	"github.com/perfrep/perfrep/profile"
)

// A stackLine is the text of one frame of a stack. Callers repeat, so these are cached.
type stackLine struct {
	at     profile.Location
	fields fieldSet
	text   []byte
}

const stackLineBits = 15

func (w *textWriter) appendStack(b []byte, stack []profile.Location, fields fieldSet) []byte {
	if w.stackLines == nil {
		w.stackLines = make([]stackLine, 1<<stackLineBits)
	}
	for i, at := range stack {
		const spread = 0x9e3779b97f4a7c15
		line := &w.stackLines[(uint64(at.Address)+uint64(at.Frame))*spread>>(64-stackLineBits)]
		if line.at != at || line.fields != fields {
			line.at, line.fields, line.text = at, fields, w.appendStackLine(line.text[:0], stack[i:], fields)
		}
		b = append(b, line.text...)
	}
	return b
}

// appendStackLine appends the line of a stack's first frame. The offset of an inlined one counts
// from the function that holds it, which has the same address. So the line depends on that location alone.
func (w *textWriter) appendStackLine(b []byte, stack []profile.Location, fields fieldSet) []byte {
	frame := *w.frames.get(stack[0].Frame)
	if i := slices.IndexFunc(stack, func(at profile.Location) bool { return !w.frames.get(at.Frame).inlined }); i > 0 {
		frame.start = w.frames.get(stack[i].Frame).start
	}
	return append(appendLocation(append(b, '\t'), stack[0], &frame, fields), '\n')
}
