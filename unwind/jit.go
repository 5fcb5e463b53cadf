package unwind

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sort"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/obj/jit"
)

// NewJITTable returns the table of a jitdump file, by the offsets at which that
// holds its functions' code. It fails if the file has no unwinding records for a
// supported architecture. The content must stay valid as for [NewTable].
func NewJITTable(dump []byte) (*Table, error) {
	machine, functions, err := jit.ParseUnwinding(dump)
	if err != nil {
		return nil, fmt.Errorf("reading unwind rules: %w", err)
	}
	for _, a := range []*isa{&amd64, &arm64} {
		if a.machine == machine && len(functions) > 0 {
			return &Table{isa: a, image: dump, jit: functions, seed: rand.Uint64()}, nil //nolint:gosec // not a secret
		}
	}
	return nil, errors.New("the jitdump file has no unwinding records for x86-64 or arm64")
}

func (t *Table) jitFunction(off Offset) (jit.Unwinding, bool) {
	i := sort.Search(len(t.jit), func(i int) bool { return t.jit[i].End > off })
	if i == len(t.jit) || off < t.jit[i].Start {
		return jit.Unwinding{}, false
	}
	return t.jit[i], true
}

// jitRule is [Table.rule] for a jitdump file. A function's offset stands for its address.
func (t *Table) jitRule(m *cfi.Machine, off Offset) rule {
	code, ok := t.jitFunction(off)
	if !ok {
		return framePointerRule
	}
	fde, ok := cfi.FindInEHFrame(code.EHFrame, addr.ELF(code.Start)+addr.ELF(code.Distance), addr.ELF(off))
	if !ok || !m.Run(&fde, addr.ELF(off)) {
		return framePointerRule
	}
	return t.isa.compile(m, &fde)
}
