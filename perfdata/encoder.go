package perfdata

import (
	"encoding/binary"
	"fmt"
)

// An encoder is the inverse of [fields]: it appends values in a byte order.
type encoder struct {
	order byteOrder
	data  []byte
}

func (e *encoder) appender() binary.AppendByteOrder {
	if e.order.big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (e *encoder) u16(values ...uint16) {
	for _, v := range values {
		e.data = e.appender().AppendUint16(e.data, v)
	}
}

func (e *encoder) u32(values ...uint32) {
	for _, v := range values {
		e.data = e.appender().AppendUint32(e.data, v)
	}
}

func (e *encoder) i32(values ...int32) {
	for _, v := range values {
		e.u32(uint32(v))
	}
}

func (e *encoder) u64(values ...uint64) {
	for _, v := range values {
		e.data = e.appender().AppendUint64(e.data, v)
	}
}

func (e *encoder) u64If(present bool, values ...uint64) {
	if present {
		e.u64(values...)
	}
}

func (e *encoder) addresses(chain []Address) {
	e.u64(uint64(len(chain)))
	for _, address := range chain {
		e.u64(uint64(address))
	}
}

// padded appends b and zeros, size bytes in all.
func (e *encoder) padded(b []byte, size int) {
	e.data = append(append(e.data, b...), make([]byte, size-len(b))...)
}

func (e *encoder) name(text string) { e.padded([]byte(text), roundUp(len(text)+1, 8)) }

func (e *encoder) sizedString(text string) {
	size := roundUp(len(text)+1, 64)
	e.u32(uint32(size))
	e.padded([]byte(text), size)
}

// record appends a header and the body that the function appends.
func (e *encoder) record(kind RecordType, misc uint16, body func()) error {
	start := len(e.data)
	e.u32(uint32(kind))
	e.u16(misc, 0)
	body()
	size := len(e.data) - start
	if size > maxRecordSize {
		e.data = e.data[:start]
		return fmt.Errorf("a %v record of %d bytes is over the format's limit of %d", kind, size, maxRecordSize)
	}
	e.appender().AppendUint16(e.data[:start+6], uint16(size))
	return nil
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

func bitIf[T uint16 | uint32](set bool, bit T) T {
	if set {
		return bit
	}
	return 0
}

func firstID(event *Event) uint64 {
	if len(event.IDs) == 0 {
		return 0
	}
	return event.IDs[0]
}

// side appends a record other than a sample, with the trailer that event asks for.
func (e *encoder) side(record Record, event *Event) error {
	var cpu int32
	write := func(kind RecordType, misc uint16, pid, tid int32, body func()) error {
		return e.record(kind, misc, func() {
			body()
			e.trailer(event, pid, tid, cpu, record.When().Time)
		})
	}
	switch r := record.(type) {
	case *Mmap:
		misc := uint16(r.Mode) | bitIf[uint16](!r.Executable, miscMmapData) | bitIf[uint16](r.BuildID != "", miscMmapBuildID)
		if len(r.BuildID) > maxBuildIDSize {
			return fmt.Errorf("the build ID of %s is over the format's limit of %d bytes", r.Path, maxBuildIDSize)
		}
		return write(TypeMmap2, misc, r.PID, r.TID, func() { e.mmap(r) })
	case *Comm:
		return write(TypeComm, bitIf[uint16](r.Exec, miscCommExec), r.PID, r.TID, func() {
			e.i32(r.PID, r.TID)
			e.name(r.Name)
		})
	case *Fork:
		return write(TypeFork, bitIf[uint16](r.Existing, miscForkExisting), r.ParentPID, r.ParentTID, func() {
			e.i32(r.PID, r.ParentPID, r.TID, r.ParentTID)
			e.u64(r.Time)
		})
	case *Exit:
		return write(TypeExit, 0, r.PID, r.TID, func() {
			e.i32(r.PID, r.ParentPID, r.TID, r.ParentTID)
			e.u64(r.Time)
		})
	case *Switch:
		misc := bitIf[uint16](r.Out, miscSwitchOut) | bitIf[uint16](r.Preempted, miscPreempted)
		if cpu = r.CPU; r.CPUWide {
			return write(TypeSwitchCPUWide, misc, r.PID, r.TID, func() { e.i32(r.OtherPID, r.OtherTID) })
		}
		return write(TypeSwitch, misc, r.PID, r.TID, func() {})
	case *Cgroup:
		return write(TypeCgroup, 0, 0, 0, func() {
			e.u64(r.ID)
			e.name(r.Path)
		})
	case *Namespaces:
		return write(typeNamespaces, 0, r.PID, r.TID, func() {
			e.i32(r.PID, r.TID)
			e.u64(uint64(len(r.Links)))
			for _, link := range r.Links {
				e.u64(link.Device)
				e.u64(link.Inode)
			}
		})
	case *KSymbol:
		const kindBPF = 1
		return write(TypeKSymbol, 0, 0, 0, func() {
			e.u64(uint64(r.Start))
			e.u32(r.Size)
			e.u16(kindBPF, bitIf[uint16](r.Removed, ksymbolRemoved))
			e.name(r.Name)
		})
	case *Lost:
		if r.Samples {
			return write(TypeLostSamples, bitIf[uint16](r.Filtered, miscLostFiltered), 0, 0, func() { e.u64(r.Count) })
		}
		return write(TypeLost, 0, 0, 0, func() { e.u64(firstID(event), r.Count) })
	case *Throttle:
		kind := TypeThrottle
		if r.Ended {
			kind = typeUnthrottle
		}
		return write(kind, 0, 0, 0, func() { e.u64(r.Time, firstID(event), r.Stream) })
	case *DeferredCallchain:
		return write(TypeCallchainDeferred, uint16(ModeUser), r.PID, r.TID, func() {
			e.u64(r.Cookie)
			e.addresses(r.Callchain)
		})
	case *Round:
		return e.record(TypeFinishedRound, 0, func() {})
	case *Other:
		return e.record(r.Type, r.Misc, func() { e.data = append(e.data, r.Body...) })
	}
	return fmt.Errorf("can't write a record of type %T", record)
}

func (e *encoder) mmap(m *Mmap) {
	const protRead, mapPrivate = 1, 2
	e.i32(m.PID, m.TID)
	e.u64(uint64(m.Start), m.Size, m.Offset)
	if m.BuildID != "" {
		e.padded([]byte{byte(len(m.BuildID))}, 4)
		e.padded([]byte(m.BuildID), maxBuildIDSize)
	} else {
		e.u32(uint32(m.Device>>32), uint32(m.Device))
		e.u64(m.Inode, m.Generation)
	}
	e.u32(protRead|bitIf[uint32](m.Executable, protExec), mapPrivate|bitIf[uint32](m.HugeTLB, mapHugeTLB))
	e.name(m.Path)
}

func (e *encoder) trailer(event *Event, pid, tid, cpu int32, time uint64) {
	if event.Flags&FlagSampleIDAll == 0 {
		return
	}
	has := event.has
	if has(SampleTID) {
		e.i32(pid, tid)
	}
	e.u64If(has(SampleTime), time)
	e.u64If(has(SampleID), firstID(event))
	e.u64If(has(SampleStreamID), firstID(event))
	if has(SampleCPU) {
		e.i32(cpu, 0)
	}
	e.u64If(has(SampleIdentifier), firstID(event))
}
