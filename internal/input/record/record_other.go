//go:build !linux

package record

import "errors"

var errNeedsLinux = errors.New("recording needs Linux")

// A Recorder makes recordings, but only on Linux.
type Recorder struct{ Notes []string }

// HasDWARFStacks is false on this system.
func HasDWARFStacks() bool { return false }

// New fails on this system.
func New(Options) (*Recorder, error) { return nil, errNeedsLinux }

// Record fails on this system.
func (*Recorder) Record(Run) (Result, error) { return Result{}, errNeedsLinux }
