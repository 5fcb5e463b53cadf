// Package mmap gives read-only access to a whole file as a byte slice.
package mmap

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// ErrNotRegular is the cause of a failure to open a FIFO, a socket, a device or a folder.
var ErrNotRegular = errors.New("not a regular file")

// A File is the content of a regular file.
type File struct {
	Data []byte
	Info fs.FileInfo

	path           string
	copied         bool // Data is on the heap
	grows, changed atomic.Bool
}

// Open maps the regular file at path. Paths come from recordings, so anything
// else is refused before it is opened: opening a device can have effects.
func Open(path string) (*File, error) {
	f, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Map(f)
}

// OpenRegular is [os.Open] for regular files only. It never blocks.
func OpenRegular(path string) (*os.File, error) { return openFile(path) }

// Peek is [OpenRegular] for a few reads of each of many files.
func Peek(path string) (ReaderAtCloser, error) { return openBare(path) }

// A ReaderAtCloser is an open file.
type ReaderAtCloser interface {
	io.ReaderAt
	io.Closer
}

// Map maps an open regular file, which the caller may then close.
func Map(f *os.File) (*File, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	switch {
	case !info.Mode().IsRegular():
		err = ErrNotRegular
	case size != int64(int(size)):
		err = errors.New("too large for this machine's address space")
	case size == 0:
		return &File{Info: info, path: f.Name()}, nil
	case isBetterCopied(size):
		return copyOf(f, info)
	default:
		var data []byte
		if data, err = mapFile(f, int(size)); err == nil {
			file := &File{Data: data, Info: info, path: f.Name()}
			if canChange {
				mapped.add(file)
			}
			return file, nil
		}
	}
	return nil, &fs.PathError{Op: "mmap", Path: f.Name(), Err: err}
}

// Evict takes the whole pages of part, a slice of f.Data, out of resident
// memory. They stay readable, at the cost of a page fault.
func (f *File) Evict(part []byte) {
	page := os.Getpagesize()
	start := cap(f.Data) - cap(part)
	from, to := (start+page-1)&^(page-1), (start+len(part))&^(page-1)
	if from < to && !f.copied {
		evict(f.Data[from:to])
	}
}

// Evict is [File.Evict] for a part of whichever mapped file holds it, if any.
func Evict(part []byte) {
	if f := mapped.at(addressOf(part)); f != nil {
		f.Evict(part)
	}
}

// Close unmaps the file. No slice of Data may be used afterwards.
func (f *File) Close() error {
	data := mapped.remove(f)
	if data == nil || f.copied {
		return nil
	}
	return unmap(data)
}
