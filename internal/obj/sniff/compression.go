package sniff

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/perfrep/perfrep/internal/obj/xz"
)

// A compression is a format such as gzip.
type compression struct {
	name, suffix string
	begins       func(start []byte) bool
	open         func(*decompressor) (io.Reader, error)
}

// magicSize is how many bytes tell any compression.
const magicSize = 10

// maxXZWindow bounds what the decoder remembers. It is enough for xz -9.
const maxXZWindow = 128 << 20

var compressions = [...]compression{
	{"gzip", ".gz", func(start []byte) bool { return hasAt(start, 0, "\x1f\x8b\x08") }, openGzip},
	{"zstd", ".zst", beginsZstd, openZstd},
	{"xz", ".xz", func(start []byte) bool { return hasAt(start, 0, xz.Magic) }, openXZ},
	{"bzip2", ".bz2", beginsBzip2, func(d *decompressor) (io.Reader, error) { return bzip2.NewReader(d.compressed), nil }},
}

func compressionOf(start []byte) *compression {
	for i := range compressions {
		if compressions[i].begins(start) {
			return &compressions[i]
		}
	}
	return nil
}

// PlainName returns a file's name without the suffix that a compressor adds.
func PlainName(name string) string {
	for _, c := range compressions {
		if plain, ok := strings.CutSuffix(name, c.suffix); ok {
			return plain
		}
	}
	return name
}

// CompressedNames returns the names that the compressors would give a file.
func CompressedNames(name string) (names []string) {
	for _, c := range compressions {
		names = append(names, name+c.suffix)
	}
	return names
}

func hasAt(data []byte, offset int, magic string) bool {
	return offset <= len(data) && bytes.HasPrefix(data[offset:], []byte(magic))
}

// beginsZstd also knows the skippable frame that pzstd starts with.
func beginsZstd(start []byte) bool {
	return hasAt(start, 0, "\x28\xb5\x2f\xfd") || hasAt(start, 1, "\x2a\x4d\x18") && start[0]>>4 == 5
}

// beginsBzip2 wants the mark of a block or of the end too, since text can start with BZh.
func beginsBzip2(start []byte) bool {
	return hasAt(start, 0, "BZh") && (hasAt(start, 4, "1AY&SY") || hasAt(start, 4, "\x17\x72\x45\x38\x50\x90"))
}

// openGzip takes the date of the file that was compressed, which outlasts copies and
// downloads. Without that file's name, the date may be when a pipe was started.
func openGzip(d *decompressor) (io.Reader, error) {
	z, err := gzip.NewReader(d.compressed)
	if err != nil {
		return nil, err
	}
	// The header has whole seconds, so the file's own date is better where they agree.
	if date := &d.owner.Modified; z.Name != "" && z.ModTime.Unix() > 0 && z.ModTime.Unix() != date.Unix() {
		*date = z.ModTime.Add(time.Second - time.Nanosecond)
	}
	return z, nil
}

func openXZ(d *decompressor) (io.Reader, error) {
	return xz.NewReader(d.compressed, d.offset, func(window int64) (int, error) {
		if window > maxXZWindow {
			return 0, errWindow
		}
		d.scratch += window
		return int(window), nil
	})
}

var errWindow = errors.New("the window is too large")

// asLimit turns a decoder's refusal of a large window or a filter into a [limitError].
func asLimit(err error) error {
	if errors.Is(err, xz.ErrFilters) {
		return limitError(err.Error())
	}
	const needs = "needs a window of more than %d MB"
	if errors.Is(err, errWindow) {
		return limitError(fmt.Sprintf(needs, maxXZWindow>>20))
	}
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return limitError(fmt.Sprintf(needs, maxZstdWindow>>20))
	}
	return err
}
