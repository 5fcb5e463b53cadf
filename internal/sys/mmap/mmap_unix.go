//go:build unix

package mmap

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

const (
	canChange = true
	readFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY
)

func mapFile(f *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

func unmap(data []byte) error { return unix.Munmap(data) }

func evict(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only advice: a failure costs memory, not results
}

func openFile(path string) (*os.File, error) {
	fd, err := openDescriptor(path)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// openAfterStat is the best that can be done without O_PATH. What is swapped in
// between the two steps is opened, but neither waited for nor read.
func openAfterStat(path string) (int, error) {
	var status unix.Stat_t
	if unix.Stat(path, &status) == nil && status.Mode&unix.S_IFMT != unix.S_IFREG {
		return -1, ErrNotRegular
	}
	fd, err := open(path, readFlags)
	if err == nil && (unix.Fstat(fd, &status) != nil || status.Mode&unix.S_IFMT != unix.S_IFREG) {
		_ = unix.Close(fd) // nothing was written
		return -1, ErrNotRegular
	}
	return fd, err
}

func open(path string, flags int) (int, error) {
	for {
		fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// A descriptor is a file without os.File's poller and finalizer, which cost as much as a small read.
type descriptor int

func openBare(path string) (ReaderAtCloser, error) {
	fd, err := openDescriptor(path)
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
