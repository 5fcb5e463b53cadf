//go:build unix

package mmap

import (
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
