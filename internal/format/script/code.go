package script

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/profile"
)

const unknown = "[unknown]"

// A frameText is a frame's names, made once.
type frameText struct {
	symbol, path string // escaped
	line         string // "" if it is not known
	start        dso.Offset
	named        bool
	inlined      bool
	mapped       bool
}

func (w *textWriter) frame(id profile.FrameID) *frameText {
	if int(id) < len(w.frames) && w.frames[id] != nil {
		return w.frames[id]
	}
	f := w.stream.Frame(id)
	symbol, _ := w.filter.Name(f)
	text := &frameText{
		symbol: printable.String(cmp.Or(symbol.Name, unknown)), path: printable.String(pathOf(f.File)),
		start: f.Offset, named: f.Symbol != "", inlined: f.Inlined, mapped: f.File != nil,
	}
	if source := f.Source; source != "" {
		if !w.Report.FullSourcePath {
			source = path.Base(source)
		}
		text.line = fmt.Sprintf("%s:%d", printable.String(source), f.Line)
	}
	w.frames = append(w.frames, make([]*frameText, max(int(id)+1-len(w.frames), 0))...)
	w.frames[id] = text
	return text
}

// pathOf takes nil for an address where nothing was mapped.
func pathOf(f *dso.File) string {
	switch {
	case f == nil:
		return unknown
	case f.Kind == dso.Kernel: // its recorded path ends in the name of its anchor
		return f.Name
	}
	return cmp.Or(f.Path, f.Name)
}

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
			line.at, line.fields = at, fields
			line.text = append(w.appendLocation(append(line.text[:0], '\t'), at, w.frameInStack(stack[i:]), fields), '\n')
		}
		b = append(b, line.text...)
	}
	return b
}

// frameInStack returns a stack's first frame. An inlined one gets the start of the function that holds it.
func (w *textWriter) frameInStack(stack []profile.Location) *frameText {
	frame := w.frame(stack[0].Frame)
	if !frame.inlined {
		return frame
	}
	inlined := *frame
	if i := slices.IndexFunc(stack, func(at profile.Location) bool { return !w.frame(at.Frame).inlined }); i >= 0 {
		inlined.start = w.frame(stack[i].Frame).start
	}
	return &inlined
}

// appendLocation appends an address and its names.
func (w *textWriter) appendLocation(b []byte, at profile.Location, frame *frameText, fields fieldSet) []byte {
	b = w.appendNames(appendHex(b, uint64(at.Address), 16), at, frame, fields)
	switch {
	case !fields.has(fieldSourceLine) || !frame.mapped:
	case frame.line != "":
		b = append(append(b, "\n  "...), frame.line...)
	default:
		b = fmt.Appendf(b, "\n  %s[%x]", path.Base(frame.path), uint64(at.Offset))
	}
	if frame.inlined {
		b = append(b, " (inlined)"...)
	}
	return b
}

func (w *textWriter) appendNames(b []byte, at profile.Location, frame *frameText, fields fieldSet) []byte {
	if fields.has(fieldSymbol) {
		b = frame.appendSymbol(append(b, ' '), at.Offset, fields.has(fieldSymbolOffset))
	}
	if fields.has(fieldDSO|fieldDSOOffset) && !frame.inlined {
		b = frame.appendFile(b, at.Offset, fields.has(fieldDSOOffset))
	}
	return b
}

func (f *frameText) appendSymbol(b []byte, offset dso.Offset, withOffset bool) []byte {
	if b = append(b, f.symbol...); withOffset && f.named {
		b = appendHex(append(b, "+0x"...), uint64(offset-f.start), 0)
	}
	return b
}

func (f *frameText) appendFile(b []byte, offset dso.Offset, withOffset bool) []byte {
	if b = append(append(b, " ("...), f.path...); withOffset && f.mapped {
		b = appendHex(append(b, "+0x"...), uint64(offset), 0)
	}
	return append(b, ')')
}
