package mmap

import (
	"io/fs"
	"os"
)

// Linux allows a process 65,530 mappings, and Go dies when it can't have one
// more. perf inject --jit leaves a small file for each function, so once many
// files are mapped, small ones are read instead.
const (
	manyMapped  = 1024
	largestCopy = 1 << 20
)

func isBetterCopied(size int64) bool {
	mapped.RLock()
	defer mapped.RUnlock()
	return size <= largestCopy && len(mapped.files) >= manyMapped
}

func copyOf(f *os.File, info fs.FileInfo) (*File, error) {
	data := make([]byte, info.Size())
	if _, err := f.ReadAt(data, 0); err != nil {
		return nil, &fs.PathError{Op: "read", Path: f.Name(), Err: err}
	}
	return &File{Data: data, Info: info, path: f.Name(), copied: true}, nil
}
