// Package safefile writes files so that a failure or a signal leaves nothing
// behind: an output appears whole or not at all, and a temporary file doesn't
// outlive the program.
package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
// A symbolic link is followed, and a replaced file's permissions and owner are
// kept. A stream (see [Destination]) is written to directly.
func Create(path string, inputs ...fs.FileInfo) (*File, error) {
	d, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	if d.isAmong(inputs) {
		return nil, fmt.Errorf("%s: %w", d.Path, ErrIsInput)
	}
	if d.Stream {
		f, err := d.OpenStream()
		if err != nil {
			return nil, err
		}
		return &File{File: f}, nil
	}
	if d.Info == nil {
		return CreateBeside(d.Path, 0o666)
	}
	f, err := CreateBeside(d.Path, 0o600)
	if err == nil {
		keepOwner(f.File, d.Info)
		_ = f.File.Chmod(d.Info.Mode().Perm()) // some file systems have no permissions
	}
	return f, err
}

func (d Destination) isAmong(inputs []fs.FileInfo) bool {
	if d.Info == nil || d.Info.Mode()&(fs.ModeCharDevice|fs.ModeSocket|fs.ModeDir) != 0 { // writing to these destroys nothing
		return false
	}
	var folder fs.FileInfo // nil is the same as no file
	if !d.Stream {
		folder, _ = os.Stat(filepath.Dir(d.Path))
	}
	return slices.ContainsFunc(inputs, func(input fs.FileInfo) bool { return os.SameFile(input, d.Info) || os.SameFile(input, folder) })
}

// CreateBeside starts a file that replaces whatever is at path, even a link or a
// FIFO. It is for paths that no user gave.
func CreateBeside(path string, mode fs.FileMode) (*File, error) {
	f, name := &File{target: path}, filepath.Join(filepath.Dir(path), "."+tempName())
	err := makeTemporary(name, func() (err error) {
		f.File, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	if err != nil {
		return nil, f.pathError("create", err)
	}
	return f, nil
}

// KeepPrivate leaves the file to its owner alone. A stream stays as it is.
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
	return f.pathError("replace", Uninterrupted(func() error { return os.Rename(f.File.Name(), f.target) }))
}

// pathError names the output in an error, in place of the temporary file.
func (f *File) pathError(op string, err error) error {
	if err == nil || f.target == "" {
		return err
	}
	return &fs.PathError{Op: op, Path: f.target, Err: cause(err)}
}

// Discard removes the file, unless it was committed. It is meant to be deferred.
func (f *File) Discard() {
	_ = f.File.Close()
	if f.target != "" {
		removeTemporary(f.File.Name())
	}
}
