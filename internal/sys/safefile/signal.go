package safefile

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

// temporary holds the files and folders to remove if a signal ends the program.
// Whatever makes, renames or removes one holds the lock, which a signal takes for good.
var temporary = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// makeTemporary calls create, and has a signal at any moment remove what that makes at path.
func makeTemporary(path string, create func() error) error {
	return Uninterrupted(func() error {
		err := create()
		if err == nil {
			temporary.paths[path] = true
		}
		return err
	})
}

// removeTemporary may be called again.
func removeTemporary(path string) {
	temporary.Lock()
	defer temporary.Unlock()
	if temporary.paths[path] {
		_ = os.RemoveAll(path) // nothing else could be tried
		delete(temporary.paths, path)
	}
}

// Uninterrupted runs change, which adds to a [TempDir], unless a signal is already
// having that removed. It must be brief, and must not call this package.
func Uninterrupted(change func() error) error {
	temporary.Lock()
	defer temporary.Unlock()
	return change()
}

var (
	watching sync.Once
	catchers atomic.Int32 // see LeaveSignals
)

// WatchSignals has the signals that end the program remove its temporary files
// first. It is for commands: a library must leave signals to its user.
func WatchSignals() {
	watching.Do(func() {
		signals := make(chan os.Signal, 1)
		for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(signals, s)
			}
		}
		go func() {
			for s := range signals {
				if catchers.Load() == 0 || s == syscall.SIGQUIT {
					cleanUpAndExit(s.(syscall.Signal))
				}
			}
		}()
	})
}

// LeaveSignals leaves SIGINT, SIGTERM and SIGHUP to the caller, which catches
// them and ends in good order, until resume is called.
func LeaveSignals() (resume func()) {
	catchers.Add(1)
	return func() { catchers.Add(-1) }
}

func cleanUpAndExit(cause syscall.Signal) {
	temporary.Lock()
	for path := range temporary.paths {
		_ = os.RemoveAll(path)
	}
	os.Exit(128 + int(cause)) // as a shell reports a death by signal
}
