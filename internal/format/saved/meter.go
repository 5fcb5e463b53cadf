package saved

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A Meter is written a copy of a run that is being saved, and tells whether that is too large to [Read].
type Meter struct {
	Pprof bool // it is a gzipped pprof profile, not text

	size, lines int64
	tail        []byte
}

// sizeField is the length of gzip's last field, the unpacked size.
const sizeField = 4

func (m *Meter) Write(p []byte) (int, error) {
	m.size += int64(len(p))
	m.lines += int64(bytes.Count(p, []byte{'\n'}))
	m.tail = append(m.tail[max(len(m.tail)-sizeField, 0):], p[max(len(p)-sizeField, 0):]...)
	return len(p), nil
}

// Check returns the limit of size that the run exceeds, if any.
func (m *Meter) Check() error {
	switch {
	case m.Pprof:
		if n := len(m.tail); n >= sizeField && max(m.size, int64(binary.LittleEndian.Uint32(m.tail[n-sizeField:]))) > maxPprofSize {
			return fmt.Errorf("it unpacks to more than %d MiB", maxPprofSize>>20)
		}
	case m.size > maxSize:
		return fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	case m.lines > maxLines:
		return fmt.Errorf("it has more than %d lines", maxLines)
	}
	return nil
}
