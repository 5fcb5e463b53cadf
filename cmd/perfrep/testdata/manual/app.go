// App is the program that the manual's examples profile.
package main

import (
	"io"
	"os"
	"strings"
	"syscall"
	"time"
)

func main() {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "wait":
		wait()
	case strings.HasPrefix(os.Args[0], "old/"):
		work(90 * time.Millisecond) // so that noise can't make the new one a regression
	default:
		work(50 * time.Millisecond)
	}
}

// wait lets any process trace this one, says so, and lives until its input ends.
func wait() {
	const setPtracer, anyone = 0x59616d61, ^uintptr(0)
	syscall.RawSyscall(syscall.SYS_PRCTL, setPtracer, anyone, 0)
	os.Stdout.Close()
	io.Copy(io.Discard, os.Stdin)
}

var sum uint64

// work goes by CPU time, so a run has enough samples for a verdict on any machine.
//
//go:noinline
func work(d time.Duration) {
	var used syscall.Rusage
	for used.Utime.Nano() < d.Nanoseconds() {
		for i := range uint64(1e6) {
			sum = sum*31 + i
		}
		syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	}
}
