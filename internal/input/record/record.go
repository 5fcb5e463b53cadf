// Package record samples processes by Linux's perf_event_open and writes what
// it gets as perf.data. The kernel's records are copied as they are.
package record

import (
	"io"
	"os"
	"os/exec"
)

// Options says what to sample.
type Options struct {
	// Events, if empty, is cycles, or cpu-clock on a machine that can't count those.
	Events []Event
	// Period is the number of events between samples. If it is 0, the kernel
	// aims at Frequency samples a second.
	Period, Frequency uint64
	CallGraph         CallGraph

	// Version and Cmdline describe the recorder in the header.
	Version string
	Cmdline []string
}

// A Run is the subject of one recording, and where that goes.
type Run struct {
	// PID, unless 0, is a running process to sample.
	PID int
	// Command is sampled if PID is 0. Otherwise it may be empty, and only
	// limits the time. The recording ends when it does.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Start, unless nil, takes the place of [exec.Cmd.Start], and is called when
	// all else is ready. It must start the command on the calling goroutine.
	Start func(*exec.Cmd) error
	// Pinned confines the command and its children to one CPU, the same for
	// every run, and keeps the copying of records off it if there is another.
	Pinned bool

	// Output must be able to seek, unless Pipe asks for the format of a stream.
	Output io.Writer
	Pipe   bool

	// Signals end the recording early. The first is passed on to the command,
	// and a second kills it.
	Signals <-chan os.Signal
}

// A Result sums up a recording.
type Result struct {
	Samples uint64
	// LostSamples and LostOthers count the records that found their buffer full.
	// Before Linux 6.0 they can't be told apart, and all count as samples.
	LostSamples, LostOthers uint64
	// MoreLost means that a buffer was full at the end, and what it dropped is unknown.
	MoreLost bool
	// Throttled means that the kernel paused an event whose samples came too fast.
	Throttled bool
	// Status is the command's exit status, or 128 plus the signal that ended it.
	Status int
	// Signal is what ended the recording early, if anything did.
	Signal os.Signal
}

// A StartError means that the command couldn't be started.
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }
