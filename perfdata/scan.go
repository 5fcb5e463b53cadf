package perfdata

import (
	"bytes"
	"io"

	"github.com/perfrep/perfrep/internal/sys/prefetch"
)

// NextChunk returns the next chunk of records, or io.EOF after the last. A
// chunk holds about size bytes at most, and never goes past the end of a round.
// Damage is no error: see [Reader.Damage]. Use either it or [Reader.Next].
//
// For speed, NextChunk, cursors and their samples read a mapped file in place, so
// they fault if it shrinks. See [runtime/debug.SetPanicOnFault].
func (r *Reader) NextChunk(size int) (*Chunk, error) {
	for len(r.streams) > 0 {
		in, err := r.nextInput()
		if err != nil {
			return nil, err
		}
		if in == nil {
			r.streams[0].close()
			r.streams = r.streams[1:]
			continue
		}
		if kind := RecordType(r.order.u32(in.window)); kind.isStructural() {
			r.readStructural(in, kind)
			continue
		}
		r.refreshDecoder()
		return r.cut(in, size), nil
	}
	r.refreshDecoder()
	return nil, io.EOF
}

// IncludeSwitches makes later chunks list [Switch] records in [Chunk.Side]. They are
// left out by default, since a recording may have many more of them than of samples.
// [Reader.Next] always returns them.
func (r *Reader) IncludeSwitches() { r.switches = true }

// cut makes a chunk of the ordinary records at the start of the window. The first has been judged.
func (r *Reader) cut(in *input, limit int) *Chunk {
	c := &Chunk{decoder: r.decoder, spill: &r.spill}
	end := 0
	for more := true; more; more = !c.EndsRound && end < limit && r.joinsChunk(in.window[end:]) {
		rest := in.window[end:]
		if kind, raw := RecordType(r.order.u32(rest)), r.order.record(rest); kind == TypeSample {
			end += r.addSamples(c, rest, limit-end)
		} else {
			r.addOther(c, kind, raw, r.position+uint64(end))
			end += len(raw)
		}
	}
	if c.Samples > 0 {
		r.records[TypeSample] += uint64(c.Samples)
	}
	r.streams[0].rounds.add(c)
	r.position += uint64(end)
	c.end, c.size = r.position, end
	c.data, c.store = in.keep(end)
	return c
}

// joinsChunk reports whether data starts with an ordinary record that can be judged sound as it is.
func (r *Reader) joinsChunk(data []byte) bool {
	size := r.judge.wholeSize(data)
	if size == 0 {
		return false
	}
	kind := RecordType(r.order.u32(data))
	return kind == TypeFinishedRound || !kind.isStructural() && size+recordHeaderSize <= len(data) && r.judge.isSound(data)
}

// longSample is a size at which fetching ahead would bring in only what is skipped.
const longSample = 2048

// addSamples accounts for the sound sample that data starts with, and for the run
// after it, up to about limit bytes. It returns their length. The run is of those
// samples that need no closer look: they are exact, and another follows.
func (r *Reader) addSamples(c *Chunk, data []byte, limit int) int {
	j, order, rest, newest := &r.judge, r.order, data, c.Newest
	ahead, stop := prefetch.Start(data), len(data)-limit
	size := len(order.record(rest))
	event := j.eventOfSample(rest[:size])
	if event < 0 { // a mapped file can change
		return size
	}
	if !j.isExact(rest[:size], event) {
		r.flaws.inexact++
	}
	for {
		c.Samples++
		if at := j.layouts[event].time; at != 0 {
			newest = max(newest, knownTime(order.u64(rest[at:])))
		}
		if rest = rest[size:]; len(rest) <= stop || len(rest) < recordHeaderSize || RecordType(order.u32(rest)) != TypeSample {
			break
		}
		if size < longSample {
			ahead.At(rest)
		}
		if size = int(order.u16(rest[6:])); size+recordHeaderSize > len(rest) || RecordType(order.u32(rest[size:])) != TypeSample {
			break
		}
		if event = j.eventOfSample(rest[:size]); event < 0 || size != j.layouts[event].onlySize && !j.isExact(rest[:size], event) {
			break
		}
	}
	c.Newest = newest
	return len(data) - len(rest)
}

// addOther accounts for a record of c that isn't a sample.
func (r *Reader) addOther(c *Chunk, kind RecordType, raw []byte, position uint64) {
	r.records[kind]++
	// The members of a directory were written at once, so one's rounds say nothing of the others.
	c.EndsRound = kind == TypeFinishedRound && !r.directory
	if !kind.isSide() || kind.isSwitch() && !r.switches {
		return
	}
	record := c.decoder.decodeSide(raw, position)
	if record == nil {
		r.flaws.strays++
		return
	}
	if m, ok := record.(*Mmap); ok && kind == TypeMmap2 && m.isShifted() {
		r.flaws.shifted = m.Path
	}
	c.Side = append(c.Side, record)
	c.Newest = max(c.Newest, record.When().Time)
}

// isStructural reports whether records of a type change how the rest is read.
func (t RecordType) isStructural() bool {
	switch t {
	case typeAttr, typeTracingData, typeBuildID, TypeAuxtrace, typeEventUpdate, typeFeature,
		typeCompressed, typeCompressed2, typeSimpleperfEventID:
		return true
	}
	return false
}

// maxTracingData is how much is kept of the text that names tracepoints. All of a kernel's take 3 MB.
const maxTracingData = 64 << 20

// readStructural consumes the record at the start of the window, and any payload after it.
func (r *Reader) readStructural(in *input, kind RecordType) {
	r.records[kind]++
	raw := in.advance(len(r.order.record(in.window)))
	f := &fields{order: r.order, rest: raw[recordHeaderSize:]}
	switch kind {
	case typeCompressed:
		r.feed(in, f.rest)
	case typeCompressed2:
		r.feed(in, f.bytes(f.u64()))
	case TypeAuxtrace:
		f.short = !in.skip(f.u64(), io.Discard)
	case typeTracingData:
		var data bytes.Buffer
		size := uint64(f.u32())
		kept := min(size, maxTracingData)
		f.short = !in.skip(kept, &data) || !in.skip(size-kept, io.Discard)
		r.tracepoints, r.stale = tracepointNames(data.Bytes()), true
	default:
		r.updateHeader(kind, raw, f)
	}
	if f.short {
		r.damaged(in, "the %v record before this is cut short", kind)
	}
}
