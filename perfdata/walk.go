package perfdata

import (
	"errors"
	"io"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A StoredRecord is a record, and where the recording has it.
type StoredRecord struct {
	// Offset counts from the start of the record's file, or of the inflated data if it was compressed.
	Offset int64
	Size   int
	// Other is as under [Reader.IncludeAll], and for a sample its Decoded is the [Sample].
	// Samples that are sound, and records that add to the header or wrap others, have no Body.
	Other
}

// Walk calls visit for each remaining record of any type, in the order in which they
// are stored, until that fails. A record is valid until the next. As in [Reader.Next],
// what is broken is skipped. Use no other way to read alongside it.
func (r *Reader) Walk(visit func(*StoredRecord) error) error {
	r.IncludeAll()
	w := &walker{reader: r, visit: visit}
	r.onStructural = w.visitStructural
	defer func() { r.onStructural = nil }()
	return mmap.Guard(func() error {
		for w.err == nil {
			chunk, err := r.NextChunk(blockSize)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return err
			}
			w.visitChunk(chunk)
			chunk.Release()
		}
		return w.err
	})
}

type walker struct {
	reader *Reader
	visit  func(*StoredRecord) error
	record StoredRecord
	sample Sample
	err    error
}

func (w *walker) give(offset int64, raw []byte, other *Other) {
	if w.err == nil {
		w.record = StoredRecord{offset, len(raw), *other}
		w.err = w.visit(&w.record)
	}
}

func (w *walker) visitStructural(offset int64, raw []byte) {
	w.give(offset, raw, &Other{Type: w.reader.order.kind(raw), PID: -1, TID: -1, CPU: -1})
}

func (w *walker) visitChunk(c *Chunk) {
	d, side := c.decoder, c.Side
	rest := c.data
	for offset := c.offset; len(rest) >= recordHeaderSize && w.err == nil; {
		raw := d.order.record(rest)
		position := c.end - uint64(len(rest))
		var listed *Other
		for ; len(side) > 0 && side[0].When().Position == position; side = side[1:] {
			listed, _ = side[0].(*Other) // it comes after the decoded record
		}
		switch {
		case listed != nil:
			w.give(offset, raw, listed)
		case d.order.kind(raw) == TypeSample:
			sample := w.decodeSample(d, raw, position)
			w.give(offset, raw, &sample)
		default:
			w.give(offset, raw, d.decodeOther(raw, position))
		}
		rest, offset = rest[len(raw):], offset+int64(len(raw))
	}
}

func (w *walker) decodeSample(d *decoder, raw []byte, position uint64) Other {
	s, misc := &w.sample, d.order.u16(raw[4:])
	if d.decodeSample(s, raw, position) {
		return Other{Moment: s.Moment, Type: TypeSample, Misc: misc, Event: s.Event, PID: s.PID, TID: s.TID, CPU: s.CPU, Decoded: s}
	}
	w.reader.damage.malformed++
	return Other{Moment: Moment{Position: position}, Type: TypeSample, Misc: misc, Body: raw[recordHeaderSize:], PID: -1, TID: -1, CPU: -1}
}
