package unwind

import (
	"bytes"
	"sort"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
)

// isGoCode reports whether pc is in a Go function.
func (t *Table) isGoCode(pc addr.ELF) bool {
	functions := t.golang()
	return functions != nil && functions.Entry(0) <= pc && pc < functions.Entry(functions.Len())
}

// goFunction returns the name of the Go function at pc, or nil.
func (t *Table) goFunction(pc addr.ELF) []byte {
	if !t.isGoCode(pc) {
		return nil
	}
	functions := t.golang()
	return functions.Name(sort.Search(functions.Len(), func(i int) bool { return functions.Entry(i+1) > pc }))
}

// goRuntimeMethod knows the functions of Go's runtime that begin a stack or
// switch to another, of which their CFI says nothing.
func goRuntimeMethod(function []byte, returned bool) (m method, special bool) {
	switch string(bytes.TrimSuffix(function, []byte(".abi0"))) {
	case "runtime.goexit", "runtime.mstart", "runtime.rt0_go":
		return outermost, true
	case "runtime.mcall", "runtime.morestack", "runtime.clone":
		return outermost, returned
	case "runtime.systemstack", "runtime.asmcgocall", "runtime.nanotime1", "runtime.walltime", "time.now", "runtime.vgetrandom1":
		return byForeignFrame, returned
	}
	return 0, false
}

// addGoFramePointer adds what Go's CFI leaves out: a function with a frame saves
// the frame pointer just below the return address.
func (a *isa) addGoFramePointer(row *cfi.Row) {
	ra := row.Registers[a.ra]
	if ra.Kind == cfi.AtOffset && row.CFA.Offset > 8 && row.Registers[a.fp].Kind == cfi.Unspecified {
		row.Registers[a.fp] = cfi.Rule{Kind: cfi.AtOffset, Offset: ra.Offset - 8}
	}
}
