// Package sniff tells what an input is by its first bytes, never by its name,
// and decompresses one that gzip, zstd, xz or bzip2 has compressed.
package sniff

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// A compressed input may grow to freeSize bytes, and maxRatio more for each of its
// own. Recordings shrink 5 to 500 times, and runs of zeros up to millions of times.
const (
	freeSize = 256 << 20
	maxRatio = 2000
)

// startSize is how much of its content a Reader can show before it is read.
const startSize = 4096

// A Reader reads the content of an input, which it decompresses if need be.
type Reader struct {
	// Modified is when the content was last written. It is zero unless the input is a file.
	Modified time.Time

	content      *bufio.Reader
	raw          countingReader
	file         *os.File
	decompressor *decompressor // nil for a plain input
}

// Open starts to read an input. A failure shows in Read. If the input is a Reader, Open returns it.
func Open(input io.Reader) *Reader {
	if r, ok := input.(*Reader); ok {
		return r
	}
	r := &Reader{raw: countingReader{input: input}}
	if f, ok := input.(*os.File); ok {
		r.statFile(f)
	}
	r.content = bufio.NewReaderSize(&r.raw, startSize)
	if c := compressionOf(r.Start(magicSize)); c != nil {
		r.decompressor = &decompressor{compression: c, owner: r, compressed: r.content}
		r.content, r.file = bufio.NewReaderSize(r.decompressor, startSize), nil
		r.Start(1) // gzip's header has a date
	}
	return r
}

func (r *Reader) statFile(f *os.File) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	r.Modified = info.ModTime()
	// The files of /proc claim to be empty.
	if offset, err := f.Seek(0, io.SeekCurrent); err == nil && offset == 0 && info.Size() > 0 {
		r.file = f
	}
}

// Start returns the next n bytes without consuming them, or fewer if there are no more.
func (r *Reader) Start(n int) []byte {
	start, _ := r.content.Peek(n) // a failure is repeated by the next read
	return start
}

// Read reads the content. Where compressed data is cut or corrupt it gives [io.EOF]: see [Reader.Damage].
func (r *Reader) Read(p []byte) (int, error) { return r.content.Read(p) }

// File returns the input if it is a regular file and the content is all of it, as it is.
func (r *Reader) File() *os.File { return r.file }

// Compression names the tool that compressed the input. It is empty for a plain one.
func (r *Reader) Compression() string {
	if r.decompressor == nil {
		return ""
	}
	return r.decompressor.name
}

// Damage says why the content ended, if that was damage to its compression.
func (r *Reader) Damage() error {
	if r.decompressor == nil {
		return nil
	}
	return r.decompressor.damage
}

// A countingReader counts an input's bytes, and repeats its first error.
type countingReader struct {
	input io.Reader
	size  int64
	err   error
}

func (c *countingReader) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.input.Read(p)
		c.size += int64(n)
	}
	return n, c.err
}

// A decompressor enforces the limits on a decoder, and tells damage from its other errors.
type decompressor struct {
	*compression
	owner      *Reader
	compressed *bufio.Reader
	decoder    io.Reader

	size        int64
	scratch     int64 // the memory that the decoder has asked for, which is work too
	err, damage error
}

// A limitError refuses an input that may well be intact.
type limitError string

func (e limitError) Error() string { return string(e) }

func (d *decompressor) Read(p []byte) (n int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	if d.decoder == nil {
		d.decoder, err = d.open(d)
	}
	if err == nil {
		n, err = d.decoder.Read(p)
		d.size += int64(n)
	}
	if d.size+d.scratch > freeSize+maxRatio*d.owner.raw.size {
		err = limitError(fmt.Sprintf("unpacks to more than %d times its size", maxRatio))
	}
	if err != nil {
		d.err = d.end(err)
	}
	return n, d.err
}

// end returns the error that stands for the decoder's.
func (d *decompressor) end(err error) error {
	if failure := d.owner.raw.err; failure != nil && !errors.Is(failure, io.EOF) {
		return failure
	}
	if limit, ok := errors.AsType[limitError](asLimit(err)); ok {
		return fmt.Errorf("its %s data %w, which is the limit: if you trust it, run %[1]s -d on it first", d.name, limit)
	}
	switch {
	case errors.Is(err, io.EOF):
	case errors.Is(err, io.ErrUnexpectedEOF):
		d.damage = fmt.Errorf("its %s data is cut short: %d bytes could be unpacked, and the rest is lost", d.name, d.size)
	default:
		d.damage = fmt.Errorf("its %s data is corrupt (%w): %d bytes could be unpacked, and some of those may be wrong", d.name, err, d.size)
	}
	return io.EOF
}

// offset is how many compressed bytes the decoder has taken.
func (d *decompressor) offset() int64 { return d.owner.raw.size - int64(d.compressed.Buffered()) }
