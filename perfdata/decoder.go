package perfdata

import "math"

// A decoder knows the layout of each event's records. It never changes, so
// chunks can be decoded while the Reader learns of more events.
type decoder struct {
	order   byteOrder
	layouts []layout
	// singleEventSize is the fixed size of the only event's samples; with several events no record reaches it.
	singleEventSize int
	// usual is set when all samples can take the fast path of [Cursor.Next].
	usual       bool
	usualPeriod int
	// chainOnly is set when no event has a variable field other than a call chain.
	chainOnly bool

	// The kernel hands out IDs in sequence, so most fit a table that starts at firstID.
	firstID uint64
	nearIDs []int32 // the event's index, or -1
	farIDs  map[uint64]int32
}

// A layout locates an event's fixed fields in its samples, as offsets from the
// start of the record. An offset of 0 means that the field is absent.
type layout struct {
	Event
	id, streamID, ip, tid, time, addr, cpu, period int
	fixedSize                                      int
	exactSize                                      int // of all samples; -1 if they differ
	branchCounters                                 bool
	offCPU                                         bool // see decodeOffCPU
}

// fixedFields are the fields that a layout locates.
const fixedFields = SampleIdentifier | SampleIP | SampleTID | SampleTime | SampleAddr | SampleID | SampleStreamID | SampleCPU | SamplePeriod

const nearIDRange = 1 << 16

// The bits of [Event.BranchFields] that change the layout of a sample.
const (
	branchHardwareIndex = 1 << 17
	branchCounters      = 1 << 19
)

func newDecoder(h *Header) *decoder {
	d := &decoder{order: byteOrder{h.BigEndian}, firstID: math.MaxUint64, farIDs: map[uint64]int32{}, chainOnly: true}
	for _, event := range h.Events {
		d.layouts = append(d.layouts, newLayout(event))
		d.chainOnly = d.chainOnly && !event.has(^(fixedFields | SampleCallchain))
		for _, id := range event.IDs {
			d.firstID = min(d.firstID, id)
		}
	}
	if d.singleEventSize = math.MaxInt; len(d.layouts) == 1 {
		l := &d.layouts[0]
		d.singleEventSize, d.usualPeriod = l.fixedSize, l.period
		d.usual = !d.order.big && l.SampleFields&(usualFields|SampleIdentifier|SampleAddr|SampleCPU) == usualFields && !l.offCPU
	}
	for i, event := range h.Events {
		for _, id := range event.IDs {
			d.addID(id, int32(i))
		}
	}
	// One member's request for branch counters adds them to the whole group's samples.
	for _, group := range h.Groups {
		members := d.layouts[group.Leader:][:group.Size]
		counted := false
		for i := range members {
			counted = counted || members[i].branchCounters
		}
		for i := range members {
			members[i].branchCounters = counted
		}
	}
	return d
}

func newLayout(event *Event) layout {
	l := layout{Event: *event, fixedSize: recordHeaderSize, branchCounters: event.BranchFields&branchCounters != 0, offCPU: isOffCPU(event)}
	place := func(field SampleField) int {
		if event.SampleFields&field == 0 {
			return 0
		}
		l.fixedSize += 8
		return l.fixedSize - 8
	}
	l.id = place(SampleIdentifier)
	l.ip, l.tid, l.time, l.addr = place(SampleIP), place(SampleTID), place(SampleTime), place(SampleAddr)
	if id := place(SampleID); l.id == 0 {
		l.id = id
	}
	l.streamID, l.cpu, l.period = place(SampleStreamID), place(SampleCPU), place(SamplePeriod)
	if l.exactSize = l.fixedSize; event.SampleFields&^fixedFields != 0 {
		l.exactSize = -1
	}
	return l
}

func (d *decoder) addID(id uint64, event int32) {
	slot := id - d.firstID
	if slot >= nearIDRange {
		d.farIDs[id] = event
		return
	}
	for uint64(len(d.nearIDs)) <= slot {
		d.nearIDs = append(d.nearIDs, -1)
	}
	d.nearIDs[slot] = event
}

// eventByID returns the index of the event that owns an ID. The recorder's own
// records have ID 0, which stands for the first event.
func (d *decoder) eventByID(id uint64) (event int, ok bool) {
	if slot := id - d.firstID; slot < uint64(len(d.nearIDs)) && d.nearIDs[slot] >= 0 {
		return int(d.nearIDs[slot]), true
	}
	far, ok := d.farIDs[id]
	return int(far), ok || id == 0 || len(d.layouts) == 1
}

// eventOfSample returns the index of a sample's event, or -1 if it has none or
// is too short for it. All events keep the ID in the same place.
func (d *decoder) eventOfSample(raw []byte) int {
	if len(raw) >= d.singleEventSize {
		return 0
	}
	return d.identifySample(raw)
}

func (d *decoder) identifySample(raw []byte) int {
	if len(d.layouts) == 0 {
		return -1
	}
	event := 0
	if at := d.layouts[0].id; len(d.layouts) > 1 && at != 0 && at+8 <= len(raw) {
		var ok bool
		if event, ok = d.eventByID(d.order.u64(raw[at:])); !ok {
			return -1
		}
	}
	if len(raw) < d.layouts[event].fixedSize {
		return -1
	}
	return event
}

// knownTime maps perf's other ways to say "no time" to 0: all ones, and the times of off-CPU sums.
func knownTime(time uint64) uint64 {
	if time >= offCPUTime {
		return 0
	}
	return time
}
