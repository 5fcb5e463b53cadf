package dso

import "errors"

// The reasons why a [File] has no names. An error that tells so wraps one of
// them, or else an error of the operating system.
var (
	ErrNotFound    = errors.New("not found")
	ErrStripped    = errors.New("stripped")
	ErrBuildID     = errors.New("build ID differs")
	ErrNewer       = errors.New("newer than the recording")
	ErrRestricted  = errors.New("kernel addresses restricted")
	ErrOtherKernel = errors.New("recorded on another kernel")
	ErrDamaged     = errors.New("damaged")
	ErrNoJITMap    = errors.New("no JIT map")
	ErrJITClock    = errors.New("JIT code was replaced, and the clocks differ")
)
