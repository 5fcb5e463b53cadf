// Package xz walks the xz container and leaves only LZMA2 to the library, whose
// own reader allocates any dictionary that a block asks for, up to 4 GiB.
package xz

import (
	"bufio"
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

// Magic starts every stream.
const Magic = "\xfd7zXZ\x00"

const (
	headerSize = 12 // of a stream's header, and of its footer

	checkNone   = 0
	checkCRC32  = 1
	checkCRC64  = 4
	checkSHA256 = 10
)

// ErrFilters refuses a stream that may well be valid.
var ErrFilters = errors.New("has more filters than LZMA2")

var errHeader = errors.New("a header is broken")

// A Reader reads one or more streams that follow each other.
type Reader struct {
	compressed *bufio.Reader
	offset     func() int64
	dictSize   func(window int64) (int, error)

	check hash.Hash // nil if the stream has none
	block io.Reader // nil between blocks
}

// NewReader reads the first header. offset tells how many bytes have been taken
// from the input. Before each block, dictSize gets the size of the dictionary that the
// block asks for, and returns the size to allocate, or refuses.
func NewReader(compressed *bufio.Reader, offset func() int64, dictSize func(window int64) (int, error)) (*Reader, error) {
	x := &Reader{compressed: compressed, offset: offset, dictSize: dictSize}
	return x, x.startStream()
}

func (x *Reader) Read(p []byte) (int, error) {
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
func (x *Reader) take(n int) ([]byte, error) {
	data, err := x.compressed.Peek(n)
	if err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	_, err = x.compressed.Discard(n)
	return data, err
}

// takeAligned is take, after padding to a multiple of four bytes.
func (x *Reader) takeAligned(n int) ([]byte, error) {
	if _, err := x.take(int(-x.offset() & 3)); err != nil {
		return nil, err
	}
	return x.take(n)
}

func (x *Reader) startStream() error {
	header, err := x.take(headerSize)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(header, []byte(Magic)) || !endsInCRC(header[len(Magic):]) {
		return errHeader
	}
	switch header[len(Magic)+1] {
	case checkNone:
		x.check = nil
	case checkCRC32:
		x.check = crc32.NewIEEE()
	case checkCRC64:
		x.check = crc64.New(crc64.MakeTable(crc64.ECMA))
	case checkSHA256:
		x.check = sha256.New()
	default:
		return errHeader
	}
	return nil
}

func endsInCRC(data []byte) bool {
	end := len(data) - crc32.Size
	return crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:])
}

// startBlock starts the next block, or else the next stream.
func (x *Reader) startBlock() error {
	words, err := x.compressed.Peek(1)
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
	window, err := windowOf(header)
	if err != nil {
		return err
	}
	size, err := x.dictSize(window)
	if err != nil {
		return err
	}
	x.block, err = lzma.Reader2Config{DictCap: max(size, lzma.MinDictCap)}.NewReader2(x.compressed)
	return err
}

// windowOf returns the size of the dictionary that a block needs.
func windowOf(header []byte) (int64, error) {
	const moreFilters, hasCompressedSize, hasSize, lzma2 = 0x03, 0x40, 0x80, "\x21\x01"
	if !endsInCRC(header) {
		return 0, errHeader
	}
	flags, rest, size := header[1], header[2:], uint64(lzma.MaxDictCap)
	for _, field := range [...]byte{hasCompressedSize, hasSize} {
		if value, n := binary.Uvarint(rest); flags&field != 0 && n > 0 {
			if rest = rest[n:]; field == hasSize {
				size = value
			}
		}
	}
	if flags&moreFilters != 0 || len(rest) <= len(lzma2) || !bytes.HasPrefix(rest, []byte(lzma2)) {
		return 0, ErrFilters
	}
	stated, err := lzma.DecodeDictCap(rest[len(lzma2)])
	return int64(max(min(size, uint64(stated)), lzma.MinDictCap)), err
}

func (x *Reader) endBlock() error {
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
func (x *Reader) endStream() error {
	_, _ = x.compressed.Discard(1) // the index's mark, which has been seen
	blocks, err := binary.ReadUvarint(x.compressed)
	for i := uint64(0); i/2 < blocks && err == nil; i++ { // two sizes for each
		_, err = binary.ReadUvarint(x.compressed)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	footer, err := x.takeAligned(crc32.Size + headerSize)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(footer, []byte("YZ")) {
		return errHeader
	}
	for {
		next, err := x.compressed.Peek(1)
		if err != nil {
			return err
		}
		if next[0] != 0 {
			return x.startStream()
		}
		_, _ = x.compressed.Discard(1)
	}
}
