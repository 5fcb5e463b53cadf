package dso

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// The reasons why a [File] has no names. An error that tells so wraps one of
// them, or else an error of the operating system.
var (
	ErrNotFound    = errors.New("not found")
	ErrStripped    = unnamed.ErrStripped
	ErrBuildID     = errors.New("build ID differs")
	ErrNewer       = errors.New("newer than the recording")
	ErrRestricted  = unnamed.ErrRestricted
	ErrOtherKernel = errors.New("recorded on another kernel")
	ErrDamaged     = unnamed.ErrDamaged
	ErrNoJITMap    = errors.New("no JIT map")
	ErrJITClock    = errors.New("JIT code was replaced, and the clocks differ")
)

// moreSpecific picks the error to report when two places were tried in turn:
// the first, unless all it says is that nothing was there.
func moreSpecific(first, second error) error {
	if first == nil || errors.Is(first, ErrNotFound) && second != nil && !errors.Is(second, ErrNotFound) {
		return second
	}
	return first
}

// notFound gives one cause to all the ways in which a path can fail to lead to a file.
func notFound(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%s: %w", path, ErrNotFound)
	case errors.Is(err, mmap.ErrNotRegular):
		return fmt.Errorf("%s: %w: %w", path, ErrNotFound, mmap.ErrNotRegular)
	}
	return err
}
