package perfdata

import (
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
		if kind := r.order.kind(in.window); kind.isStructural() {
			r.readStructural(in, kind)
			continue
		}
		r.refreshDecoder()
		return r.makeChunk(in, size), nil
	}
	r.refreshDecoder()
	return nil, io.EOF
}

// IncludeSwitches makes later chunks list [Switch] records in [Chunk.Side]. They are
// left out by default, since a recording may have many more of them than of samples.
// [Reader.Next] always returns them.
func (r *Reader) IncludeSwitches() { r.switches = true }

// IncludeAll makes later chunks list in [Chunk.Side] an [Other] for every record that
// the kernel wrote, samples aside, and for every round. It follows the decoded record, if there is one.
func (r *Reader) IncludeAll() { r.switches, r.all = true, true }

// makeChunk takes the ordinary records at the start of the window, of which the first is valid.
func (r *Reader) makeChunk(in *input, limit int) *Chunk {
	c := &Chunk{decoder: r.decoder, spill: &r.spill, offset: in.offset}
	end := 0
	for next := r.decoder.fitOf(r.order.record(in.window)); ; {
		if next == fitInexact {
			r.damage.inexact++
		}
		rest := in.window[end:]
		if kind, raw := r.order.kind(rest), r.order.record(rest); kind == TypeSample {
			end += r.addSamples(c, rest, limit-end)
		} else {
			r.addOther(c, kind, raw, r.position+uint64(end))
			end += len(raw)
		}
		if c.EndsRound || end >= limit {
			break
		}
		if next = r.validateOrdinary(in.window[end:]); next == fitNone {
			break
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

// validateOrdinary is validate for a record that can join a chunk: it isn't
// structural, and the header after it has arrived.
func (r *Reader) validateOrdinary(data []byte) fit {
	size := r.decoder.wholeSize(data)
	if size == 0 {
		return fitNone
	}
	if kind := r.order.kind(data); kind.isStructural() || kind != TypeFinishedRound && size+recordHeaderSize > len(data) {
		return fitNone
	}
	return r.decoder.validate(data)
}

// longSample is the size from which prefetching would fetch only bytes that are skipped.
const longSample = 2048

// addSamples counts the valid sample that data starts with, and those after it
// that fit exactly and are followed by another, up to about limit bytes. It
// returns their length. This is the Reader's hot loop, which runs short of registers if it is inlined.
//
//go:noinline
func (r *Reader) addSamples(c *Chunk, data []byte, limit int) int {
	d, order, rest, newest := r.decoder, r.order, data, c.Newest
	ahead, stop := prefetch.Start(data), len(data)-limit
	size := len(order.record(rest))
	event := d.eventOfSample(rest[:size])
	if event < 0 { // a mapped file can change
		return size
	}
	for {
		c.Samples++
		if at := d.layouts[event].time; at != 0 {
			newest = max(newest, knownTime(order.u64(rest[at:])))
		}
		if rest = rest[size:]; len(rest) <= stop || len(rest) < recordHeaderSize || order.kind(rest) != TypeSample {
			break
		}
		if size < longSample {
			ahead.At(rest)
		}
		if size = int(order.u16(rest[6:])); size+recordHeaderSize > len(rest) || order.kind(rest[size:]) != TypeSample {
			break
		}
		if event = d.eventOfSample(rest[:size]); event < 0 {
			break
		}
		if l := &d.layouts[event]; size != l.exactSize && d.measure(rest[:size], l) != fitExact {
			break
		}
	}
	c.Newest = newest
	return len(data) - len(rest)
}

// addOther counts a record of c that isn't a sample.
func (r *Reader) addOther(c *Chunk, kind RecordType, raw []byte, position uint64) {
	r.records[kind]++
	// The members of a directory were written at once, so one's rounds say nothing of the others.
	c.EndsRound = kind == TypeFinishedRound && !r.directory
	var decoded Record
	if kind.isSide() && (r.switches || !kind.isSwitch()) {
		decoded = r.addSide(c, kind, raw, position)
	}
	if r.all && (kind < typeAttr || kind == TypeFinishedRound) {
		other := c.decoder.decodeOther(raw, position)
		if kind == typeRead {
			decoded = c.decoder.decodeRead(other)
		}
		other.Decoded, c.Newest = decoded, max(c.Newest, other.Time)
		c.Side = append(c.Side, other)
	}
}

func (r *Reader) addSide(c *Chunk, kind RecordType, raw []byte, position uint64) Record {
	record := c.decoder.decodeSide(raw, position)
	if record == nil {
		r.damage.malformed++
		return nil
	}
	if m, ok := record.(*Mmap); ok && kind == TypeMmap2 && m.isMisaligned() {
		r.damage.misaligned = m.Path
	}
	c.Side = append(c.Side, record)
	c.Newest = max(c.Newest, record.When().Time)
	return record
}
