package profile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

const arm64Calls = `
leaf:	.cfi_startproc
	nop
	ret
	.cfi_endproc
middle:	.cfi_startproc
	stp x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset 29, -16
	.cfi_offset 30, -8
	mov x29, sp
	bl leaf
	nop
	ldp x29, x30, [sp], #16
	ret
	.cfi_endproc
outer:	bl middle
	ret
	.type leaf, %function; .size leaf, middle-leaf
	.type middle, %function; .size middle, outer-middle
	.type outer, %function; .size outer, .-outer
`

// A chain of frame records lacks the caller of a function that has made none.
func TestLinkRegisterGivesALeafItsCaller(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "p.s"), []byte(arm64Calls), 0o600))
	testenv.Run(t, dir, "aarch64-linux-gnu-gcc", "-shared", "-nostdlib", "p.s", "-o", "p")
	start := addressesIn(t, filepath.Join(dir, "p"))
	leaf, inMiddle, inOuter := start["leaf"], start["middle"]+12, start["outer"]+4

	h := chainHeader()
	h.Arch, h.Events[0].UserRegs = "aarch64", 1<<29|1<<30
	h.Events[0].SampleFields |= perfdata.SampleUserRegs
	withLink := func(period uint64, link perfdata.Address, chain ...perfdata.Address) perfdata.Record {
		s := chained(1+period, period, chain...)
		s.UserRegs = []uint64{0, uint64(link)}
		return s
	}
	const signature = 0x2b << 48
	p := profileOf(t, h, profile.Options{Search: dso.Search{SymFS: dir}, Stacks: true},
		mmap(1, 1, 0x10000, 0x10000, "/p"),
		withLink(1, inMiddle, inUser, leaf, inOuter),
		withLink(2, inMiddle|signature, inUser, leaf, inOuter),
		withLink(4, inMiddle, inKernel, 0xa, inUser, leaf, inOuter),
		withLink(8, inMiddle, inUser, inMiddle, inOuter), // the register is stale
		withLink(16, inOuter, inUser, start["middle"]),   // the record isn't made yet
	)
	expectStacks(t, p, map[string]uint64{"leaf middle outer": 3, "ka leaf middle outer": 4, "middle outer": 24})
}
