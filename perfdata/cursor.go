package perfdata

import (
	"encoding/binary"

	"github.com/perfrep/perfrep/internal/sys/prefetch"
)

// A Cursor steps through the samples of a [Chunk].
type Cursor struct {
	decoder *decoder
	data    []byte
	current []byte
	rest    []byte
	end     uint64
	ahead   prefetch.Walk
	// fastPath is set once s holds the fields that are the same in all samples of the usual layout.
	fastPath bool
	// chainOnly is set once Expand has cleared the fields of s that no event has.
	chainOnly bool
}

// The usual layout is perf record's for one event on a little-endian machine:
// the header, IP, TID, TIME, and PERIOD unless that is fixed.
const (
	usualFields = SampleIP | SampleTID | SampleTime
	usualSize   = 32
)

// Next decodes the next sample into s, as far as Addr, and reports whether
// there was one. All calls must be given the same s, unchanged.
func (c *Cursor) Next(s *Sample) bool {
	le, raw := binary.LittleEndian, c.rest
	if !c.fastPath || len(raw) < usualSize || RecordType(le.Uint32(raw)) != TypeSample {
		return c.nextOfAnyLayout(s)
	}
	size := int(le.Uint16(raw[6:]))
	if size < c.decoder.singleEventSize || size > len(raw) {
		return c.nextOfAnyLayout(s)
	}
	s.Position, s.Mode = c.end-uint64(len(raw)), CPUMode(raw[4]&miscModeMask)
	s.IP, s.Time = Address(le.Uint64(raw[8:16])), knownTime(le.Uint64(raw[24:32]))
	s.PID, s.TID = int32(le.Uint32(raw[16:20])), int32(le.Uint32(raw[20:24]))
	if at := c.decoder.usualPeriod; at != 0 {
		s.Period = le.Uint64(raw[at:])
	}
	c.current, c.rest = raw[:size], raw[size:]
	c.ahead.At(raw)
	return true
}

func (c *Cursor) nextOfAnyLayout(s *Sample) bool {
	d := c.decoder
	for len(c.rest) >= recordHeaderSize {
		kind, position := c.step()
		if kind != TypeSample {
			continue
		}
		if event := d.eventOfSample(c.current); event >= 0 {
			s.Position = position
			d.decodeFixed(s, c.current, event)
			c.fastPath = d.usual
			return true
		}
	}
	return false
}

// Expand decodes the rest of the sample that Next just put in s. It reports
// false if the record is too short for it.
func (c *Cursor) Expand(s *Sample) bool {
	chainOnly := c.chainOnly
	c.chainOnly = c.decoder.chainOnly
	return c.decoder.decodeRest(s, c.current, chainOnly)
}

// Seek makes Next go on with the sample at a position, which must be that of one of the chunk's.
func (c *Cursor) Seek(position uint64) {
	c.rest = c.data[len(c.data)-int(c.end-position):]
}

// step makes the next record the current one.
func (c *Cursor) step() (kind RecordType, position uint64) {
	c.ahead.At(c.rest)
	order := c.decoder.order
	kind, position = order.kind(c.rest), c.end-uint64(len(c.rest))
	c.current = order.record(c.rest)
	c.rest = c.rest[len(c.current):]
	return kind, position
}
