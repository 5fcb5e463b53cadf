package profile

import (
	"cmp"
	"slices"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// Options says which samples to keep and what to tell apart. The zero value
// keeps all, by event, command and symbol.
type Options struct {
	// Search says where to look for the recorded files.
	Search dso.Search
	// Cache, unless nil, holds the symbols that were loaded for earlier recordings.
	Cache *Cache

	// Named reports whether a file's symbols are wanted; nil wants all. The
	// samples in any other file become one frame, and it is never opened. The
	// argument is nil for addresses where nothing was mapped.
	Named func(*dso.File) bool

	// ByThread and ByCPU tell apart the samples of threads that have one name, and of CPUs.
	ByThread, ByCPU bool
	// Labels tell apart the samples that differ in any of them.
	Labels []Label
	// UnresolvedByFunction moves an address that has no symbol to the start of
	// its function, where the file's unwind tables tell that.
	UnresolvedByFunction bool

	// ByLine and ByAddress divide a function's frame by source line, and by instruction.
	ByLine, ByAddress bool

	// Stacks keeps call chains, unwinding them where the recording has stack dumps.
	Stacks bool
	// Inline adds to stacks the functions that were inlined.
	Inline bool
	// DWARFOnly passes over the lines and inlined calls in a stripped Go program's own tables.
	DWARFOnly bool
	// MaxStack keeps the innermost so many addresses of a stack; 0 keeps 4096.
	MaxStack int

	// ReferenceStacks gives a sample without a stack that of its thread's last sample with one, if that was in the same function.
	ReferenceStacks bool
	// StitchLBR adds to the CPU's record of open calls the outer ones that the thread's last sample had.
	// It can be misled, as by longjmp.
	StitchLBR bool
	// Branches says what becomes of branch records.
	Branches BranchUse

	// Weigh, unless nil, gives each sample's period in place of the recorded one. Like [Label.Value], it must be quick and pure.
	Weigh func(*perfdata.Sample) uint64
	// CPUs and Times, unless empty, drop the samples that are outside them.
	CPUs  []int
	Times []TimeRange

	// CPUTime makes [Read] measure [Stats.CPUTime].
	CPUTime bool

	// Workers is the number of goroutines that resolve samples; 0 is about one for each CPU, up to 16.
	Workers int

	// Progress, unless nil, is called with [perfdata.Reader.Progress] after each
	// chunk of the input, on the goroutine that called [Read] or [Stream.Samples].
	Progress func(done, total int64)
}

// countsAddresses reports whether samples without stacks are told apart by more than their function.
func (o *Options) countsAddresses() bool { return !o.Stacks && (o.ByLine || o.ByAddress) }

// defaultMaxStack is deeper than the largest stack dump can hold.
const defaultMaxStack = 4096

func (o *Options) maxStack() int { return cmp.Or(max(o.MaxStack, 0), defaultMaxStack) }

func (o *Options) needsDWARF() bool { return o.ByLine || o.Stacks && o.Inline }

// keeps needs Times as [Union] returns them.
func (o *Options) keeps(s *perfdata.Sample) bool {
	if len(o.CPUs) > 0 && !slices.Contains(o.CPUs, int(s.CPU)) {
		return false
	}
	if len(o.Times) == 0 || s.Time == 0 {
		return true
	}
	i, _ := slices.BinarySearchFunc(o.Times, s.Time, func(r TimeRange, time uint64) int { return cmp.Compare(r.To, time) })
	return i < len(o.Times) && o.Times[i].From <= s.Time
}
