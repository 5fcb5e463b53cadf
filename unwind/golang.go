package unwind

import (
	"bytes"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
)

// isGoCode reports whether pc is in a Go function.
func (t *Table) isGoCode(pc addr.ELF) bool {
	functions := t.golang()
	return functions != nil && functions.Holds(pc)
}

// goFunction returns the name of the Go function at pc, or nil.
func (t *Table) goFunction(pc addr.ELF) []byte {
	if !t.isGoCode(pc) {
		return nil
	}
	functions := t.golang()
	return functions.Name(functions.Index(pc))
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

// goRule is the rule where a Go function has lowered the stack pointer by size.
// With a link register, the return address is saved at the bottom of the frame.
func (a *isa) goRule(m *cfi.Machine, size int64) rule {
	m.Row = cfi.Row{CFA: cfi.Rule{Kind: cfi.InRegister, Register: a.sp, Offset: size}}
	if a.ra == a.pc {
		m.CFA.Offset += 8
		m.Registers[a.ra] = cfi.Rule{Kind: cfi.AtOffset, Offset: -8}
	} else if size > 0 {
		m.Registers[a.ra] = cfi.Rule{Kind: cfi.AtOffset, Offset: -size}
	}
	m.Deepest = m.CFA.Offset
	a.addGoFramePointer(&m.Row)
	return a.compile(m, &cfi.FDE{CIE: cfi.CIE{ReturnAddress: uint64(a.ra)}})
}

// addGoFramePointer adds what Go's CFI leaves out: a function with a frame saves
// the frame pointer just below the return address.
func (a *isa) addGoFramePointer(row *cfi.Row) {
	ra := row.Registers[a.ra]
	if ra.Kind == cfi.AtOffset && row.CFA.Offset > 8 && row.Registers[a.fp].Kind == cfi.Unspecified {
		row.Registers[a.fp] = cfi.Rule{Kind: cfi.AtOffset, Offset: ra.Offset - 8}
	}
}
