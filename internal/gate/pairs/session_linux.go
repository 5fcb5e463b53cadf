package pairs

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// newSession makes a command's descendants known by their session ID. A process
// group would not do: timeout and ninja, for example, make their own.
func newSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// signalSession signals each process group of a session once. No system call does that.
func signalSession(session int, signal os.Signal) {
	number := signal.(syscall.Signal)
	_ = unix.Kill(-session, number) // it may have ended
	signalled := map[int]bool{session: true}
	entries, _ := os.ReadDir("/proc") // without it, the first group is all that we know
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if id, err := unix.Getsid(pid); err != nil || id != session {
			continue
		}
		if group, err := unix.Getpgid(pid); err == nil && group > 1 && !signalled[group] {
			signalled[group] = true
			_ = unix.Kill(-group, number)
		}
	}
}
