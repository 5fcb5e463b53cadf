//go:build unix

package mmap

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

const nonblocking = unix.O_NONBLOCK

func mapFile(f *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

func unmap(data []byte) error { return unix.Munmap(data) }

func evict(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only advice: a failure costs memory, not results
}

// A descriptor is a file without os.File's poller and finalizer, which cost as much as a small read.
type descriptor int

func openBare(path string) (ReaderAtCloser, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|nonblocking, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return descriptor(fd), nil
}

func (fd descriptor) ReadAt(p []byte, offset int64) (int, error) {
	n, err := unix.Pread(int(fd), p, offset)
	if err == nil && n < len(p) { // a regular file falls short only at its end
		err = io.EOF
	}
	return max(n, 0), err
}

func (fd descriptor) Close() error { return unix.Close(int(fd)) }
