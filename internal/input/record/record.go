// Package record samples processes by Linux's perf_event_open and writes what
// it gets as perf.data. The kernel's records are copied as they are.
package record

import (
	"io"
	"math"
	"os"
	"os/exec"
)

// Options says what to sample.
type Options struct {
	// Events, if empty, is cycles, or cpu-clock on a machine that can't count those.
	Events []Event
	// Period is the number of events between samples. If it is 0, the kernel
	// aims at Frequency samples a second, which may be [MaxFrequency].
	Period, Frequency uint64
	// FrequencyGiven applies Frequency to tracepoints too, of which every hit is a sample otherwise.
	FrequencyGiven bool
	// StrictFrequency refuses a Frequency above the kernel's limit, rather than lower it.
	StrictFrequency bool
	CallGraph       CallGraph
	// SampleCPU adds its CPU to each sample.
	SampleCPU bool
	// OffCPU adds the records of context switches, and a sample at each if the kernel allows it.
	OffCPU bool
	// NoInherit leaves out the threads and processes that the sampled ones start. It needs a [Target].
	NoInherit bool
	// Windows, unless empty, are the only times to sample in.
	Windows []Window
	Clock   Clock
	// BufferSize is the bytes of each CPU's ring buffer. If it is 0, a size is chosen.
	BufferSize int
	// ZstdLevel, unless 0, compresses the records.
	ZstdLevel int

	// Version and Cmdline describe the recorder in the header.
	Version string
	Cmdline []string
}

// MaxFrequency stands for the highest that the kernel allows.
const MaxFrequency = math.MaxUint64

// A Target is processes and threads that already run.
type Target struct {
	PIDs, TIDs []int
	// Children adds the processes that descend from those of PIDs.
	Children bool
}

// IsEmpty reports whether t names nothing.
func (t Target) IsEmpty() bool { return len(t.PIDs)+len(t.TIDs) == 0 }

// A Run is the subject of one recording, and where that goes.
type Run struct {
	Target Target
	// Command is sampled if Target is empty. Otherwise it may be empty, and only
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
	// WhyEmpty says why there are no samples, if none were taken or lost.
	WhyEmpty string
	// LeftOut lists the target's children that weren't asked for, and Denied those that may not be sampled.
	LeftOut, Denied []int
	// LossRemedy says how to lose fewer records.
	LossRemedy string
	// Status is the command's exit status, or 128 plus the signal that ended it.
	Status int
	// Signal is what ended the recording early, if anything did.
	Signal os.Signal
}

// A StartError means that the command couldn't be started.
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }
