package console

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// SignalStatus returns a shell's status for a death by a signal.
func SignalStatus(signal os.Signal) Status {
	number, _ := signal.(syscall.Signal)
	return 128 + Status(number)
}

// CatchSignals diverts SIGINT, SIGTERM, SIGHUP and any others that are given, until release is called.
func CatchSignals(others ...os.Signal) (caught <-chan os.Signal, release func()) {
	// A program that we start would inherit an ignored SIGPIPE, but not a caught one.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM) // also in a script's background job, which ignores SIGINT
	if !signal.Ignored(syscall.SIGHUP) {                    // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	for _, other := range others {
		signal.Reset(other) // or safefile, if it is watching, would exit at once
		signal.Notify(signals, other)
	}
	resume := safefile.LeaveSignals()
	return signals, func() {
		resume()
		signal.Stop(signals)
	}
}
