package unwind

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/jit"
	"github.com/perfrep/perfrep/internal/obj/pclntab"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Table holds the unwind rules of one ELF file or jitdump file. It reads them when
// they are needed, and is safe for concurrent use.
type Table struct {
	isa   *isa // nil if the file's architecture isn't supported
	image []byte
	seed  uint64 // for hashing

	// Of an ELF file.
	file   *elffile.File
	frames *cfi.Table
	golang func() *pclntab.Table

	jit []jit.Unwinding // of a jitdump file, which has some
}

// NewTable returns the table of an executable, a shared library or the vdso.
// If the binary has no rule for an address, debug is called, at most once, for
// the separate debug file. It may be nil or return nil. Both images must stay
// valid while the Table, or a Walker that has met it, is used.
func NewTable(binary []byte, debug func() []byte) (*Table, error) {
	file, err := elffile.Parse(binary)
	if err != nil {
		return nil, fmt.Errorf("reading unwind rules: %w", err)
	}
	t := &Table{isa: isaOf(file), image: binary, file: file, seed: rand.Uint64()} //nolint:gosec // not a secret
	t.frames = cfi.New(file, func() *elffile.File {
		if debug == nil {
			return nil
		}
		f, _ := elffile.Parse(debug()) // a damaged debug file describes nothing
		return f
	})
	t.golang = sync.OnceValue(func() *pclntab.Table {
		if !pclntab.IsGo(file) {
			return nil
		}
		return pclntab.Find(file)
	})
	return t, nil
}

func isaOf(f *elffile.File) *isa {
	for _, a := range []*isa{&amd64, &arm64} {
		if f.Machine == a.machine && f.Class == elf.ELFCLASS64 && f.ByteOrder == binary.LittleEndian {
			return a
		}
	}
	return nil
}

// ReturnInLinkRegister reports whether, at an arm64 instruction, the return
// address is in x30 and x29 doesn't point to a frame record that holds it. A
// chain of frame pointers that starts there misses the function's caller. It is
// false once a function has saved x30 outside a record, since a call may have
// overwritten the register.
func (t *Table) ReturnInLinkRegister(off Offset) bool {
	return t.isa == &arm64 && mmap.OrElse(false, func() bool { return t.returnInLinkRegister(off) })
}

func (t *Table) returnInLinkRegister(off Offset) bool {
	r := t.rule(new(cfi.Machine), off, false)
	if r.method != byOffsets && r.method != byRow || r.isSignal() {
		return false
	}
	if slot, saved := r.slot(arm64LR); saved {
		record, hasRecord := r.slot(arm64FP)
		return hasRecord && record == slot-8 && t.outsideFrameRecord(off)
	}
	return r.method == byOffsets || r.full.Registers[arm64LR].Kind == cfi.Unspecified || r.full.Registers[arm64LR].Kind == cfi.Same
}

// rule finds the rule for the instruction that holds an offset. If returned is
// set, that is the last byte of a call.
func (t *Table) rule(m *cfi.Machine, off Offset, returned bool) rule {
	if t.jit != nil {
		return t.jitRule(m, off)
	}
	pc, ok := t.file.Loads.Address(off)
	if !ok || uint64(off) >= uint64(len(t.image)) {
		return rule{}
	}
	at := int(off)
	if returned {
		at++
	}
	fde, described := t.frames.Find(pc)
	// Code is read only when it might matter, since that faults its pages in.
	if (!described || fde.CIE.Signal || pc+1 == fde.End) && t.isa.inTrampoline(t.image, at) {
		return rule{method: bySignalContext}
	}
	name := t.goFunction(pc)
	if method, special := goRuntimeMethod(name, returned); special {
		return rule{method: method}
	}
	switch {
	case described && t.isa == &arm64 && isLazyBinder(m, &fde):
		return lazyBinderRule(m, &fde, pc)
	case name != nil && !described:
		if size, ok := t.golang().FrameSize(pc); ok && !t.atEntryPoint(pc, true) {
			return t.isa.goRule(m, size)
		}
	}
	switch {
	case t.atEntryPoint(pc, described):
		return rule{method: outermost}
	case returned && name == nil && (!described || pc+1 == fde.End) && t.beginsUncalled(pc+1, at):
		return rule{method: coroutineEnd}
	case !described:
		return t.ruleWithoutCFI(pc, at, returned)
	case !m.Run(&fde, pc):
		return rule{method: damaged}
	case name != nil:
		t.isa.addGoFramePointer(&m.Row)
	}
	return t.isa.compile(m, &fde)
}

// beginsUncalled reports whether a function begins at a return address, and no call
// comes before it. makecontext and its like put one at the bottom of a new stack.
func (t *Table) beginsUncalled(pc addr.ELF, at int) bool {
	fde, described := t.frames.Find(pc)
	return described && fde.Start == pc && !t.isa.afterCall(t.image[:at])
}

// ruleWithoutCFI finds the rule for code that has no CFI.
func (t *Table) ruleWithoutCFI(pc addr.ELF, at int, returned bool) rule {
	for _, name := range []string{".plt", ".plt.sec", ".plt.got", ".iplt"} {
		if s := t.file.Section(name); s != nil && uint64(pc-s.Addr) < uint64(len(s.Data())) && !returned {
			return t.isa.stub(s.Data(), int(pc-s.Addr))
		}
	}
	r := t.isa.infer(t.image, at, returned)
	r.guessed = true
	return r
}

func (t *Table) entryPoint() addr.ELF {
	const field = 24
	return addr.ELF(binary.LittleEndian.Uint64(t.image[field:]))
}

// atEntryPoint reports whether pc is in the few instructions with which a program
// starts. The dynamic linker's have no CFI, and others' may miss the first.
func (t *Table) atEntryPoint(pc addr.ELF, described bool) bool {
	entry := t.entryPoint()
	if entry == 0 || pc-entry >= t.isa.entrySize || described && pc != entry {
		return false
	}
	if _, hasCFI := t.frames.Find(entry); hasCFI && pc != entry {
		return false // some other function follows _start
	}
	// Old linkers give a library the start of its .text as an entry point, as does
	// perf inject to a JIT function. Unlike the first, the dynamic linker has no
	// .init, and unlike the second it has a .dynamic.
	text := t.file.Section(".text")
	return text == nil || text.Addr != entry || t.file.Type == elf.ET_EXEC ||
		t.file.Section(".interp") != nil || t.file.Section(".init") == nil && t.file.Section(".dynamic") != nil
}

// canBeReturnedTo reports whether a return address makes sense, given the
// offset of the byte before it.
func (t *Table) canBeReturnedTo(off Offset) bool {
	if t.jit != nil {
		return true // a runtime patches its code after it has dumped it
	}
	if uint64(off) >= uint64(len(t.image)) {
		return false
	}
	if t.isa.afterCall(t.image[:off+1]) || t.isa.inTrampoline(t.image, int(off)+1) {
		return true
	}
	// Go's runtime makes up the return addresses of goroutines and of preemptions.
	pc, _ := t.file.Loads.Address(off)
	return t.isGoCode(pc)
}

// inTrampoline reports whether an instruction is one of a signal trampoline's.
func (a *isa) inTrampoline(text []byte, at int) bool {
	for _, t := range a.trampolines {
		for _, start := range [...]int{at, at - len(t.load)} {
			if hasCode(text, start, t.load) && hasCode(text, start+len(t.load), t.call) {
				return true
			}
		}
	}
	return false
}

func hasCode(text []byte, at int, code string) bool {
	return at >= 0 && at <= len(text) && bytes.HasPrefix(text[at:], []byte(code))
}
