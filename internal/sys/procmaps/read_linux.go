package procmaps

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// Read returns the mappings of a process, in order of address.
func Read(pid int) ([]Mapping, error) {
	text, err := fromAnyThread(pid, readMaps)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// folder returns a process's folder in /proc.
func folder(pid int) string {
	if pid == 0 {
		return "/proc/self"
	}
	return "/proc/" + strconv.Itoa(pid)
}

// fromAnyThread calls read with the folder of the process. Once its main thread
// has exited that is a zombie's, and only the other threads show the memory.
func fromAnyThread[T any](pid int, read func(dir string) (T, error)) (T, error) {
	result, err := read(folder(pid))
	if errors.Is(err, unix.ESRCH) || errors.Is(err, fs.ErrPermission) {
		threads, _ := os.ReadDir(folder(pid) + "/task")
		for _, thread := range threads {
			if result, err := read("/proc/" + thread.Name()); err == nil {
				return result, nil
			}
		}
	}
	return result, explain(pid, err)
}

// explain turns an error from a file of a process into one about the process.
func explain(pid int, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission):
		err = ErrDenied
	case errors.Is(err, unix.ESRCH), errors.Is(err, fs.ErrNotExist):
		if err = ErrGone; unix.Access(folder(pid), unix.F_OK) == nil {
			err = ErrZombie
		}
	}
	if pid == 0 {
		pid = os.Getpid()
	}
	return fmt.Errorf("process %d: %w", pid, err)
}

// open is os.Open without the poller, which would cost more than a query does.
func open(path string, flags int) (int, error) {
	for {
		fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func readMaps(dir string) ([]byte, error) {
	fd, err := open(dir+"/maps", unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	const piece = 4096 // the kernel gives no more at a time
	text := make([]byte, 0, 2*piece)
	for {
		text = slices.Grow(text, piece)
		n, err := unix.Read(fd, text[len(text):cap(text)])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return nil, err
		case n == 0:
			return text, checkAlive(fd)
		default:
			text = text[:len(text)+n]
		}
	}
}

// checkAlive fails if the memory behind a maps file is gone. An exit or an exec
// ends the text early and without an error, so a part could pass for the whole.
func checkAlive(fd int) error {
	var first [1]byte
	n, err := unix.Pread(fd, first[:], 0)
	if err == nil && n == 0 {
		return unix.ESRCH
	}
	return err
}
