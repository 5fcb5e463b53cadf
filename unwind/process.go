package unwind

import (
	"fmt"
	"os"
)

// ProcessMemory is the [Memory] of a running process. It is safe for concurrent
// use. The kernel does the reading, so a bad address is only an error.
type ProcessMemory struct {
	pid  int
	file *os.File // /proc/PID/mem, where process_vm_readv is refused
}

// OpenMemory returns the memory of a process, or of this one if pid is 0. That
// takes the permission to trace it, or else the error wraps [os.ErrPermission].
// On systems other than Linux the error wraps [errors.ErrUnsupported].
func OpenMemory(pid int) (*ProcessMemory, error) {
	if pid == 0 {
		pid = os.Getpid()
	}
	m := &ProcessMemory{pid: pid}
	if err := m.open(); err != nil {
		return nil, fmt.Errorf("reading the memory of process %d: %w", pid, err)
	}
	return m, nil
}

// Read implements [Memory]. A read that runs into an unmapped page returns the
// bytes before it.
func (m *ProcessMemory) Read(p []byte, at Address) (int, error) {
	for n := 0; n < len(p); {
		more, err := m.readSome(p[n:], at+Address(n))
		if err != nil {
			return n, err
		}
		n += more
	}
	return len(p), nil
}

// Close releases what m holds. The process is not affected.
func (m *ProcessMemory) Close() error {
	if m.file == nil {
		return nil
	}
	return m.file.Close()
}
