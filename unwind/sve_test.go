package unwind

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// sveProgram has the CFI that compilers give a frame of 16 bytes and one vector: the CFA is sp + 16 + 8*VG.
const sveProgram = `
	.globl _start
_start:	.cfi_startproc
	.cfi_undefined x30
	bl vectors
	nop
	.cfi_endproc
vectors: .cfi_startproc
	.cfi_escape 0x0f, 12, 0x8f, 0, 0x11, 16, 0x22, 0x11, 8, 0x92, 46, 0, 0x1e, 0x22
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	bl leaf
	nop
	.cfi_endproc
leaf:	.cfi_startproc
	ret
	.cfi_endproc
`

func TestFrameWithSVEVectors(t *testing.T) {
	const vg, inStart, inVectors, inLeaf = 4, text + 4, text + 12, text + 16
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "sve.s", []byte(sveProgram))
	testenv.Run(t, dir, "clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "sve.s", "-o", "sve")
	table := openTable(t, filepath.Join(dir, "sve"))
	start, _ := table.file.Loads.Offset(table.entryPoint())
	dump, _ := binary.Append(nil, binary.LittleEndian, append(make(words, vg), 0, inStart))
	for name, regs := range map[string]Registers{
		"by VG":                PerfRegisters(ARM64, 1<<arm64VG|7<<arm64LR, words{inVectors, stack, inLeaf, vg}),
		"by the frame pointer": PerfRegisters(ARM64, 15<<arm64FP, words{stack + 8*vg, inVectors, stack, inLeaf}),
	} {
		frames, end := new(Walker).Walk(nil, &regs, &Snapshot{stack, dump}, &process{table, start}, 0)
		if want := []Frame{{inLeaf, false}, {inVectors, true}, {inStart, true}}; !slices.Equal(frames, want) || end != Complete {
			t.Errorf("%s: got %#v, %v", name, frames, end)
		}
	}
}
