package saved

import (
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/report"
)

// A rowKeys is the keys of a row, spelled as a report shows them.
type rowKeys struct {
	comm            string
	thread, process report.Task
	cpu             int32
	labels          []report.Label
	frameKeys
}

// A frameKeys is the keys of a row that make a frame.
type frameKeys struct {
	dso, symbol      string
	level            byte // see [report.Location.Level]
	inlined          bool
	offset           dso.Offset // in the symbol
	srcline, srcfile string
}

// noKeys is a row before any of its keys is known.
var noKeys = rowKeys{cpu: -1}

// pin sets a key that a filter left one value.
func (p *rowKeys) pin(key report.Field, value string) {
	switch key {
	case report.Comm:
		p.comm = value
	case report.DSO:
		p.dso = value
	case report.Symbol:
		p.symbol = value
	}
}

// withSymbolOffset returns p with the symbol and the offset of a text such as main+0x1f.
func (p rowKeys) withSymbolOffset(text string) rowKeys {
	p.symbol, p.inlined = strings.CutSuffix(text, " (inlined)")
	if i := strings.LastIndexByte(p.symbol, '+'); i > 0 {
		if offset, ok := parseAddress(p.symbol[i+1:]); ok {
			p.symbol, p.offset = p.symbol[:i], offset
		}
	}
	return p
}
