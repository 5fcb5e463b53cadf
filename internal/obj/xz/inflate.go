package xz

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	maxBlocks = 4096
	maxRatio  = 8192 // a run of zeros reaches about 7,000
)

var errDamaged = errors.New("xz stream is damaged or cut short")

// Inflate returns the content of a stream that is in memory, up to its index.
// It measures each block first, so the dictionary, 8 MiB as a rule, is no larger
// than the content, and nothing is allocated for what would pass the limit.
func Inflate(stream []byte, limit int) (data []byte, err error) {
	if !bytes.HasPrefix(stream, []byte(Magic)) {
		return nil, errors.New("not an xz stream")
	}
	unread := bytes.NewReader(stream)
	compressed := bufio.NewReader(unread)
	offset := func() int64 { return int64(len(stream) - unread.Len() - compressed.Buffered()) }
	var size int // of the current block
	x, err := NewReader(compressed, offset, func(int64) (int, error) {
		length, uncompressed := measureLZMA2(stream[offset():])
		switch {
		case length == 0 || uncompressed/maxRatio > uint64(length):
			return 0, errDamaged
		case uncompressed > uint64(limit-len(data)):
			return 0, fmt.Errorf("inflates to more than the limit of %d bytes", limit)
		}
		size = int(uncompressed)
		return size, nil
	})
	for blocks := 0; err == nil && blocks <= maxBlocks; blocks++ {
		if bytes.HasPrefix(stream[offset():], []byte{0}) { // the index
			return data, nil
		}
		if err = x.startBlock(); err == nil {
			data, err = x.appendBlock(data, size)
		}
	}
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errDamaged
	}
	return nil, err
}

// appendBlock reads the block that has been started, which must have the given size.
func (x *Reader) appendBlock(data []byte, size int) ([]byte, error) {
	end := len(data) + size
	data = slices.Grow(data, size+1) // a byte more, for the read that meets the end
	for x.block != nil {
		n, err := x.Read(data[len(data) : end+1])
		if data = data[:len(data)+n]; err != nil || len(data) > end {
			return nil, cmp.Or(err, errDamaged)
		}
	}
	return data, nil
}

// measureLZMA2 returns the length of the chunks at the start of data, or 0 if
// they have no end, and the number of bytes that they claim to hold.
func measureLZMA2(data []byte) (length int, uncompressed uint64) {
	const end, compressed, withProperties = 0, 0x80, 0xc0
	// Five bytes follow even the end mark: the stream's index is still to come.
	for length+5 <= len(data) {
		chunk := data[length:]
		control, size := chunk[0], int(binary.BigEndian.Uint16(chunk[1:]))+1
		switch {
		case control == end:
			return length + 1, uncompressed
		case control < compressed:
			length += 3 + size
		default:
			size += int(control&0x1f) << 16
			length += 5 + int(binary.BigEndian.Uint16(chunk[3:])) + 1
			if control >= withProperties {
				length++
			}
		}
		uncompressed += uint64(size)
	}
	return 0, 0
}
