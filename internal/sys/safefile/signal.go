package safefile

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// pending holds the cleanups that are due if a signal ends the program.
var pending struct {
	watch sync.Once
	sync.Mutex
	cleanups []func()
}

// CleanupOnSignal returns a function that runs cleanup. If a signal ends the
// program before it is called, cleanup runs then.
func CleanupOnSignal(cleanup func()) func() {
	cleanup = sync.OnceFunc(cleanup)
	pending.Lock()
	defer pending.Unlock()
	pending.cleanups = append(pending.cleanups, cleanup)
	pending.watch.Do(func() {
		signals := make(chan os.Signal, 1)
		for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(signals, s)
			}
		}
		go func() { cleanUpAndExit((<-signals).(syscall.Signal)) }()
	})
	return cleanup
}

func cleanUpAndExit(cause syscall.Signal) {
	pending.Lock()
	for _, cleanup := range pending.cleanups {
		cleanup()
	}
	os.Exit(128 + int(cause)) // as a shell reports a death by signal
}
