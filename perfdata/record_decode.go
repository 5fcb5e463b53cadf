package perfdata

import "bytes"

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
	case TypeMmap, TypeMmap2, TypeComm, TypeFork, TypeExit, TypeSwitch, TypeSwitchCPUWide, TypeCgroup, typeNamespaces,
		TypeKSymbol, TypeLost, TypeLostSamples, TypeThrottle, typeUnthrottle, TypeCallchainDeferred:
		return true
	}
	return false
}

// decodeSide decodes a record whose type isSide. It returns nil for one that is too short.
func (d *decoder) decodeSide(raw []byte, position uint64) Record {
	kind, misc := d.order.kind(raw), d.order.u16(raw[4:])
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
	case typeNamespaces:
		spaces := &Namespaces{Moment: at, PID: f.i32(), TID: f.i32()}
		for n := f.u64(); n > 0 && !f.short; n-- {
			spaces.Links = append(spaces.Links, NamespaceLink{f.u64(), f.u64()})
		}
		record = spaces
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

// decodeOther copies a record, and decodes its trailer.
func (d *decoder) decodeOther(raw []byte, position uint64) *Other {
	body, id := bytes.Clone(raw[recordHeaderSize:]), trailer{pid: -1, tid: -1, cpu: -1}
	if d.order.kind(raw) < typeAttr { // the recorder's own records have none
		id = d.decodeTrailer(body)
	}
	return &Other{
		Moment: Moment{id.time, position}, Type: d.order.kind(raw), Misc: d.order.u16(raw[4:]), Body: body,
		Event: id.event, PID: id.pid, TID: id.tid, CPU: id.cpu,
	}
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

// A trailer is what sample_id_all appends to the kernel's records other than samples.
type trailer struct {
	event         int
	pid, tid, cpu int32
	time          uint64
}

// trailerFields are the fields that a trailer may have, last first.
var trailerFields = [...]SampleField{SampleIdentifier, SampleCPU, SampleStreamID, SampleID, SampleTime, SampleTID}

func (d *decoder) decodeTrailer(body []byte) trailer {
	t := trailer{pid: -1, tid: -1, cpu: -1}
	if len(d.layouts) == 0 || d.layouts[0].Flags&FlagSampleIDAll == 0 {
		return t
	}
	present := d.layouts[0].SampleFields
	for _, field := range trailerFields {
		if present&field == 0 || len(body) < 8 {
			continue
		}
		word := body[len(body)-8:]
		body = body[:len(body)-8]
		switch field {
		case SampleIdentifier, SampleID:
			t.event, _ = d.eventByID(d.order.u64(word))
			if field == SampleIdentifier {
				present = d.layouts[t.event].SampleFields
			}
		case SampleTime:
			t.time = knownTime(d.order.u64(word))
		case SampleCPU:
			t.cpu = int32(d.order.u32(word))
		case SampleTID:
			t.pid, t.tid = int32(d.order.u32(word)), int32(d.order.u32(word[4:]))
		}
	}
	return t
}

// decodeRead decodes a READ record. It returns nil for one that is too short.
func (d *decoder) decodeRead(other *Other) Record {
	if other.Event >= len(d.layouts) {
		return nil
	}
	f, l := &fields{order: d.order, rest: other.Body}, d.layouts[other.Event]
	read, s := &Read{Moment: other.Moment, Event: other.Event, PID: f.i32(), TID: f.i32()}, Sample{Event: other.Event}
	l.SampleFields |= SampleRead // the readings are laid out as in a sample
	if d.decodeCounters(&s, f, &l); f.short {
		return nil
	}
	read.Counters, read.TimeEnabled, read.TimeRunning = s.Counters, s.TimeEnabled, s.TimeRunning
	return read
}
