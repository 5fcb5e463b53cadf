package perfdata

// An Event is something that was counted and sampled: the kernel's
// perf_event_attr, with the name and IDs that the recorder gave it.
type Event struct {
	Name string
	IDs  []uint64 // one for each CPU or thread that it was opened on

	Type         uint32
	Config       uint64
	Period       uint64 // a frequency in Hz under [FlagFreq]
	SampleFields SampleField
	ReadFields   ReadField
	Flags        EventFlag
	BranchFields uint64 // branch_sample_type
	UserRegs     uint64 // bit mask, in perf's register numbers
	UserStack    uint32 // bytes of stack to copy
	IntrRegs     uint64
	ClockID      int32 // meaningful under [FlagUseClockID]
}

// IsClock reports whether the event is cpu-clock or task-clock, whose periods are nanoseconds.
func (e *Event) IsClock() bool {
	const cpuClock, taskClock = 0, 1
	return e.Type == pmuSoftware && (e.Config == cpuClock || e.Config == taskClock)
}

// has reports whether the event's samples carry any of the fields.
func (e *Event) has(fields SampleField) bool { return e.SampleFields&fields != 0 }

// SampleField is a set of the fields that an event's samples carry.
type SampleField uint64

// The members of SampleField, in the kernel's order.
const (
	SampleIP SampleField = 1 << iota
	SampleTID
	SampleTime
	SampleAddr
	SampleRead
	SampleCallchain
	SampleID
	SampleCPU
	SamplePeriod
	SampleStreamID
	SampleRaw
	SampleBranchStack
	SampleUserRegs
	SampleUserStack
	SampleWeight
	SampleDataSrc
	SampleIdentifier
	SampleTransaction
	SampleIntrRegs
	SamplePhysAddr
	SampleAux
	SampleCgroup
	SampleDataPageSize
	SampleCodePageSize
	SampleWeightStruct
)

// ReadField is a set of the fields in a counter reading.
type ReadField uint64

// The members of ReadField, in the kernel's order.
const (
	ReadTimeEnabled ReadField = 1 << iota
	ReadTimeRunning
	ReadID
	ReadGroup
	ReadLost
)

// EventFlag is a set of the one-bit options of perf_event_attr.
type EventFlag uint64

// The members of EventFlag that bear on reading a recording.
const (
	FlagInherit          EventFlag = 1 << 1
	FlagExcludeUser      EventFlag = 1 << 4
	FlagExcludeKernel    EventFlag = 1 << 5
	FlagExcludeHV        EventFlag = 1 << 6
	FlagFreq             EventFlag = 1 << 10
	FlagSampleIDAll      EventFlag = 1 << 18
	FlagExcludeHost      EventFlag = 1 << 19
	FlagExcludeGuest     EventFlag = 1 << 20
	FlagExcludeUserChain EventFlag = 1 << 22
	FlagUseClockID       EventFlag = 1 << 25
	FlagContextSwitch    EventFlag = 1 << 26 // the recording has [Switch] records
	FlagWriteBackward    EventFlag = 1 << 27 // as under perf record --overwrite: the newest record comes first
	FlagNamespaces       EventFlag = 1 << 28 // the recording has [Namespaces] records
	FlagCgroup           EventFlag = 1 << 32 // the recording has [Cgroup] records
)

// HasStacks reports whether the event's samples have call chains or stack dumps.
func (e *Event) HasStacks() bool { return e.has(SampleCallchain | SampleUserStack) }

// BranchesAreCalls reports whether the event's branch records are the open calls, as under perf record --call-graph lbr.
func (e *Event) BranchesAreCalls() bool {
	const callStack = 1 << 11
	return e.has(SampleBranchStack) && e.BranchFields&callStack != 0
}
