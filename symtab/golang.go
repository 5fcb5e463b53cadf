package symtab

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/pclntab"
)

// UsesGoTables reports whether lines and inlined calls come from a Go program's own tables, for want of DWARF.
func (t *Table) UsesGoTables() bool { return t.LoadDWARF() == nil && t.debug.Load().golang != nil }

// goDebugInfo returns the lines and inlined calls that a Go program keeps for its own tracebacks, or nil.
func (t *Table) goDebugInfo() *debugInfo {
	image := t.image
	if image == nil && t.file != nil && t.file.Kind == dso.Binary {
		found, _ := t.loader.finder.Find(t.file) // Load tells why it is missing
		image = found.Binary.Data
	}
	f, err := elffile.Parse(image)
	if err != nil {
		return nil
	}
	table := pclntab.Find(f)
	if table == nil {
		return nil
	}
	return &debugInfo{golang: table, layout: f.Loads, images: [][]byte{image}}
}

// appendGoFrames appends all the frames at an address, or none.
func appendGoFrames(dst []Frame, table *pclntab.Table, address addr.ELF, detail Detail) []Frame {
	for call, ok := table.CallAt(address); ok; call = call.Caller() {
		var frame Frame
		if detail&SourceLines != 0 {
			frame.Source, frame.Line = call.Place()
		}
		if detail&LineOffsets != 0 && (call.Inlined() == "" || detail&InlinedCalls != 0) {
			frame.StartLine = call.StartLine()
		}
		if call.Inlined() == "" || detail&InlinedCalls == 0 {
			return append(dst, frame)
		}
		frame.Symbol, frame.Plain, frame.Inlined = call.Inlined(), true, true
		dst = append(dst, frame)
	}
	return dst
}
