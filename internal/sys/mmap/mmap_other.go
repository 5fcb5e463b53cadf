//go:build !unix

package mmap

import "os"

const canChange = false // the data is a copy

func mapFile(f *os.File, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := f.ReadAt(data, 0)
	return data, err
}

func unmap([]byte) error { return nil }

func evict([]byte) {}

func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &os.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	return os.Open(path)
}

func openBare(path string) (ReaderAtCloser, error) { return openFile(path) }
