package sniff

import (
	"bytes"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is 2 GiB, as for zstd --long=31, or 1 GiB on a 32-bit machine.
const maxZstdWindow = 1 << (29 + bits.UintSize/32)

// A decoder takes all of its window at once, and zstd states a large one for a pipe
// however little comes through. But data can't refer back past its own start. So the
// first shortSize bytes are decoded as if the window were a little larger than that.
const (
	shortSize   = 32 << 20
	shortWindow = 36 << 20

	// These are of the Window_Descriptor, in section 3.1.1.1.2 of RFC 8878.
	descriptorOffset = 5
	shortDescriptor  = (25-10)<<3 | 1
)

// newZstdDecoder starts no goroutine, so there is nothing to close.
func newZstdDecoder(compressed io.Reader) (io.Reader, error) {
	return zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

func openZstd(d *decompressor) (_ io.Reader, err error) {
	var header zstd.Header
	start, _ := d.compressed.Peek(zstd.HeaderMaxSize)
	if header.Decode(start) != nil || header.SingleSegment || header.WindowSize <= shortWindow || header.WindowSize > maxZstdWindow {
		return newZstdDecoder(d.compressed)
	}
	z := &longZstdReader{compressed: d.compressed, taken: new(bytes.Buffer)}
	source := io.TeeReader(d.compressed, z.taken)
	altered := make([]byte, descriptorOffset+1)
	if _, err := io.ReadFull(source, altered); err != nil {
		return nil, err
	}
	altered[descriptorOffset] = shortDescriptor
	z.decoder, err = newZstdDecoder(io.MultiReader(bytes.NewReader(altered), source))
	return z, err
}

// A longZstdReader starts again with the stated window once the short one is outgrown.
type longZstdReader struct {
	compressed, decoder io.Reader
	taken               *bytes.Buffer // of compressed; nil after the new start
	size                int64
}

func (z *longZstdReader) Read(p []byte) (n int, err error) {
	if z.taken != nil && z.size == shortSize {
		if z.decoder, err = newZstdDecoder(io.MultiReader(z.taken, z.compressed)); err != nil {
			return 0, err
		}
		z.taken = nil
		if _, err := io.CopyN(io.Discard, z.decoder, shortSize); err != nil {
			return 0, err
		}
	}
	if z.taken != nil {
		p = p[:min(int64(len(p)), shortSize-z.size)]
	}
	n, err = z.decoder.Read(p)
	z.size += int64(n)
	return n, err
}
