package perfdata

import (
	"fmt"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is twice what the highest compression level asks for.
const maxZstdWindow = 256 << 20

// Compressed records may inflate to maxRatio times their size, and inflatedAllowance
// more. Samples shrink about 5 times, and stack dumps up to some hundred times.
const (
	maxRatio          = 4096
	inflatedAllowance = 256 << 20
)

// compressedPayload returns as much of a compressed record's zstd data as raw
// holds, and whether that is all. COMPRESSED2 states the size, since it is padded.
func (o byteOrder) compressedPayload(raw []byte) (payload []byte, whole bool) {
	f := &fields{order: o, rest: raw[recordHeaderSize:]}
	if o.kind(raw) == typeCompressed {
		return f.rest, true
	}
	size := f.u64()
	return section{size: size}.in(f.rest)
}

// An inflater decodes the one zstd stream that the payloads of a file's
// compressed records make up. The stream is never finished, and plain records
// between the payloads must keep their place. The zstd decoder can only pull
// its input, so it runs as a coroutine that pauses when a payload is used up.
type inflater struct {
	payload []byte // fed, not yet decoded
	decoded []byte // not yet read
	err     error
	inBlock bool  // bytes were fed that have given nothing yet
	allowed int64 // how much more may come out
	resume  func() ([]byte, bool)
	stop    func()
}

func newInflater() *inflater {
	z := &inflater{allowed: inflatedAllowance}
	z.resume, z.stop = iter.Pull(z.run)
	return z
}

func (z *inflater) feed(payload []byte) {
	z.payload, z.allowed = payload, z.allowed+maxRatio*int64(len(payload))
}

// Read returns io.EOF when it needs another payload, and goes on once it has one.
func (z *inflater) Read(p []byte) (int, error) {
	if len(z.decoded) == 0 {
		var running bool
		if z.decoded, running = z.resume(); !running {
			return 0, z.err
		}
		if len(z.decoded) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, z.decoded)
	z.decoded = z.decoded[n:]
	return n, nil
}

// run yields each decoded block, and nil when it needs a payload.
func (z *inflater) run(yield func([]byte) bool) {
	ends := &coroutineIO{inflater: z, yield: yield}
	decoder, err := zstd.NewReader(ends,
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err == nil {
		defer decoder.Close()
		_, err = decoder.WriteTo(ends)
	}
	if z.err = err; err == nil {
		z.err = io.EOF
	}
}

// A coroutineIO is the zstd decoder's source and sink.
type coroutineIO struct {
	inflater *inflater
	yield    func([]byte) bool
	stopped  bool
}

func (c *coroutineIO) pause(decoded []byte) bool {
	c.stopped = c.stopped || !c.yield(decoded)
	return !c.stopped
}

func (c *coroutineIO) Read(p []byte) (int, error) {
	z := c.inflater
	for len(z.payload) == 0 {
		if !c.pause(nil) {
			return 0, io.EOF
		}
	}
	n := copy(p, z.payload)
	z.payload, z.inBlock = z.payload[n:], true
	return n, nil
}

func (c *coroutineIO) Write(p []byte) (int, error) {
	z := c.inflater
	if z.inBlock, z.allowed = false, z.allowed-int64(len(p)); z.allowed < 0 {
		return 0, fmt.Errorf("it grows to more than %d times its size, which is the limit", maxRatio)
	}
	if len(p) > 0 && !c.pause(p) {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}
