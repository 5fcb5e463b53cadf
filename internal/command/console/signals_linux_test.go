package console

import (
	"os"
	"syscall"
	"testing"

	"github.com/perfrep/perfrep/internal/sys/safefile"
)

func TestQuitIsCaughtWhileTemporaryFilesAreWatched(t *testing.T) {
	safefile.WatchSignals()
	signals, release := CatchSignals(syscall.SIGQUIT)
	defer release()
	if err := syscall.Kill(os.Getpid(), syscall.SIGQUIT); err != nil {
		t.Fatal(err)
	}
	if status := SignalStatus(<-signals); status != 131 {
		t.Errorf("got status %d", status)
	}
}
