// Package profile reads a recording and sums its samples by where they fell.
//
// [Read] follows the recording's threads and mappings, finds the mapped files,
// unwinds stack dumps and names the addresses. Its [Profile] has raw symbols and
// integer weights, in no order. Package report makes sorted rows of that, and a
// [Sum] adds up several. A [Stream] gives the same samples one by one, in order
// of time.
package profile

import (
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/unwind"
)

// A Profile is the samples of a recording, resolved and summed. Its sums don't
// depend on how the work was divided, but the order of Samples and Frames does.
//
// The periods of all its samples together fit in 64 bits. An event whose recorded
// periods don't is listed in Damage, and each of its samples has a period of 1.
type Profile struct {
	Header  *perfdata.Header
	Samples []Sample
	Frames  []Frame

	// Labels has the names of [Options.Labels], and each of LabelSets a value for each of those.
	Labels    []string
	LabelSets [][]LabelValue

	// Branches and Blocks are filled in under [CountBranches].
	Branches []BranchCount
	Blocks   []BlockCount

	// Files lists everything that was mapped, sampled or not.
	Files []*dso.File
	// Comms lists every name that a thread had, sampled or not.
	Comms []string
	// Unnamed tells why a file has frames without a symbol, where that is known.
	Unnamed map[*dso.File]error
	// PassedOver lists the damaged debug files that names or inlined calls may be missing for.
	PassedOver []error

	Stats Stats
	// Damage describes each part of the input that couldn't be read; see [ErrDamaged].
	Damage []error
	// Outliers describes each sample whose period dwarfs the rest of its event's,
	// as after a changed byte. It is counted all the same.
	Outliers []error
}

// A Sample is a sum of recorded samples that agree in all that [Options] asked
// to tell apart. A profile may have several that agree with each other.
type Sample struct {
	Event  int // index in the header's events
	Thread *Thread
	CPU    int32   // -1 unless recorded and asked for
	Labels int32   // an index in [Profile.LabelSets], if there are labels
	Frame  FrameID // the function that was running; never an inlined one

	// Stack is the call chain, innermost first, under [Options.Stacks]. It
	// normally begins with Frame's function, after any that were inlined there.
	Stack []FrameID

	Count  uint64 // recorded samples
	Period uint64 // the sum of their periods
}

// A Thread is a thread during the time that it had one name. Without
// [Options.ByThread] it stands for all that had this name.
type Thread struct {
	Comm     string
	LastComm string // the name that it ended with; of several, the longest

	// The rest is set only under [Options.ByThread].
	PID, TID    int32
	ProcessComm string // the name that its process ended with
}

// FrameID is an index in [Profile.Frames].
type FrameID uint32

// A Frame is a function, or an address that has no name. A profile may have
// several that are equal.
type Frame struct {
	File *dso.File // nil where nothing was mapped

	Symbol string // as the file spells it, so perhaps mangled; empty when unknown
	Mode   perfdata.CPUMode
	Plain  bool // Symbol must not be demangled, as with Go's main.cold
	// Inlined marks a function whose code is part of the next frame's.
	Inlined bool
	// Size is the symbol's, in bytes. It is 0 for an inlined function, and from 4 GiB up.
	Size uint32

	// Offset is the symbol's start, or else the address itself: an offset in
	// File, or with no File a virtual address. It is 0 for an inlined function,
	// and throughout a file whose symbols weren't asked for.
	Offset dso.Offset
	// Address is the offset of the instruction, under [Options.ByAddress].
	Address dso.Offset

	// Source and Line are set under [Options.ByLine], where they are known. In
	// a stack, each frame but the innermost has the line of its call.
	Source string
	Line   int
	// StartLine is where the function is declared. It needs [Options.Stacks] and [Options.Inline] too.
	StartLine int

	// Branch is set under [BranchHistory], in the frame of a branch's source.
	Branch TakenBranch
}

// Stats counts what a recording held, before any filter.
type Stats struct {
	Records map[perfdata.RecordType]uint64

	// Lost counts what the kernel dropped while recording, as from a full buffer.
	Lost uint64
	// LostSamples is the part of Lost that the recording states to be samples,
	// by index in the header's events, or -1 where that is unknown. Its sum is
	// perf's "Total Lost Samples". Before 6.1, perf seldom states any.
	LostSamples map[int]uint64

	// Duration is the time that the records span, and Throttled the part of it in
	// which the kernel had paused some counter. They are 0 without times.
	Duration, Throttled time.Duration
	// Start is the time at which Duration begins. A [Sum] has none.
	Start uint64
	// CPUTime is how long the recorded threads ran, under [Options.CPUTime], and MostRunning the
	// most that ran at once. Without switch records, MostRunning is 0, and CPUTime is an
	// estimate from the samples of a clock or of cycles, or else 0.
	CPUTime     time.Duration
	MostRunning int

	// Unwinds counts the stack dumps that were unwound, by how the walk ended.
	Unwinds map[unwind.End]uint64
	// Chains counts the frame-pointer chains of the samples that [Read] kept.
	Chains ChainStats
}
