// Package safefile writes files so that a failure or a signal leaves nothing
// behind: an output appears whole or not at all, and a temporary file doesn't
// outlive the program.
package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// ErrIsInput is the cause of a refusal to replace one of the run's own inputs.
var ErrIsInput = errors.New("it is an input, and would be overwritten")

// A File is an output that takes its name when it is committed.
type File struct {
	File   *os.File
	target string // empty when File is the output itself
}

// Create starts the file at path. It refuses a path that is one of the inputs
// under any name, or an existing file directly in an input that is a folder.
//
// A symbolic link is followed and a replaced file's permissions are kept. A
// device or a FIFO can't be replaced, and is written to directly.
func Create(path string, inputs ...fs.FileInfo) (*File, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return createBeside(path, 0o666)
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return &File{File: f}, nil
	}
	folder, _ := os.Stat(filepath.Dir(path)) // nil is the same as no file
	for _, input := range inputs {
		if os.SameFile(input, old) || os.SameFile(input, folder) {
			return nil, fmt.Errorf("%s: %w", path, ErrIsInput)
		}
	}
	return createBeside(path, old.Mode().Perm())
}

func createBeside(path string, mode fs.FileMode) (*File, error) {
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s%016x", TempPrefix, rand.Uint64()))
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: errors.Unwrap(err)}
	}
	return &File{f, path}, nil
}

// KeepPrivate leaves the file to its owner alone. A device or a FIFO stays as it is.
func (f *File) KeepPrivate() {
	if f.target != "" {
		_ = f.File.Chmod(0o600) // some file systems have no permissions
	}
}

// Write adds to the file.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, f.pathError("write", err)
}

// Commit closes the file and gives it its name.
func (f *File) Commit() error {
	if err := f.File.Close(); err != nil || f.target == "" {
		return f.pathError("write", err)
	}
	return f.pathError("replace", os.Rename(f.File.Name(), f.target))
}

// pathError names the output in an error, in place of the temporary file.
func (f *File) pathError(op string, err error) error {
	if err == nil || f.target == "" {
		return err
	}
	return &fs.PathError{Op: op, Path: f.target, Err: errors.Unwrap(err)}
}

// Discard removes the file, unless it was committed. It is meant to be deferred.
func (f *File) Discard() {
	_ = f.File.Close()
	if f.target != "" {
		_ = os.Remove(f.File.Name())
	}
}
