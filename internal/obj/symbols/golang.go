package symbols

import (
	"bytes"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/pclntab"
)

// addGo adds the functions that the runtime of a Go program knows.
func (b *builder) addGo(functions *pclntab.Table, layout elffile.Layout, firstID uint32) {
	first := functions.Entry(0)
	start, _ := layout.Offset(first)
	for i := range min(functions.Len(), maxID) {
		if size := functions.Size(i); size != 0 {
			b.add(start+Offset(functions.Entry(i)-first), size, firstID+uint32(i), typed|local|repeated)
		}
	}
}

// goText is the part of a file that Go's linker has laid out.
type goText struct{ start, end Offset }

// findGoText goes by the table of functions, or else by the linker's labels.
func findGoText(names *elfNames, layout elffile.Layout) goText {
	var start, end addr.ELF
	if functions := names.functions; functions != nil {
		start, end = functions.Entry(0), functions.Entry(functions.Len())
	} else if pclntab.IsGo(names.symtab.file) {
		text, _ := symbolValue(names.symtab.symbols, "runtime.text")
		etext, _ := symbolValue(names.symtab.symbols, "runtime.etext")
		start, end = addr.ELF(text), addr.ELF(etext)
	}
	if offset, ok := layout.Offset(start); ok && start < end {
		return goText{offset, offset + Offset(end-start)}
	}
	return goText{}
}

// holds reports whether a symbol is Go's. The race detector, for one, is C++
// that Go's linker places among the Go code.
func (g goText) holds(start Offset, name []byte) bool {
	return g.start <= start && start < g.end && !bytes.HasPrefix(name, []byte("_Z")) && !bytes.HasPrefix(name, []byte("_R"))
}
