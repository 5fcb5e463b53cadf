package perfdata

// Sizes of perf_event_attr: the first that was published, and the part that we read and write.
const (
	minAttrSize = 64
	attrSize    = 112
)

// decodeAttr reads a perf_event_attr of any size. Fields that an older one
// lacks are zero, and those that a newer one adds are ignored.
func decodeAttr(order byteOrder, raw []byte) *Event {
	var b [attrSize]byte
	copy(b[:], raw)
	return &Event{
		Type:         order.u32(b[0:]),
		Config:       order.u64(b[8:]),
		Period:       order.u64(b[16:]),
		SampleFields: SampleField(order.u64(b[24:])),
		ReadFields:   ReadField(order.u64(b[32:])),
		Flags:        EventFlag(order.bitField(order.u64(b[40:]))),
		BranchFields: order.u64(b[72:]),
		UserRegs:     order.u64(b[80:]),
		UserStack:    order.u32(b[88:]),
		ClockID:      int32(order.u32(b[92:])),
		IntrRegs:     order.u64(b[96:]),
	}
}

// attr is the inverse of decodeAttr.
func (e *encoder) attr(event *Event) {
	e.u32(event.Type, attrSize)
	e.u64(event.Config, event.Period, uint64(event.SampleFields), uint64(event.ReadFields))
	e.u64(e.order.bitField(uint64(event.Flags)))
	e.u64(0, 0, 0) // wakeup and breakpoint type, config1, config2
	e.u64(event.BranchFields, event.UserRegs)
	e.u32(event.UserStack, uint32(event.ClockID))
	e.u64(event.IntrRegs, 0)
}
