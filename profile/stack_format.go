package profile

import (
	"math/bits"

	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// A stackFormat says where an event's samples keep their user stack.
type stackFormat struct {
	hasAllBranches   bool
	dumpsStack       bool // perf record --call-graph dwarf
	branchesAreCalls bool // perf record --call-graph lbr
	hasLinkRegister  bool // perf record -g on arm64
	linkSlot         int  // in the sample's registers

	arch      unwind.Arch
	knownArch bool
	registers uint64
	dumpSize  int
}

func (f *stackFormat) followsFramePointers() bool { return !f.dumpsStack && !f.branchesAreCalls }

func stackFormatsOf(h *perfdata.Header) []stackFormat {
	const (
		dump         = perfdata.SampleUserRegs | perfdata.SampleUserStack
		linkRegister = 1 << 30
	)
	arch, known := unwind.ArchOf(h.Arch)
	arm64, _ := unwind.ArchOf("aarch64")
	formats := make([]stackFormat, len(h.Events))
	for i, e := range h.Events {
		formats[i] = stackFormat{
			dumpsStack:       e.SampleFields&dump == dump,
			branchesAreCalls: e.BranchesAreCalls(),
			hasAllBranches:   hasAllBranches(e),
			hasLinkRegister:  known && arch == arm64 && e.SampleFields&perfdata.SampleUserRegs != 0 && e.UserRegs&linkRegister != 0,
			linkSlot:         bits.OnesCount64(e.UserRegs & (linkRegister - 1)),
			arch:             arch, knownArch: known, registers: e.UserRegs, dumpSize: int(e.UserStack),
		}
	}
	return formats
}
