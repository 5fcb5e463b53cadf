package perfdata

import (
	"cmp"
	"math/bits"
)

// sample appends the body of a sample. Slices that are too short for the event are filled with zeros.
func (e *encoder) sample(s *Sample, d *decoder) {
	l, id := &d.layouts[s.Event], s.ID
	// Readers find the event by the ID, so one from another recording must not stay.
	if owner, known := d.eventByID(id); id == 0 || !known || owner != s.Event {
		id = firstID(&l.Event)
	}
	has := l.has
	e.u64If(has(SampleIdentifier), id)
	e.u64If(has(SampleIP), uint64(s.IP))
	if has(SampleTID) {
		e.i32(s.PID, s.TID)
	}
	e.u64If(has(SampleTime), s.Time)
	e.u64If(has(SampleAddr), uint64(s.Addr))
	e.u64If(has(SampleID), id)
	e.u64If(has(SampleStreamID), cmp.Or(s.StreamID, id))
	if has(SampleCPU) {
		e.i32(s.CPU, 0)
	}
	e.u64If(has(SamplePeriod), s.Period)
	if has(SampleRead) {
		e.counters(s, l.ReadFields)
	}
	if has(SampleCallchain) {
		e.addresses(s.Callchain)
	}
	if has(SampleRaw) {
		size := roundUp(4+len(s.Raw), 8) - 4
		e.u32(uint32(size))
		e.padded(s.Raw, size)
	}
	if has(SampleBranchStack) {
		e.branches(s, l)
	}
	if has(SampleUserRegs) {
		e.registers(s.UserRegs, s.User32, l.UserRegs)
	}
	if has(SampleUserStack) {
		e.sizedBytes(s.UserStack)
		e.u64If(len(s.UserStack) > 0, uint64(len(s.UserStack)))
	}
	weight := s.Weight
	if has(SampleWeightStruct) {
		weight = uint64(uint32(weight)) | uint64(s.Weight2)<<32 | uint64(s.Weight3)<<48
	}
	e.u64If(has(SampleWeight|SampleWeightStruct), weight)
	e.u64If(has(SampleDataSrc), s.DataSource)
	e.u64If(has(SampleTransaction), s.Transaction)
	if has(SampleIntrRegs) {
		e.registers(s.IntrRegs, s.Intr32, l.IntrRegs)
	}
	e.u64If(has(SamplePhysAddr), s.PhysAddr)
	e.u64If(has(SampleCgroup), s.Cgroup)
	e.u64If(has(SampleDataPageSize), s.DataPageSize)
	e.u64If(has(SampleCodePageSize), s.CodePageSize)
	if has(SampleAux) {
		e.sizedBytes(s.Aux)
	}
}

func (e *encoder) counters(s *Sample, present ReadField) {
	grouped, count, first := present&ReadGroup != 0, 1, elementOrZero(s.Counters, 0).Value
	if grouped {
		count, first = len(s.Counters), uint64(len(s.Counters))
	}
	e.u64(first)
	e.u64If(present&ReadTimeEnabled != 0, s.TimeEnabled)
	e.u64If(present&ReadTimeRunning != 0, s.TimeRunning)
	for i := range count {
		c := elementOrZero(s.Counters, i)
		e.u64If(grouped, c.Value)
		e.u64If(present&ReadID != 0, c.ID)
		e.u64If(present&ReadLost != 0, elementOrZero(s.CounterLost, i))
	}
}

func (e *encoder) branches(s *Sample, l *layout) {
	e.u64(uint64(len(s.Branches)))
	e.u64If(l.BranchFields&branchHardwareIndex != 0, s.BranchIndex)
	for i, b := range s.Branches {
		flags := uint64(elementOrZero(s.BranchFlags, i))
		if e.order.big {
			flags = bits.Reverse64(mirrorBranchFlags(flags))
		}
		e.u64(uint64(b.From), uint64(b.To), flags)
	}
	for i := range s.Branches {
		e.u64If(l.branchCounters, elementOrZero(s.BranchCounters, i))
	}
}

func (e *encoder) registers(regs []uint64, is32 bool, mask uint64) {
	switch {
	case len(regs) == 0:
		e.u64(regsABINone)
		return
	case is32:
		e.u64(regsABI32)
	default:
		e.u64(regsABI64)
	}
	for i := range bits.OnesCount64(mask) {
		e.u64(elementOrZero(regs, i))
	}
}

// sizedBytes appends a length and then b, padded to whole words.
func (e *encoder) sizedBytes(b []byte) {
	size := roundUp(len(b), 8)
	e.u64(uint64(size))
	e.padded(b, size)
}

func elementOrZero[T any](list []T, i int) (element T) {
	if i < len(list) {
		return list[i]
	}
	return element
}
