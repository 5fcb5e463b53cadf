package perfdata

import "cmp"

// A Record is one of [*Sample], [*Mmap], [*Comm], [*Fork], [*Exit], [*Switch],
// [*Cgroup], [*Namespaces], [*KSymbol], [*Lost], [*Throttle], [*DeferredCallchain], [*Round] and
// [*Other]. Later versions may decode more types.
type Record interface {
	// When returns the record's place in time and in the input.
	When() Moment
}

// A Moment orders records: by time, and among equal times by position.
type Moment struct {
	// Time is in nanoseconds on the recording's clock. It is 0 when it wasn't
	// recorded, and on the records that describe the state at the start.
	Time uint64
	// Position grows with each record that is read. The Writer ignores it.
	Position uint64
}

// When returns m, so that embedding a Moment makes a [Record].
func (m Moment) When() Moment { return m }

// Compare returns -1, 0 or +1 as m is before, at or after other.
func (m Moment) Compare(other Moment) int {
	return cmp.Or(cmp.Compare(m.Time, other.Time), cmp.Compare(m.Position, other.Position))
}

// An Mmap says that a file or anonymous memory was mapped. Simpleperf also makes
// one for each method that ART compiled; that one's Offset is its Start.
type Mmap struct {
	Moment
	Mode       CPUMode
	PID, TID   int32
	Start      Address
	Size       uint64
	Offset     uint64 // in the file; for the kernel, the address of the symbol that ends Path
	Path       string
	Executable bool
	HugeTLB    bool

	// A record has a BuildID, or the other three, or in old recordings none.
	BuildID    BuildID
	Device     uint64 // major<<32 | minor
	Inode      uint64
	Generation uint64
}

// A Comm gives a thread a new name.
type Comm struct {
	Moment
	PID, TID int32
	Name     string
	Exec     bool // the cause was execve
}

// A Fork says that a process or a thread began.
type Fork struct {
	Moment
	PID, TID             int32
	ParentPID, ParentTID int32
	// Existing marks a task that ran before the recording did. Records of its
	// own mappings follow, so it doesn't take over its parent's.
	Existing bool
}

// An Exit says that a thread ended. A few of its samples may still follow.
type Exit struct {
	Moment
	PID, TID             int32
	ParentPID, ParentTID int32
}

// A Switch says that a thread began or ceased to run on a CPU.
type Switch struct {
	Moment
	Event     int   // index in [Header.Events]
	PID, TID  int32 // -1 when not recorded
	CPU       int32 // -1 when not recorded
	Out       bool  // the thread ceased to run
	Preempted bool  // it could have run on; kernels before 4.17 don't tell

	// A recording of whole CPUs also names the thread that runs next, if Out, or that ran before.
	CPUWide            bool
	OtherPID, OtherTID int32
}

// A Cgroup gives the path of the control group that [Sample.Cgroup] refers to.
type Cgroup struct {
	Moment
	ID   uint64
	Path string // from the root of the hierarchy
}

// A Namespaces lists the namespaces that a thread is in from now on.
type Namespaces struct {
	Moment
	PID, TID int32
	Links    []NamespaceLink // in the kernel's order: net, uts, ipc, pid, user, mnt, cgroup
}

// A NamespaceLink identifies a namespace, as its link in /proc does.
type NamespaceLink struct{ Device, Inode uint64 }

// CgroupNamespace is the index of the cgroup namespace in [Namespaces.Links].
const CgroupNamespace = 6

// A KSymbol says that the kernel added or removed code, such as a BPF program.
type KSymbol struct {
	Moment
	Start   Address
	Size    uint32
	Name    string
	Removed bool
}

// A Lost counts what didn't reach the recording.
type Lost struct {
	Moment
	Event int // index in [Header.Events]
	Count uint64
	// Samples tells a count of samples from one of records of any kind. The
	// recorder sums up an event's losses as samples at its end, so the two overlap.
	Samples bool
	// Filtered marks samples that a BPF filter dropped on purpose.
	Filtered bool
}

// A Throttle says that the kernel paused a counter whose samples came too fast.
type Throttle struct {
	Moment
	Event  int    // index in [Header.Events]
	Stream uint64 // tells the event's counters apart
	Ended  bool   // this is the end of the pause
}

// A DeferredCallchain is the user part of the call chains of a thread's earlier
// samples that end in [ContextUserDeferred] and the same Cookie.
type DeferredCallchain struct {
	Moment
	PID, TID  int32
	Cookie    uint64
	Callchain []Address
}

// A Read has the final value of one of a thread's counters, under perf record -s.
// It is found only in [Other.Decoded].
type Read struct {
	Moment
	Event                    int // index in [Header.Events]
	PID, TID                 int32
	Counters                 []Counter // the event's, or those of its whole group
	TimeEnabled, TimeRunning uint64    // in nanoseconds
}

// A Round ends one pass of the recorder over all its buffers.
type Round struct{ Moment }

// An Other is a record that this package doesn't decode.
type Other struct {
	Moment
	Type RecordType
	Misc uint16
	Body []byte // in the recording's byte order

	// The rest is set only under [Reader.IncludeAll]. The IDs are those of the
	// record's trailer, or -1.
	Event         int // index in [Header.Events]
	PID, TID, CPU int32
	Decoded       Record // nil if this package doesn't decode the type
}
