package perfdata

import "math/bits"

// A Sample is the state of a thread when its event's counter overflowed.
// Fields that the event doesn't record are zero unless said otherwise.
type Sample struct {
	Moment
	Event    int // index in [Header.Events]
	Mode     CPUMode
	IP       Address
	PID, TID int32   // -1 when not recorded
	CPU      int32   // -1 when not recorded
	Period   uint64  // the event's own when not recorded
	Addr     Address // of the data

	// The slices are reused for the next sample.
	Counters  []Counter
	Callchain []Address // innermost first, with markers such as [ContextUser]
	Raw       []byte
	Branches  []Branch // newest first
	UserRegs  []uint64 // one for each bit of [Event.UserRegs]; empty in a kernel thread
	User32    bool     // UserRegs are those of a 32-bit process
	UserStack []byte   // memory from the user stack pointer upward
}

// A Counter is the running total of an event, read when a sample was taken.
type Counter struct {
	Event int // index in [Header.Events], or -1 for an unknown ID
	ID    uint64
	Value uint64
}

// A Branch is an entry of the CPU's record of recent jumps.
type Branch struct{ From, To Address }

// Markers in a call chain, which tell whose the following addresses are. Every
// value from ContextLowest up is a marker.
const (
	ContextHypervisor   Address = 1<<64 - 32
	ContextKernel       Address = 1<<64 - 128
	ContextUser         Address = 1<<64 - 512
	ContextUserDeferred Address = 1<<64 - 640 // followed by a [DeferredCallchain]'s cookie
	ContextLowest       Address = 1<<64 - 4095
)

// The register ABIs of a sample.
const (
	regsABINone = iota
	regsABI32
	regsABI64
)

// decodeFixed fills in the fields of s that aren't slices.
func (d *decoder) decodeFixed(s *Sample, raw []byte, event int) {
	l, order := &d.layouts[event], d.order
	s.Event, s.Mode = event, CPUMode(order.u16(raw[4:])&miscModeMask)
	s.IP, s.PID, s.TID, s.Time, s.Addr, s.CPU, s.Period = 0, -1, -1, 0, 0, -1, l.Period
	if l.ip != 0 {
		s.IP = Address(order.u64(raw[l.ip:]))
	}
	if l.tid != 0 {
		s.PID, s.TID = int32(order.u32(raw[l.tid:])), int32(order.u32(raw[l.tid+4:]))
	}
	if l.time != 0 {
		s.Time = knownTime(order.u64(raw[l.time:]))
	}
	if l.addr != 0 {
		s.Addr = Address(order.u64(raw[l.addr:]))
	}
	if l.cpu != 0 {
		s.CPU = int32(order.u32(raw[l.cpu:]))
	}
	if l.period != 0 {
		s.Period = order.u64(raw[l.period:])
	}
}

// decodeVariable fills in the slices of s, and reports whether the record held
// them whole. Fields after the user stack have no use here and are left unread.
func (d *decoder) decodeVariable(s *Sample, raw []byte) bool {
	f := &fields{order: d.order, rest: raw[d.layouts[s.Event].fixedSize:]}
	d.readVariable(s, f)
	return !f.short
}

func (d *decoder) readVariable(s *Sample, f *fields) {
	l := &d.layouts[s.Event]
	s.Counters, s.Callchain, s.Branches, s.UserRegs = s.Counters[:0], s.Callchain[:0], s.Branches[:0], s.UserRegs[:0]
	s.Raw, s.UserStack, s.User32 = nil, nil, false
	if l.SampleFields&SampleRead != 0 {
		d.decodeCounters(s, f, l.ReadFields)
	}
	if l.SampleFields&SampleCallchain != 0 {
		s.Callchain = appendWords(s.Callchain, f, f.u64())
	}
	if l.SampleFields&SampleRaw != 0 {
		s.Raw = f.bytes(uint64(f.u32()))
	}
	if l.SampleFields&SampleBranchStack != 0 {
		decodeBranches(s, f, l)
	}
	if abi := f.u64If(l.SampleFields&SampleUserRegs != 0); abi != regsABINone {
		s.UserRegs, s.User32 = appendWords(s.UserRegs, f, uint64(bits.OnesCount64(l.UserRegs))), abi == regsABI32
	}
	if size := f.u64If(l.SampleFields&SampleUserStack != 0); size != 0 {
		stack, used := f.bytes(size), f.u64()
		f.short = f.short || used > uint64(len(stack))
		s.UserStack = stack[:min(used, uint64(len(stack)))]
	}
}

// skipUnused steps over the fields after the user stack.
func skipUnused(f *fields, l *layout) {
	skip := func(words SampleField) { f.array(uint64(bits.OnesCount64(uint64(l.SampleFields&words))), 8) }
	f.u64If(l.SampleFields&(SampleWeight|SampleWeightStruct) != 0)
	skip(SampleDataSrc | SampleTransaction)
	if abi := f.u64If(l.SampleFields&SampleIntrRegs != 0); abi != regsABINone {
		f.array(uint64(bits.OnesCount64(l.IntrRegs)), 8)
	}
	skip(SamplePhysAddr | SampleCgroup | SampleDataPageSize | SampleCodePageSize)
	f.bytes(f.u64If(l.SampleFields&SampleAux != 0))
}

func (d *decoder) decodeCounters(s *Sample, f *fields, present ReadField) {
	times := uint64(bits.OnesCount64(uint64(present & (ReadTimeEnabled | ReadTimeRunning))))
	grouped, count := present&ReadGroup != 0, uint64(1)
	if grouped {
		count = f.u64()
		f.array(times, 8)
	}
	for i := uint64(0); i < count && !f.short; i++ {
		c := Counter{Event: s.Event, Value: f.u64()}
		if !grouped {
			f.array(times, 8)
		}
		if present&ReadID != 0 {
			var known bool
			c.ID = f.u64()
			if c.Event, known = d.eventByID(c.ID); !known {
				c.Event = -1
			}
		} else if i > 0 {
			c.Event = -1
		}
		f.u64If(present&ReadLost != 0)
		s.Counters = append(s.Counters, c)
	}
}

func decodeBranches(s *Sample, f *fields, l *layout) {
	const entrySize = 24 // from, to, flags
	count := f.u64()
	f.u64If(l.BranchFields&branchHardwareIndex != 0)
	for b := f.array(count, entrySize); len(b) > 0; b = b[entrySize:] {
		s.Branches = append(s.Branches, Branch{Address(f.order.u64(b)), Address(f.order.u64(b[8:]))})
	}
	if l.branchCounters {
		f.array(count, 8)
	}
}
