// Package interrupt cleans up after a program that a signal ends.
package interrupt

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// unfinished holds the cleanups that are due if a signal ends the program.
var unfinished struct {
	watch sync.Once
	sync.Mutex
	cleanups []func()
}

// Cleanup returns a function that runs cleanup. If a signal ends the
// program before it is called, cleanup runs then.
func Cleanup(cleanup func()) func() {
	cleanup = sync.OnceFunc(cleanup)
	unfinished.Lock()
	defer unfinished.Unlock()
	unfinished.cleanups = append(unfinished.cleanups, cleanup)
	unfinished.watch.Do(func() {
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
	unfinished.Lock()
	for _, cleanup := range unfinished.cleanups {
		cleanup()
	}
	os.Exit(128 + int(cause)) // as a shell reports a death by signal
}
