package script

import (
	"cmp"
	"fmt"
	"path"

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

func (w *textWriter) describeFrame(id profile.FrameID) *frameText {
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

// appendLocation appends an address and its names.
func appendLocation(b []byte, at profile.Location, frame *frameText, fields fieldSet) []byte {
	b = appendNames(appendHex(b, uint64(at.Address), 16), at, frame, fields)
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

func appendNames(b []byte, at profile.Location, frame *frameText, fields fieldSet) []byte {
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
