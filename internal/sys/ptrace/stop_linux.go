package ptrace

import (
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/unwind"
)

// Errors that concern one thread, and say nothing of the others in its process.
var (
	ErrExited  = errors.New("it has exited")
	ErrTimeout = errors.New("it didn't stop in time")
)

// WhileStopped stops a thread, calls read with its registers, and lets it go on.
// A thread that a signal had stopped stays stopped.
func WhileStopped(tid int, timeout time.Duration, read func(*unwind.Registers)) error {
	result := make(chan error)
	go onMortalThread(func() (reusable bool) {
		attached, err := visit(tid, timeout, read)
		result <- err
		return !attached
	})
	return <-result
}

// onMortalThread runs work on one OS thread, which then ends unless it is
// reusable. Only the end of its tracer frees a tracee that never stopped.
func onMortalThread(work func() (reusable bool)) {
	runtime.LockOSThread()
	if unix.Gettid() == unix.Getpid() { // Go never ends the main thread, so keep it out of the way
		done := make(chan struct{})
		go onMortalThread(func() bool {
			defer close(done)
			return work()
		})
		<-done
	} else if !work() {
		return
	}
	runtime.UnlockOSThread()
}

// visit does the work of WhileStopped, and reports whether the thread is still attached.
func visit(tid int, timeout time.Duration, read func(*unwind.Registers)) (attached bool, err error) {
	if err := unix.PtraceSeize(tid); err != nil {
		return false, explainRefusal(tid, err)
	}
	if err := unix.PtraceInterrupt(tid); err != nil {
		return true, exitedOr(err)
	}
	signal, err := awaitStop(tid, timeout)
	if err != nil {
		return true, err
	}
	regs, err := readRegisters(tid)
	if err == nil {
		read(&regs)
	}
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(tid), 0, uintptr(signal), 0, 0); errno != 0 {
		return true, exitedOr(errno)
	}
	return false, err
}

// awaitStop waits until a thread stops. If it stopped on its way to taking a
// signal, that is returned, and must be handed back.
func awaitStop(tid int, timeout time.Duration) (unix.Signal, error) {
	const firstPause, longPause = 5 * time.Microsecond, time.Millisecond
	deadline := time.Now().Add(timeout)
	for pause := firstPause; ; pause = min(2*pause, longPause) {
		var info unix.Siginfo
		err := request(unix.PTRACE_GETSIGINFO, tid, 0, unsafe.Pointer(&info))
		switch {
		case err == nil && info.Code == unix.PTRACE_EVENT_STOP<<8|info.Signo:
			return 0, nil
		case err == nil:
			return unix.Signal(info.Signo), nil
		case !errors.Is(err, unix.ESRCH): // which stands for "not stopped" too
			return 0, err
		case pause == longPause:
			if err := whyNotWait(tid, deadline); err != nil {
				return 0, err
			}
		}
		// time.Sleep would round up to a millisecond. Waking early does no harm.
		span := unix.NsecToTimespec(int64(pause))
		_ = unix.Nanosleep(&span, nil)
	}
}

// whyNotWait returns nil if a thread may yet stop by the deadline.
func whyNotWait(tid int, deadline time.Time) error {
	s, err := readStatus(tid)
	switch {
	case err != nil:
		return exitedOr(err)
	case s.exited():
		return ErrExited
	case time.Now().Before(deadline):
		return nil
	case s.state == 'D':
		return fmt.Errorf("%w: it is in uninterruptible sleep", ErrTimeout)
	}
	return ErrTimeout
}

func request(kind, tid int, address uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(kind), uintptr(tid), address, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}
