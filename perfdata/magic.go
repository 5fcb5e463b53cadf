package perfdata

import (
	"errors"
	"fmt"
)

// The first eight bytes of a recording, and the sizes of the header that they begin.
const (
	magicLittle = "PERFILE2"
	magicBig    = "2ELIFREP"
	magicOld    = "PERFFILE" // the same in both byte orders

	pipeHeaderSize    = 16
	oldFileHeaderSize = 72 // no feature bitmap
	fileHeaderSize    = 104
)

// readMagic learns the byte order and the mode from the first 16 bytes.
func (r *Reader) readMagic(start []byte) error {
	if len(start) < pipeHeaderSize {
		return errors.New("the file ends inside its header")
	}
	switch string(start[:8]) {
	case magicLittle:
	case magicBig:
		r.order.big = true
	case magicOld:
		r.order.big = start[8] == 0
	default:
		return errors.New("not a perf recording: it doesn't start with " + magicLittle)
	}
	size := r.order.u64(start[8:])
	if size != pipeHeaderSize && size < oldFileHeaderSize {
		return fmt.Errorf("the header is damaged: it gives its own size as %d bytes", size)
	}
	r.header.BigEndian, r.header.Pipe = r.order.big, size == pipeHeaderSize
	return nil
}
