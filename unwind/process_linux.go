package unwind

import (
	"errors"
	"math"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// open chooses the way to read. Seccomp filters and emulators often refuse the
// system call while they allow the file.
func (m *ProcessMemory) open() error {
	if m.pid < 0 || m.pid > math.MaxInt32 {
		return unix.ESRCH
	}
	_, err := m.readByCall(make([]byte, 1), 0)
	switch {
	case err == nil, errors.Is(err, unix.EFAULT):
		return nil
	case errors.Is(err, unix.ESRCH):
		return err
	}
	return m.openFile()
}

func (m *ProcessMemory) openFile() (err error) {
	m.file, err = os.Open("/proc/" + strconv.Itoa(m.pid) + "/mem")
	if errors.Is(err, os.ErrNotExist) {
		return unix.ESRCH // as the system call says it
	}
	return err
}

// readSome reads at least one byte, or fails.
func (m *ProcessMemory) readSome(p []byte, at Address) (n int, err error) {
	switch {
	case at > math.MaxInt64 || Address(uintptr(at)) != at:
		return 0, unix.EFAULT
	case m.file != nil:
		n, err = unix.Pread(int(m.file.Fd()), p, int64(at))
	default:
		n, err = m.readByCall(p, at)
	}
	if n == 0 && err == nil {
		err = unix.ESRCH // the file is empty once the process is gone
	}
	return n, err
}

func (m *ProcessMemory) readByCall(p []byte, at Address) (int, error) {
	local := [1]unix.Iovec{{Base: &p[0]}}
	local[0].SetLen(len(p))
	remote := [1]unix.RemoteIovec{{Base: uintptr(at), Len: len(p)}}
	return unix.ProcessVMReadv(m.pid, local[:], remote[:], 0)
}
