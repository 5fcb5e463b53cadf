package perfdata

import "cmp"

// A Record is one of [*Sample], [*Mmap], [*Comm], [*Fork], [*Exit], [*Switch],
// [*Cgroup], [*KSymbol], [*Lost], [*Throttle], [*DeferredCallchain], [*Round] and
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

// A Round ends one pass of the recorder over all its buffers.
type Round struct{ Moment }

// An Other is a record that this package doesn't decode.
type Other struct {
	Moment
	Type RecordType
	Misc uint16
	Body []byte // in the recording's byte order
}

// The record header and the bits of its misc field.
const (
	recordHeaderSize = 8
	maxRecordSize    = 1<<16 - 1

	miscModeMask     = 7
	miscMmapData     = 1 << 13
	miscCommExec     = 1 << 13
	miscForkExisting = 1 << 13
	miscSwitchOut    = 1 << 13
	miscPreempted    = 1 << 14
	miscMmapBuildID  = 1 << 14
	miscLostFiltered = 1 << 15
	miscBuildIDSized = 1 << 15
)

// Values in the bodies of records.
const (
	protExec       = 4
	mapHugeTLB     = 0x40000
	ksymbolRemoved = 1
	maxBuildIDSize = 20
)

// isSide reports whether records of a type bear on the meaning of samples.
func (t RecordType) isSide() bool {
	switch t {
	case TypeMmap, TypeMmap2, TypeComm, TypeFork, TypeExit, TypeSwitch, TypeSwitchCPUWide, TypeCgroup,
		TypeKSymbol, TypeLost, TypeLostSamples, TypeThrottle, typeUnthrottle, TypeCallchainDeferred:
		return true
	}
	return false
}

// decodeSide decodes a record whose type isSide. It returns nil for one that is too short.
func (d *decoder) decodeSide(raw []byte, position uint64) Record {
	kind, misc := RecordType(d.order.u32(raw)), d.order.u16(raw[4:])
	body := raw[recordHeaderSize:]
	id := d.decodeTrailer(body)
	at := Moment{id.time, position}
	f := &fields{order: d.order, rest: body}
	var record Record
	switch kind {
	case TypeMmap, TypeMmap2:
		record = decodeMmap(f, kind, misc, at)
	case TypeComm:
		record = &Comm{Moment: at, PID: f.i32(), TID: f.i32(), Name: untilNUL(f.rest), Exec: misc&miscCommExec != 0}
	case TypeFork:
		record = &Fork{
			Moment: at, PID: f.i32(), ParentPID: f.i32(), TID: f.i32(), ParentTID: f.i32(),
			Existing: misc&miscForkExisting != 0,
		}
	case TypeExit:
		record = &Exit{Moment: at, PID: f.i32(), ParentPID: f.i32(), TID: f.i32(), ParentTID: f.i32()}
	case TypeSwitch, TypeSwitchCPUWide:
		s := &Switch{
			Moment: at, Event: id.event, PID: id.pid, TID: id.tid, CPU: id.cpu,
			Out: misc&miscSwitchOut != 0, Preempted: misc&miscPreempted != 0, CPUWide: kind == TypeSwitchCPUWide,
		}
		if s.CPUWide {
			s.OtherPID, s.OtherTID = f.i32(), f.i32()
		}
		record = s
	case TypeCgroup:
		record = &Cgroup{Moment: at, ID: f.u64(), Path: untilNUL(f.rest)}
	case TypeKSymbol:
		symbol := &KSymbol{Moment: at, Start: Address(f.u64()), Size: f.u32()}
		f.u16() // the kind of code
		symbol.Removed, symbol.Name = f.u16()&ksymbolRemoved != 0, untilNUL(f.rest)
		record = symbol
	case TypeLost:
		event, _ := d.eventByID(f.u64())
		record = &Lost{Moment: at, Event: event, Count: f.u64()}
	case TypeLostSamples:
		record = &Lost{Moment: at, Event: id.event, Count: f.u64(), Samples: true, Filtered: misc&miscLostFiltered != 0}
	case TypeThrottle, typeUnthrottle:
		f.u64() // the time, which the trailer has too
		event, _ := d.eventByID(f.u64())
		record = &Throttle{Moment: at, Event: event, Stream: f.u64(), Ended: kind == typeUnthrottle}
	case TypeCallchainDeferred:
		record = &DeferredCallchain{
			Moment: at, PID: id.pid, TID: id.tid, Cookie: f.u64(), Callchain: appendWords[Address](nil, f, f.u64()),
		}
	}
	if f.short {
		return nil
	}
	return record
}

func decodeMmap(f *fields, kind RecordType, misc uint16, at Moment) *Mmap {
	m := &Mmap{
		Moment: at, Mode: CPUMode(misc & miscModeMask), PID: f.i32(), TID: f.i32(),
		Start: Address(f.u64()), Size: f.u64(), Offset: f.u64(), Executable: misc&miscMmapData == 0,
	}
	if kind == TypeMmap2 {
		if misc&miscMmapBuildID == 0 {
			m.Device, m.Inode, m.Generation = uint64(f.u32())<<32|uint64(f.u32()), f.u64(), f.u64()
		} else if id := f.bytes(4 + maxBuildIDSize); id != nil {
			m.BuildID = BuildID(id[4:][:min(id[0], maxBuildIDSize)])
		}
		prot, flags := f.u32(), f.u32()
		m.Executable, m.HugeTLB = prot&protExec != 0, flags&mapHugeTLB != 0
		if prot&protJITSymfile != 0 {
			m.Offset = uint64(m.Start)
		}
	}
	m.Path = untilNUL(f.rest)
	return m
}
