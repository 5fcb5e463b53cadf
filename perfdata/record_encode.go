package perfdata

import (
	"fmt"
)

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
		if err := checkBuildID(r.BuildID, r.Path); err != nil {
			return err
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
				e.u64(link.Device, link.Inode)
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

func firstID(event *Event) uint64 {
	if len(event.IDs) == 0 {
		return 0
	}
	return event.IDs[0]
}

func checkBuildID(id BuildID, path string) error {
	if len(id) > maxBuildIDSize {
		return fmt.Errorf("the build ID of %s is over the format's limit of %d bytes", path, maxBuildIDSize)
	}
	return nil
}
