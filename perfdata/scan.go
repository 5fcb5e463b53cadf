package perfdata

import (
	"bytes"
	"fmt"
	"io"

	"github.com/perfrep/perfrep/internal/prefetch"
)

// A stream is one sequence of records: a file's data section, a pipe, or a
// member of a directory.
type stream struct {
	name     string // set for the members of a directory
	plain    input
	inflated input // the records inside the compressed ones
	inflater *inflater
}

func (s *stream) close() {
	s.plain.close()
	s.inflated.close()
	if s.inflater != nil {
		s.inflater.stop()
	}
}

// NextChunk returns the next chunk of records, or io.EOF after the last. A
// chunk holds about size bytes at most, and never goes past the end of a round.
// Damage is no error: see [Reader.Damage].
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

// nextInput returns the input of the current stream whose window starts with
// the next whole record, or nil at the stream's end.
func (r *Reader) nextInput() (*input, error) {
	s := r.streams[0]
	for _, in := range [...]*input{&s.inflated, &s.plain} {
		switch whole, broken := r.fillRecord(in); {
		case whole:
			return in, nil
		case broken:
			r.damaged(in, "a record has an impossible size; the rest can't be read")
			return nil, nil
		case in.err != nil && in == &s.inflated:
			r.damaged(&s.plain, "the compressed data is corrupt (%v); the rest can't be read", in.err)
			return nil, nil
		case in.err != nil:
			return nil, in.err
		}
	}
	if len(s.plain.window) > 0 || len(s.inflated.window) > 0 {
		r.damaged(&s.plain, "the input ends inside a record")
	}
	return nil, nil
}

// fillRecord tries to get all of the next record into the window.
func (r *Reader) fillRecord(in *input) (whole, broken bool) {
	if !in.fill(recordHeaderSize) {
		return false, false
	}
	size := int(r.order.u16(in.window[6:]))
	if size < recordHeaderSize {
		return false, true
	}
	return in.fill(size), false
}

// cut makes a chunk of the ordinary records at the start of the window.
func (r *Reader) cut(in *input, limit int) *Chunk {
	order, window := r.order, in.window
	c := &Chunk{decoder: r.decoder, spill: &r.spill}
	end := 0
	for !c.EndsRound && (end < limit || end == 0) && len(window)-end >= recordHeaderSize {
		rest := window[end:]
		kind, size := RecordType(order.u32(rest)), int(order.u16(rest[6:]))
		if size < recordHeaderSize || size > len(rest) || kind != TypeSample && kind.isStructural() {
			break
		}
		if kind == TypeSample {
			end += r.addSamples(c, rest[:min(len(rest), max(size, limit-end))])
		} else {
			r.addOther(c, kind, rest[:size], r.position+uint64(end))
			end += size
		}
	}
	if c.Samples > 0 {
		r.records[TypeSample] += uint64(c.Samples)
	}
	r.position += uint64(end)
	c.End, c.size = r.position, end
	c.data, c.store = in.keep(end)
	return c
}

// addSamples accounts for the run of whole samples that data starts with, and returns its length.
func (r *Reader) addSamples(c *Chunk, data []byte) int {
	d, order, rest, newest := c.decoder, r.order, data, c.Newest
	ahead := prefetch.Start(data)
	for len(rest) >= recordHeaderSize && RecordType(order.u32(rest)) == TypeSample {
		size := int(order.u16(rest[6:]))
		if size < recordHeaderSize || size > len(rest) {
			break
		}
		if event := d.eventOfSample(rest[:size]); event < 0 {
			r.strays++
		} else {
			c.Samples++
			if at := d.layouts[event].time; at != 0 {
				newest = max(newest, knownTime(order.u64(rest[at:])))
			}
		}
		rest = rest[size:]
		ahead.At(rest)
	}
	c.Newest = newest
	return len(data) - len(rest)
}

// addOther accounts for a record of c that isn't a sample.
func (r *Reader) addOther(c *Chunk, kind RecordType, raw []byte, position uint64) {
	r.records[kind]++
	// The members of a directory were written at once, so one's rounds say nothing of the others.
	c.EndsRound = kind == TypeFinishedRound && !r.directory
	if !kind.isSide() {
		return
	}
	record := c.decoder.decodeSide(raw, position)
	if record == nil {
		r.strays++
		return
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

// readStructural consumes the record at the start of the window, and any payload after it.
func (r *Reader) readStructural(in *input, kind RecordType) {
	r.records[kind]++
	raw := in.advance(int(r.order.u16(in.window[6:])))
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
		f.short = !in.skip(uint64(f.u32()), &data)
		r.tracepoints, r.stale = tracepointNames(data.Bytes()), true
	default:
		r.updateHeader(kind, raw, f)
	}
	if f.short {
		r.damaged(in, "a %v record is cut short", kind)
	}
}

// feed hands the payload of a compressed record to the inflater, which uses it
// up before the next plain record is read.
func (r *Reader) feed(from *input, payload []byte) {
	s := r.streams[0]
	if from == &s.inflated {
		r.strays++
		return
	}
	if s.inflater == nil {
		s.inflater = newInflater()
		s.inflated.stream = s.inflater
	}
	s.inflater.payload = payload
	if from.file != nil {
		// Nothing else releases these pages, since no chunk refers to them.
		const step = 1 << 20
		if done := from.offset &^ (step - 1); done > from.offset-int64(len(payload)) && done > 0 {
			from.file.Evict(from.file.Data[done-step : done])
		}
	}
}

// damaged notes a flaw in the current stream, found just before in's window.
func (r *Reader) damaged(in *input, format string, args ...any) {
	s := r.streams[0]
	where := fmt.Sprintf("byte %d", in.offset)
	if in == &s.inflated {
		where = fmt.Sprintf("the compressed data before byte %d", s.plain.offset)
	}
	if s.name != "" {
		where += " of " + s.name
	}
	r.noteDamage(fmt.Errorf("at %s: %s", where, fmt.Sprintf(format, args...)))
}
