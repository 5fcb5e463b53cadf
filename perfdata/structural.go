package perfdata

import (
	"bytes"
	"io"
)

// updateName is the kind of EVENT_UPDATE record that renames an event.
const updateName = 2

// maxEvents is far more than the number of tracepoints in any kernel.
const maxEvents = 1 << 16

// maxDecoders bounds how often the events may change between other records, as
// each change costs as much as all events. Real recordings have a few.
const maxDecoders = 1000

// isStructural reports whether records of a type change how the rest is read.
func (t RecordType) isStructural() bool {
	switch t {
	case typeAttr, typeTracingData, typeBuildID, TypeAuxtrace, typeEventUpdate, typeFeature,
		typeCompressed, typeCompressed2, typeSimpleperfEventID:
		return true
	}
	return false
}

// maxTracingData is how much is kept of the text that describes tracepoints. All of a kernel's take 3 MB.
const maxTracingData = 64 << 20

// readStructural consumes the record at the start of the window, and any payload after it.
func (r *Reader) readStructural(in *input, kind RecordType) {
	r.records[kind]++
	if r.onStructural != nil {
		r.onStructural(in.offset, r.order.record(in.window))
	}
	raw := in.advance(len(r.order.record(in.window)))
	f := &fields{order: r.order, rest: raw[recordHeaderSize:]}
	switch kind {
	case typeCompressed, typeCompressed2:
		payload, whole := r.order.compressedPayload(raw)
		if !whole {
			payload, f.short = nil, true
		}
		r.feed(in, payload)
	case TypeAuxtrace:
		f.short = !in.skip(f.u64(), io.Discard)
	case typeTracingData:
		var data bytes.Buffer
		size := uint64(f.u32())
		kept := min(size, maxTracingData)
		f.short = !in.skip(kept, &data) || !in.skip(size-kept, io.Discard)
		r.keepTracingData(data.Bytes())
	default:
		r.updateHeader(kind, raw, f)
	}
	if f.short {
		r.damaged(in, "the %v record before this is cut short", kind)
	}
}

// updateHeader applies a record that adds to the header; f reads its body.
func (r *Reader) updateHeader(kind RecordType, raw []byte, f *fields) {
	switch kind {
	case typeAttr:
		r.addEvent(f)
	case typeBuildID:
		f.short = !r.addBuildIDs(raw)
	case typeFeature:
		r.readFeature(feature(f.u64()), f.rest)
	case typeEventUpdate:
		if f.u64() == updateName {
			r.refreshDecoder()
			if event, ok := r.decoder.eventByID(f.u64()); ok && !f.short && event < len(r.header.Events) {
				r.names[event], r.header.Events[event].Name = untilNUL(f.rest), untilNUL(f.rest)
			}
		}
	case typeSimpleperfEventID:
		for n := f.u64(); n > 0 && !f.short; n-- {
			if event, id := f.u64(), f.u64(); event < uint64(len(r.header.Events)) {
				r.header.Events[event].IDs = append(r.header.Events[event].IDs, id)
			}
		}
		r.stale = true
	}
}

// addEvent reads an attr, whose length it states itself, and then its IDs.
func (r *Reader) addEvent(f *fields) {
	if len(f.rest) < minAttrSize || len(r.header.Events) == maxEvents {
		f.short = true
		return
	}
	attr := f.bytes(uint64(max(r.order.u32(f.rest[4:]), minAttrSize)))
	if f.short {
		return
	}
	event := decodeAttr(r.order, attr)
	event.IDs = appendWords(event.IDs, f, uint64(len(f.rest)/8))
	r.header.Events, r.stale = append(r.header.Events, event), true
}

// refreshDecoder brings all that is derived from the header up to date.
func (r *Reader) refreshDecoder() {
	if !r.stale || r.decoders > maxDecoders {
		return
	}
	h := &r.header
	for i, event := range h.Events {
		if event.Name = r.names[i]; event.Name == "" {
			event.Name = derivedName(event, r.tracepoints)
		}
	}
	h.Groups = nil
	next := 0
	for _, group := range r.groups {
		if group.Leader >= next && group.Size > 0 && group.Size <= len(h.Events)-group.Leader {
			h.Groups, next = append(h.Groups, group), group.Leader+group.Size
		}
	}
	r.decoder, r.stale, r.decoders = newDecoder(h), false, r.decoders+1
}
