package elffile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/crc64"
	"io"

	"github.com/ulikunitz/xz/lzma"
)

// MaxMiniDebugInfo is the size of the largest MiniDebugInfo that is inflated.
const MaxMiniDebugInfo = 256 << 20

// MiniDebugInfo inflates and parses the ELF file in .gnu_debugdata, whose
// .symtab has the functions that .dynsym lacks. It returns nil without one.
func (f *File) MiniDebugInfo() (*File, error) {
	data := f.Section(".gnu_debugdata").Data()
	if data == nil {
		return nil, nil
	}
	var mini *File
	image, err := inflateXZ(data, int(min(f.inflatedLimit(), MaxMiniDebugInfo)))
	if err == nil {
		mini, err = Parse(image)
	}
	if err != nil {
		return nil, fmt.Errorf(".gnu_debugdata: %w", err)
	}
	return mini, nil
}

// The xz container is walked here, and only LZMA2 is left to the library, whose
// own reader allocates any dictionary that a block asks for: 8 MiB as a rule,
// 4 GiB in a bad file. The walk gives the size before anything is allocated.

const (
	xzMagic      = "\xfd7zXZ\x00"
	xzHeaderSize = 12
	maxXZBlocks  = 4096
	maxLZMARatio = 8192 // a run of zeros reaches about 7,000

	xzNoCheck = 0
	xzCRC32   = 1
	xzCRC64   = 4
	xzSHA256  = 10
)

var (
	xzCheckSizes = [...]int{xzCRC32: 4, xzCRC64: 8, xzSHA256: 32}

	errXZDamaged = errors.New("xz stream is damaged or cut short")
)

// An xzBlock is a run of LZMA2 chunks that yields size bytes.
type xzBlock struct {
	chunks, check []byte
	size          int
}

func inflateXZ(stream []byte, limit int) ([]byte, error) {
	if len(stream) < xzHeaderSize || !bytes.HasPrefix(stream, []byte(xzMagic)) {
		return nil, errors.New("not an xz stream")
	}
	kind := stream[len(xzMagic)+1]
	if int(kind) >= len(xzCheckSizes) || kind != xzNoCheck && xzCheckSizes[kind] == 0 {
		return nil, fmt.Errorf("unknown xz check %d", kind)
	}
	blocks, size, err := xzBlocks(stream[xzHeaderSize:], xzCheckSizes[kind], limit)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	rest := data
	for _, b := range blocks {
		r, err := lzma.Reader2Config{DictCap: max(b.size, lzma.MinDictCap)}.NewReader2(bytes.NewReader(b.chunks))
		if err != nil {
			return nil, err
		}
		if _, err := io.ReadFull(r, rest[:b.size]); err != nil {
			return nil, err
		}
		if !bytes.Equal(xzCheck(kind, rest[:b.size]), b.check) {
			return nil, errXZDamaged
		}
		rest = rest[b.size:]
	}
	return data, nil
}

// xzBlocks returns the blocks up to the stream's index, and their total yield.
func xzBlocks(rest []byte, checkSize, limit int) (blocks []xzBlock, size int, err error) {
	for len(rest) > 1 && len(blocks) <= maxXZBlocks {
		if rest[0] == 0 {
			return blocks, size, nil
		}
		if rest[1]&3 != 0 {
			return nil, 0, errors.New("xz stream has a filter besides LZMA2")
		}
		rest = rest[min((int(rest[0])+1)*4, len(rest)):] // the block's header
		length, yield := measureLZMA2(rest)
		checkAt := int(alignUp(uint64(length), 4))
		if length == 0 || checkAt+checkSize > len(rest) || yield/maxLZMARatio > uint64(length) {
			break
		}
		if yield > uint64(limit-size) {
			return nil, 0, fmt.Errorf("inflates to more than the limit of %d bytes", limit)
		}
		blocks = append(blocks, xzBlock{rest[:length], rest[checkAt:][:checkSize], int(yield)})
		rest, size = rest[checkAt+checkSize:], size+int(yield)
	}
	return nil, 0, errXZDamaged
}

// measureLZMA2 returns the length of the chunks at the start of data, or 0 if
// they have no end, and the number of bytes that they claim to yield.
func measureLZMA2(data []byte) (length int, yield uint64) {
	const end, compressed, withProperties = 0, 0x80, 0xc0
	// Five bytes follow even the end mark: the stream's index is still to come.
	for length+5 <= len(data) {
		chunk := data[length:]
		control, size := chunk[0], int(binary.BigEndian.Uint16(chunk[1:]))+1
		switch {
		case control == end:
			return length + 1, yield
		case control < compressed:
			length += 3 + size
		default:
			size += int(control&0x1f) << 16
			length += 5 + int(binary.BigEndian.Uint16(chunk[3:])) + 1
			if control >= withProperties {
				length++
			}
		}
		yield += uint64(size)
	}
	return 0, 0
}

func xzCheck(kind byte, data []byte) []byte {
	switch kind {
	case xzCRC32:
		return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
	case xzCRC64:
		return binary.LittleEndian.AppendUint64(nil, crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)))
	case xzSHA256:
		sum := sha256.Sum256(data)
		return sum[:]
	default:
		return nil
	}
}
