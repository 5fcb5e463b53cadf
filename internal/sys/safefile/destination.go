package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// A Destination is what the path of an output leads to.
type Destination struct {
	// Path has no symbolic links, unless the destination is a stream.
	Path string
	// Info is nil if nothing is there yet.
	Info fs.FileInfo
	// Stream says that it can only be written to, not replaced: it is a device, a
	// FIFO, or a file that is already open, as behind /dev/stdout.
	Stream bool

	descriptor int // ours, or else -1
}

// maxLinks is Linux's own limit.
const maxLinks = 40

// Resolve follows path, also through a symbolic link to a file that is yet to be made.
func Resolve(path string) (Destination, error) {
	info, err := os.Stat(path) // which also lets the kernel refuse a link that isn't to be trusted
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Destination{}, err
	}
	d := Destination{Path: path, Info: info, descriptor: -1}
	for range maxLinks {
		folder, name := filepath.Split(path)
		if folder, err = filepath.EvalSymlinks(folder + "."); err != nil {
			return Destination{}, &fs.PathError{Op: "create", Path: d.Path, Err: cause(err)}
		}
		if lists, ours := listsDescriptors(folder); lists {
			if n, err := strconv.Atoi(name); err == nil && ours {
				d.descriptor = n
			}
			d.Stream = true
			return d, nil
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil {
			return d.endingAt(path), nil
		}
		if path = target; !filepath.IsAbs(target) {
			path = folder + string(filepath.Separator) + target // Join would cancel ".." against a link
		}
	}
	return Destination{}, &fs.PathError{Op: "create", Path: d.Path, Err: syscall.ELOOP}
}

// endingAt completes a destination whose links lead to path.
func (d Destination) endingAt(path string) Destination {
	if d.Info != nil && !d.Info.Mode().IsRegular() {
		d.Stream = true
		return d
	}
	// Replacing the file would lose what is yet to be written to it, as with -o log >>log.
	for n, f := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := f.Stat(); err == nil && os.SameFile(info, d.Info) {
			d.Stream, d.descriptor = true, 1+n
			return d
		}
	}
	d.Path = path
	return d
}

// listsDescriptors reports whether a folder has the open files of some process, and of this one.
func listsDescriptors(folder string) (lists, ours bool) {
	folder, _ = filepath.Abs(folder)
	if folder == "/dev/fd" { // where that is no link into /proc
		return true, true
	}
	if ofThread, _ := filepath.Match("/proc/*/task/*/fd", folder); ofThread {
		folder = filepath.Join(folder, "../../../fd")
	}
	if lists, _ = filepath.Match("/proc/*/fd", folder); !lists {
		return false, false
	}
	self, _ := filepath.EvalSymlinks("/proc/self/fd")
	return true, folder == self
}

// OpenStream opens a destination that is a stream. For a FIFO, that waits for a reader.
func (d Destination) OpenStream() (*os.File, error) {
	switch {
	case d.descriptor >= 0:
		return duplicate(d.descriptor, d.Path) // opening it anew wouldn't share its offset
	case d.Info != nil && d.Info.Mode().IsRegular():
		return os.OpenFile(d.Path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.OpenFile(d.Path, os.O_WRONLY, 0)
}

// cause strips an error of the path that it names.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
