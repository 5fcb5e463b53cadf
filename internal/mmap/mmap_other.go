//go:build !unix

package mmap

import "os"

const nonblocking = 0

func mapFile(f *os.File, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := f.ReadAt(data, 0)
	return data, err
}

func unmap([]byte) error { return nil }

func evict([]byte) {}

func openBare(path string) (ReaderAtCloser, error) { return os.Open(path) }
