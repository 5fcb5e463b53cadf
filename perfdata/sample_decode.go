package perfdata

import "math/bits"

// The register ABIs of a sample.
const (
	regsABINone = iota
	regsABI32
	regsABI64
)

const branchEntrySize = 24 // from, to, flags

// branchFlagWidths are those of the bit-fields of perf_branch_entry, in order.
var branchFlagWidths = [...]int{1, 1, 1, 1, 16, 4, 2, 4, 3, 31}

// decodeSample decodes all of a sample, and reports whether it could.
func (d *decoder) decodeSample(s *Sample, raw []byte, position uint64) bool {
	event := d.eventOfSample(raw)
	if event < 0 {
		return false
	}
	s.Position = position
	d.decodeFixed(s, raw, event)
	return d.decodeRest(s, raw, false)
}

// decodeFixed fills in the fields that [Cursor.Next] promises.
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
	if l.offCPU {
		d.decodeRest(s, raw, false)
	}
}

// decodeRest fills in the other fields, and reports whether the record holds all
// of them up to the user stack. Later ones that it lacks are zero. With
// chainOnly, the event has no variable field but a call chain, and s has none set.
func (d *decoder) decodeRest(s *Sample, raw []byte, chainOnly bool) bool {
	l := &d.layouts[s.Event]
	f := &fields{order: d.order, rest: raw[l.fixedSize:]}
	s.ID, s.StreamID, s.Callchain = 0, 0, s.Callchain[:0]
	if l.id != 0 {
		s.ID = d.order.u64(raw[l.id:])
	}
	if l.streamID != 0 {
		s.StreamID = d.order.u64(raw[l.streamID:])
	}
	if !chainOnly {
		d.decodeCounters(s, f, l)
	}
	if l.has(SampleCallchain) {
		s.Callchain = appendWords(s.Callchain, f, f.u64())
	}
	if chainOnly {
		return !f.short
	}
	s.Raw = nil
	if l.has(SampleRaw) {
		s.Raw = f.bytes(uint64(f.u32()))
	}
	decodeBranches(s, f, l)
	s.UserRegs, s.User32 = f.registers(s.UserRegs, l.has(SampleUserRegs), l.UserRegs)
	s.UserStack = f.userStack(l)
	whole := !f.short

	s.Weight, s.Weight2, s.Weight3 = f.u64If(l.has(SampleWeight|SampleWeightStruct)), 0, 0
	if w := s.Weight; l.has(SampleWeightStruct) {
		s.Weight, s.Weight2, s.Weight3 = uint64(uint32(w)), uint16(w>>32), uint16(w>>48)
	}
	s.DataSource, s.Transaction = f.u64If(l.has(SampleDataSrc)), f.u64If(l.has(SampleTransaction))
	s.IntrRegs, s.Intr32 = f.registers(s.IntrRegs, l.has(SampleIntrRegs), l.IntrRegs)
	s.PhysAddr, s.Cgroup = f.u64If(l.has(SamplePhysAddr)), f.u64If(l.has(SampleCgroup))
	s.DataPageSize, s.CodePageSize = f.u64If(l.has(SampleDataPageSize)), f.u64If(l.has(SampleCodePageSize))
	s.Aux = nil
	if l.has(SampleAux) { // last, although some versions of the uapi header list it earlier
		s.Aux = f.bytes(f.u64())
	}
	if l.offCPU && whole {
		return d.decodeOffCPU(s)
	}
	return whole
}

func (d *decoder) decodeCounters(s *Sample, f *fields, l *layout) {
	s.Counters, s.CounterLost, s.TimeEnabled, s.TimeRunning = s.Counters[:0], s.CounterLost[:0], 0, 0
	if !l.has(SampleRead) {
		return
	}
	// The times follow a group's count, or a single counter's value.
	present, first := l.ReadFields, f.u64()
	s.TimeEnabled, s.TimeRunning = f.u64If(present&ReadTimeEnabled != 0), f.u64If(present&ReadTimeRunning != 0)
	grouped, count := present&ReadGroup != 0, uint64(1)
	if grouped {
		count = first
	}
	for i := uint64(0); i < count && !f.short; i++ {
		c := Counter{Event: s.Event, Value: first}
		if grouped {
			c.Value = f.u64()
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
		if present&ReadLost != 0 {
			s.CounterLost = append(s.CounterLost, f.u64())
		}
		s.Counters = append(s.Counters, c)
	}
}

func decodeBranches(s *Sample, f *fields, l *layout) {
	s.Branches, s.BranchFlags, s.BranchCounters, s.BranchIndex = s.Branches[:0], s.BranchFlags[:0], s.BranchCounters[:0], 0
	if !l.has(SampleBranchStack) {
		return
	}
	count := f.u64()
	s.BranchIndex = f.u64If(l.BranchFields&branchHardwareIndex != 0)
	for b := f.array(count, branchEntrySize); len(b) > 0; b = b[branchEntrySize:] {
		flags := f.order.u64(b[16:])
		if f.order.big {
			flags = mirrorBranchFlags(bits.Reverse64(flags))
		}
		s.Branches = append(s.Branches, Branch{Address(f.order.u64(b)), Address(f.order.u64(b[8:]))})
		s.BranchFlags = append(s.BranchFlags, BranchFlag(flags))
	}
	if l.branchCounters {
		s.BranchCounters = appendWords(s.BranchCounters, f, count)
	}
}

// mirrorBranchFlags reverses the bits within each bit-field. Reversing a
// big-endian word puts its bit-fields in the right places, but each backwards.
func mirrorBranchFlags(flags uint64) (mirrored uint64) {
	at := 0
	for _, width := range branchFlagWidths {
		mirrored |= bits.Reverse64(flags>>at) >> (64 - width) << at
		at += width
	}
	return mirrored
}

// registers reads an ABI and the registers of a mask, into buffer's memory.
func (f *fields) registers(buffer []uint64, present bool, mask uint64) (regs []uint64, is32 bool) {
	abi := f.u64If(present)
	if abi == regsABINone {
		return buffer[:0], false
	}
	return appendWords(buffer[:0], f, uint64(bits.OnesCount64(mask))), abi == regsABI32
}

// userStack returns the part of a stack dump that the kernel could fill.
func (f *fields) userStack(l *layout) []byte {
	size := f.u64If(l.has(SampleUserStack))
	if size == 0 {
		return nil
	}
	stack, used := f.bytes(size), f.u64()
	f.short = f.short || used > uint64(len(stack))
	return stack[:min(used, uint64(len(stack)))]
}
