//go:build unix

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const lockFlags = os.O_RDONLY | unix.O_NONBLOCK

func tryLock(f *os.File) bool {
	return !errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// releaseLock doesn't leave it to Close, since a child that is just starting shares the descriptor.
func releaseLock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }

// duplicate copies a descriptor that the program was started with. Those that
// it opened itself are told by their close-on-exec flag.
func duplicate(fd int, name string) (*os.File, error) {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	mode, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 || mode&unix.O_ACCMODE == unix.O_RDONLY {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("that descriptor is not open for writing")}
	}
	if fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

// keepOwner matters under sudo, and fails harmlessly for most others.
func keepOwner(f *os.File, old fs.FileInfo) {
	if status, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(status.Uid), int(status.Gid)) != nil {
		_ = f.Chown(-1, int(status.Gid))
	}
}
