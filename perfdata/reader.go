package perfdata

import (
	"maps"

	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/internal/obj/tracefmt"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Reader reads a recording from start to end, in constant memory. It is not
// safe for concurrent use.
type Reader struct {
	header      Header
	order       byteOrder
	names       map[int]string // by event, as far as the recording states them
	groups      []Group        // as stated, perhaps before their events
	tracepoints *tracefmt.Formats
	directory   bool
	switches    bool              // chunks list them
	all         bool              // see IncludeAll
	simpleperf  *simpleperfExtras // only while one of its files is being opened
	decoder     *decoder
	stale       bool // the header has changed since the decoder was made
	decoders    int  // how many were made

	streams  []*stream // the current one first
	size     int64     // of their records; 0 if unknown
	position uint64
	spill    spill
	mapped   []*mmap.File
	cleanups []func()
	source   *sniff.Reader // the input, which knows of damage to a gzip or other wrapper

	onStructural func(offset int64, raw []byte) // unless nil; see Walk

	records map[RecordType]uint64
	damage  damageLog

	// The state of Next.
	chunk  *Chunk
	cursor Cursor
	sample Sample
	copied []byte // the current record, since the caller reads it unguarded
	err    error
}

func newReader() *Reader {
	return &Reader{names: map[int]string{}, records: map[RecordType]uint64{}, stale: true, position: 1}
}

// Header returns the recording's header, which reading a pipe adds to.
func (r *Reader) Header() *Header { return &r.header }

// Next returns the next record, or io.EOF after the last. Records that add to
// the header or wrap others are not returned. A [Sample] or an [Other] is valid
// until the next call.
//
// Next skips what is broken, so check [Reader.Damage] after the last record.
// A file that shrinks meanwhile gives an error, or damage. An error is final.
func (r *Reader) Next() (record Record, err error) {
	if r.err == nil {
		record, r.err = mmap.Guarded(r.next)
	}
	return record, r.err
}

func (r *Reader) next() (Record, error) {
	for {
		if len(r.cursor.rest) < recordHeaderSize {
			if err := r.advanceChunk(); err != nil {
				return nil, err
			}
		}
		if record := r.decodeNext(); record != nil {
			return record, nil
		}
	}
}

func (r *Reader) advanceChunk() (err error) {
	r.IncludeSwitches()
	if r.chunk != nil {
		r.chunk.Release()
	}
	if r.chunk, err = r.NextChunk(blockSize); err == nil {
		r.cursor, err = r.chunk.Cursor()
	}
	return err
}

// decodeNext returns the cursor's next record, or nil if that is malformed.
func (r *Reader) decodeNext() Record {
	kind, position := r.cursor.step()
	r.copied = append(r.copied[:0], r.cursor.current...)
	d, raw, at := r.cursor.decoder, r.copied, Moment{Position: position}
	switch {
	case kind == TypeSample:
		if !d.decodeSample(&r.sample, raw, position) {
			r.damage.malformed++
			return nil
		}
		return &r.sample
	case kind.isSide():
		if side := r.chunk.Side; len(side) > 0 && side[0].When().Position == position {
			r.chunk.Side = side[1:]
			return side[0]
		}
		return nil
	case kind == TypeFinishedRound && !r.directory:
		return &Round{at}
	}
	return &Other{Moment: at, Type: kind, Misc: d.order.u16(raw[4:]), Body: raw[recordHeaderSize:]}
}

// Counts returns how many records have been read, by type.
func (r *Reader) Counts() map[RecordType]uint64 { return maps.Clone(r.records) }

// Progress returns how many bytes of records have been read, and how many there
// are. For a stream the total is 0, and done counts compressed records as inflated.
func (r *Reader) Progress() (done, total int64) {
	if r.size == 0 {
		return int64(r.position - 1), 0
	}
	return r.size - r.unreadMapped(), r.size
}

func (r *Reader) unreadMapped() (size int64) {
	for _, s := range r.streams {
		if s.plain.file != nil {
			size += int64(len(s.plain.window))
		}
	}
	return size
}

// Close frees the Reader's files and memory. Its header stays valid.
func (r *Reader) Close() error {
	for _, s := range r.streams {
		s.close()
	}
	r.spill.close()
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	r.streams, r.cleanups, r.chunk, r.cursor = nil, nil, nil, Cursor{}
	return nil
}
