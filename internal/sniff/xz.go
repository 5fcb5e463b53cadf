package sniff

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"
)

const (
	xzMagic    = "\xfd7zXZ\x00"
	xzEdgeSize = 12 // of a stream's header, and of its footer

	xzNoCheck = 0
	xzCRC32   = 1
	xzCRC64   = 4
	xzSHA256  = 10
)

var errXZHeader = errors.New("a header is broken")

// An xzReader walks the container and leaves only LZMA2 to the library, whose
// own reader allocates any dictionary that a block asks for, up to 4 GiB.
type xzReader struct {
	*unpacker
	check hash.Hash // nil if the stream has none
	block io.Reader // nil between blocks
}

func openXZ(u *unpacker) (io.Reader, error) {
	x := &xzReader{unpacker: u}
	return x, x.startStream()
}

func (x *xzReader) Read(p []byte) (int, error) {
	for x.block == nil {
		if err := x.startBlock(); err != nil {
			return 0, err
		}
	}
	n, err := x.block.Read(p)
	if x.check != nil {
		x.check.Write(p[:n])
	}
	if errors.Is(err, io.EOF) {
		err = x.endBlock()
	}
	return n, err
}

// take consumes n bytes, at most a block's header, which are valid until the next read.
func (x *xzReader) take(n int) ([]byte, error) {
	data, err := x.packed.Peek(n)
	if err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	_, err = x.packed.Discard(n)
	return data, err
}

// takeAligned is take, after padding to a multiple of four bytes.
func (x *xzReader) takeAligned(n int) ([]byte, error) {
	if _, err := x.take(int(-x.offset() & 3)); err != nil {
		return nil, err
	}
	return x.take(n)
}

func (x *xzReader) startStream() error {
	header, err := x.take(xzEdgeSize)
	if err != nil {
		return err
	}
	if !hasAt(header, 0, xzMagic) || !endsInCRC(header[len(xzMagic):]) {
		return errXZHeader
	}
	switch header[len(xzMagic)+1] {
	case xzNoCheck:
		x.check = nil
	case xzCRC32:
		x.check = crc32.NewIEEE()
	case xzCRC64:
		x.check = crc64.New(crc64.MakeTable(crc64.ECMA))
	case xzSHA256:
		x.check = sha256.New()
	default:
		return errXZHeader
	}
	return nil
}

func endsInCRC(data []byte) bool {
	end := len(data) - crc32.Size
	return crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:])
}

// startBlock starts the next block, or else the next stream.
func (x *xzReader) startBlock() error {
	words, err := x.packed.Peek(1)
	if err != nil {
		return io.ErrUnexpectedEOF
	}
	if words[0] == 0 {
		return x.endStream()
	}
	header, err := x.take((int(words[0]) + 1) * 4)
	if err != nil {
		return err
	}
	window, err := xzWindow(header)
	if err != nil {
		return err
	}
	x.scratch += int64(window)
	x.block, err = lzma.Reader2Config{DictCap: window}.NewReader2(x.packed)
	return err
}

// xzWindow returns the size of the dictionary that a block needs.
func xzWindow(header []byte) (int, error) {
	const moreFilters, hasPackedSize, hasSize, lzma2 = 0x03, 0x40, 0x80, "\x21\x01"
	if !endsInCRC(header) {
		return 0, errXZHeader
	}
	flags, rest, size := header[1], header[2:], uint64(lzma.MaxDictCap)
	for _, field := range [...]byte{hasPackedSize, hasSize} {
		if value, n := binary.Uvarint(rest); flags&field != 0 && n > 0 {
			if rest = rest[n:]; field == hasSize {
				size = value
			}
		}
	}
	if flags&moreFilters != 0 || len(rest) <= len(lzma2) || !hasAt(rest, 0, lzma2) {
		return 0, limitError("has more filters than LZMA2")
	}
	stated, err := lzma.DecodeDictCap(rest[len(lzma2)])
	if size = min(size, uint64(stated)); err == nil && size > maxWindow {
		err = errWindow
	}
	return int(max(size, lzma.MinDictCap)), err
}

func (x *xzReader) endBlock() error {
	var sum []byte
	if x.block = nil; x.check != nil {
		if sum = x.check.Sum(nil); len(sum) != sha256.Size {
			slices.Reverse(sum) // a CRC is stored in little-endian order
		}
		x.check.Reset()
	}
	stored, err := x.takeAligned(len(sum))
	if err == nil && !bytes.Equal(stored, sum) {
		err = errors.New("a checksum is wrong")
	}
	return err
}

// endStream passes over the index, the footer and any padding.
func (x *xzReader) endStream() error {
	_, _ = x.packed.Discard(1) // the index's mark, which has been seen
	blocks, err := binary.ReadUvarint(x.packed)
	for i := uint64(0); i/2 < blocks && err == nil; i++ { // two sizes for each
		_, err = binary.ReadUvarint(x.packed)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	footer, err := x.takeAligned(crc32.Size + xzEdgeSize)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(footer, []byte("YZ")) {
		return errXZHeader
	}
	for {
		next, err := x.packed.Peek(1)
		if err != nil {
			return err
		}
		if next[0] != 0 {
			return x.startStream()
		}
		_, _ = x.packed.Discard(1)
	}
}
