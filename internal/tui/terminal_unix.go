//go:build unix

package tui

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

func checkTerminal() error {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return tty.Close()
}

// catchStop diverts a SIGTSTP from another program. Ctrl-Z itself arrives as a key.
func catchStop() (caught <-chan os.Signal, release func()) {
	stops := make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGTSTP)
	return stops, func() { signal.Stop(stops) }
}

// stopJob stops the whole pipeline, as Ctrl-Z would, and returns once it is continued.
// Go can't give SIGTSTP its default action back, so it sends SIGTTIN, which has the
// same. Unlike SIGSTOP, the kernel drops that where no shell could continue the job.
func stopJob() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTTIN) != nil {
		return
	}
	select { // another thread may take the signal, a moment later
	case <-continued:
	case <-time.After(200 * time.Millisecond):
	}
}
