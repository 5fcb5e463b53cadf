package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// maxInflated is the size of the largest compressed section that is inflated.
const maxInflated = 1<<31 - 1

// A section may inflate to inflatedAllowance, plus maxFileRatio times the size of
// the whole file. Real debug files reach about 10 times, but zstd can make
// gigabytes of a file of 64 KB.
const (
	inflatedAllowance = 1 << 20
	maxFileRatio      = 64
)

// inflatedLimit returns the most that a section of f may inflate to.
func (f *File) inflatedLimit() uint64 {
	return min(inflatedAllowance+maxFileRatio*uint64(len(f.image)), maxInflated)
}

// The most that one byte of input can yield.
const (
	maxZlibRatio = 1032    // 258 bytes for two bits
	maxZstdRatio = 1 << 15 // a block of 128 KiB for four bytes
)

// ErrCompressed is a cause of the error for any section that can't be inflated.
var ErrCompressed = errors.New("compressed section")

var errWrongSize = errors.New("content is not of the stated size")

// DebugSection is like [File.Section] for a name such as ".debug_info", but
// also finds it under the name that older tools gave it once compressed.
func (f *File) DebugSection(name string) *Section {
	if s := f.Section(name); s != nil {
		return s
	}
	if rest, ok := strings.CutPrefix(name, ".debug"); ok {
		return f.Section(".zdebug" + rest)
	}
	return nil
}

// Content is like [Section.Data], but inflates a compressed section. That is
// done on the first call, and all callers share the result.
func (s *Section) Content() ([]byte, error) {
	if !s.isCompressed() {
		return s.Data(), nil
	}
	once, ok := s.file.inflated.Load(s)
	if !ok {
		once, _ = s.file.inflated.LoadOrStore(s, sync.OnceValues(s.inflate))
	}
	data, err := once.(func() ([]byte, error))()
	return data, s.wrapError(err)
}

// Check returns why s, which may be nil, would not be inflated at all.
func (s *Section) Check() error {
	if !s.isCompressed() {
		return nil
	}
	_, _, _, err := s.checkedHeader()
	return s.wrapError(err)
}

func (s *Section) wrapError(err error) error {
	if err != nil {
		return fmt.Errorf("%w %s: %w", ErrCompressed, s.Name(), err)
	}
	return nil
}

func (s *Section) isCompressed() bool {
	return s.Data() != nil && (s.Flags&elf.SHF_COMPRESSED != 0 || s.isZdebug())
}

func (s *Section) isZdebug() bool {
	return bytes.HasPrefix(s.name(), []byte(".zdebug")) && bytes.HasPrefix(s.Data(), []byte("ZLIB"))
}

func (s *Section) inflate() ([]byte, error) {
	method, size, input, err := s.checkedHeader()
	switch {
	case err != nil:
		return nil, err
	case method == elf.COMPRESS_ZSTD:
		return inflateZstd(input, size)
	}
	return inflateZlib(input, size)
}

// checkedHeader is like compressionHeader, but vouches for the method and the size.
func (s *Section) checkedHeader() (method elf.CompressionType, size uint64, input []byte, err error) {
	method, size, input, ok := s.compressionHeader()
	switch {
	case !ok:
		err = errors.New("header is cut short")
	case size > s.file.inflatedLimit():
		err = fmt.Errorf("states a size of %d bytes; the limit for this file is %d", size, s.file.inflatedLimit())
	case method != elf.COMPRESS_ZLIB && method != elf.COMPRESS_ZSTD:
		err = fmt.Errorf("unknown method %d", method)
	case method == elf.COMPRESS_ZLIB && size/maxZlibRatio > uint64(len(input)), size/maxZstdRatio > uint64(len(input)):
		err = fmt.Errorf("states a size of %d bytes, more than its %d can yield", size, len(input))
	}
	return method, size, input, err
}

func (s *Section) compressionHeader() (method elf.CompressionType, size uint64, input []byte, ok bool) {
	data, f := s.Data(), s.file
	if s.Flags&elf.SHF_COMPRESSED == 0 { // "ZLIB", then the size
		if len(data) < 12 {
			return 0, 0, nil, false
		}
		return elf.COMPRESS_ZLIB, binary.BigEndian.Uint64(data[4:]), data[12:], true
	}
	word := f.wordSize() // ch_type with its padding, ch_size and ch_addralign take one each
	if len(data) < 3*word {
		return 0, 0, nil, false
	}
	return elf.CompressionType(f.uint32(data)), f.cursor(data[word:]).word(), data[3*word:], true
}

func inflateZlib(input []byte, size uint64) ([]byte, error) {
	r, err := zlib.NewReader(bytes.NewReader(input))
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	// The checksum is verified on reading the end.
	switch extra, err := io.CopyN(io.Discard, r, 1); {
	case extra != 0:
		return nil, errWrongSize
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return data, nil
}

func inflateZstd(input []byte, size uint64) ([]byte, error) {
	d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer d.Close()
	data, err := d.DecodeAll(input, make([]byte, 0, size))
	if err != nil {
		return nil, err
	}
	if uint64(len(data)) != size {
		return nil, errWrongSize
	}
	return data, nil
}
