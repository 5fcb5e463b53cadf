package perfdata

// A Sample is the state of a thread when its event's counter overflowed.
// Fields that the event doesn't record are zero unless said otherwise.
// perf_event_open(2) describes each.
type Sample struct {
	Moment
	Event    int // index in [Header.Events]
	Mode     CPUMode
	IP       Address
	PID, TID int32   // -1 when not recorded
	CPU      int32   // -1 when not recorded
	Period   uint64  // the event's own when not recorded
	Addr     Address // of the data

	// [Cursor.Next] leaves the fields from here on to [Cursor.Expand].
	// The slices are reused for the next sample.

	Counters  []Counter
	Callchain []Address // innermost first, with markers such as [ContextUser]
	Raw       []byte
	Branches  []Branch // newest first
	UserRegs  []uint64 // one for each bit of [Event.UserRegs]; empty in a kernel thread
	User32    bool     // UserRegs are those of a 32-bit process
	UserStack []byte   // memory from the user stack pointer upward

	ID       uint64 // one of [Event.IDs]
	StreamID uint64 // differs from ID for a counter that a child task inherited

	TimeEnabled, TimeRunning uint64   // of the Counters, in nanoseconds
	CounterLost              []uint64 // for each of Counters, its lost samples so far

	BranchFlags    []BranchFlag // one for each of Branches
	BranchCounters []uint64     // one for each of Branches, packed as the PMU defines
	BranchIndex    uint64       // the hardware's index of the newest branch

	// Weight is a cost that the PMU defines, usually a load's latency in cycles.
	// [SampleWeightStruct] adds two more, such as the instruction's latency.
	Weight           uint64
	Weight2, Weight3 uint16

	DataSource  uint64   // perf_mem_data_src: the kind of access, and where it hit
	Transaction uint64   // PERF_TXN flags, with the abort code in the upper half
	IntrRegs    []uint64 // at the interrupt, one for each bit of [Event.IntrRegs]
	Intr32      bool     // IntrRegs are those of a 32-bit process
	PhysAddr    uint64   // of the data
	Cgroup      uint64   // the ID of a [Cgroup]

	DataPageSize, CodePageSize uint64 // at Addr and at IP, in bytes

	Aux []byte // the end of the hardware trace
}

// A Counter is the running total of an event, read when a sample was taken.
type Counter struct {
	Event int // index in [Header.Events], or -1 for an unknown ID
	ID    uint64
	Value uint64
}

// A Branch is an entry of the CPU's record of recent jumps.
type Branch struct{ From, To Address }

// BranchFlag holds the bit-fields of perf_branch_entry. Whatever the recording's
// byte order, they are laid out as on a little-endian machine.
type BranchFlag uint64

// The one-bit members of BranchFlag. A CPU that doesn't report predictions sets neither of the first two.
const (
	BranchMispredicted BranchFlag = 1 << iota
	BranchPredicted
	BranchInTransaction
	BranchAborted
)

// Cycles returns the cycles since the previous branch, or 0 if the CPU doesn't count them.
func (f BranchFlag) Cycles() int { return int(f >> 4 & 0xffff) }

// Type returns the kind of branch as a PERF_BR value, or 0 if that wasn't recorded.
func (f BranchFlag) Type() int { return int(f >> 20 & 0xf) }

// Markers in a call chain, which tell whose the following addresses are. Every
// value from ContextLowest up is a marker.
const (
	ContextHypervisor   Address = 1<<64 - 32
	ContextKernel       Address = 1<<64 - 128
	ContextUser         Address = 1<<64 - 512
	ContextUserDeferred Address = 1<<64 - 640 // followed by a [DeferredCallchain]'s cookie
	ContextLowest       Address = 1<<64 - 4095
)
