package ptrace

import (
	"errors"
	"time"

	"github.com/perfrep/perfrep/unwind"
)

// A thread is held for firstHold at most, and twice as long at each further try.
const (
	firstHold = 5 * time.Millisecond
	lastHold  = firstHold << 7
)

// ErrSlow means that a thread could never be read in the time allowed.
var ErrSlow = errors.New("reading it would keep it stopped for too long")

// Briefly is like [WhileStopped] for a read that may be slow at first, as one
// that must load a file. Then the thread resumes without waiting for it, and once
// it is done it is called anew. Only the last call saw the thread stand still.
func Briefly(tid int, timeout time.Duration, read func(*unwind.Registers)) error {
	for hold := firstHold; hold <= lastHold; hold *= 2 {
		var late chan struct{}
		err := WhileStopped(tid, timeout, func(regs *unwind.Registers) {
			done := make(chan struct{})
			go func() {
				defer close(done)
				read(regs)
			}()
			select {
			case <-done:
			case <-time.After(hold):
				late = done
			}
		})
		if late != nil {
			<-late
		}
		if late == nil || err != nil {
			return err
		}
	}
	return ErrSlow
}
