package perfdata

import "github.com/perfrep/perfrep/internal/sys/prefetch"

// A Chunk is a run of whole records. Different chunks may be used on different
// goroutines, alongside their Reader, until it is closed.
type Chunk struct {
	// Side holds the records that bear on the meaning of samples, decoded: all
	// but samples, rounds and those that would be an [Other]. For [Switch] records,
	// see [Reader.IncludeSwitches].
	Side []Record
	// Samples counts the samples, and Newest is the latest time of them and of Side.
	Samples int
	Newest  uint64
	// EndsRound means that the last record is a [Round].
	EndsRound bool

	decoder *decoder
	end     uint64 // a position after all of the chunk's records and before the next chunk's
	offset  int64  // in its input
	size    int
	data    []byte // nil while the records are on disk
	store   store
	spill   *spill
}

// A store holds the records of chunks for as long as they are needed.
type store interface {
	release(data []byte)
}

// Size returns the number of bytes in the chunk's records.
func (c *Chunk) Size() int { return c.size }

// Park frees the memory of a chunk that won't be read for a while. Records that
// came from a stream go to a temporary file. Call it on the Reader's goroutine.
func (c *Chunk) Park() error {
	switch held := c.store.(type) {
	case mappedStore:
		held.release(c.data)
	case *block:
		parked, err := c.spill.write(c.data)
		if err != nil {
			return err
		}
		held.release(c.data)
		c.data, c.store = nil, parked
	}
	return nil
}

// Release gives the chunk's memory back for reuse. Side stays valid; cursors
// and the byte slices in samples don't.
func (c *Chunk) Release() {
	if c.store != nil {
		c.store.release(c.data)
		c.data, c.store = nil, nil
	}
}

// Cursor returns a cursor that is before the chunk's first sample.
func (c *Chunk) Cursor() (Cursor, error) {
	if parked, ok := c.store.(spilled); ok {
		loaded, err := parked.read(c.size)
		if err != nil {
			return Cursor{}, err
		}
		parked.release(nil)
		c.data, c.store = loaded.data[:c.size], loaded
	}
	return Cursor{decoder: c.decoder, data: c.data, rest: c.data, end: c.end, ahead: prefetch.Start(c.data)}, nil
}
