package procmaps

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/addr"
)

// Open opens the very file that m shows, even if the process has another root
// or mount namespace. One that was deleted or replaced can be reached only with
// privileges, unless it is the program itself. Only regular files are opened.
func Open(pid int, m Mapping) (*os.File, error) {
	var failure error
	for path := range routes(pid, m) {
		file, err := openMapped(path, m)
		switch {
		case err == nil:
			return file, nil
		case errors.Is(err, ErrNoFile):
			return nil, fmt.Errorf("%s: %w", m.Path, err)
		case failure == nil && isTelling(err):
			failure = err
		}
	}
	if !m.HasFile() {
		return nil, fmt.Errorf("memory at %#x: %w", m.Start, ErrNoFile)
	}
	if _, err := fromAnyThread(pid, hasMemory); err != nil {
		return nil, err
	}
	if failure == nil {
		failure = ErrUnreachable
	}
	return nil, fmt.Errorf("%s: %w", m.Path, failure)
}

// Path returns the path by which [Open] reaches the file. It may lead through
// /proc, and then lasts only as long as the process.
func Path(pid int, m Mapping) (string, error) {
	file, err := Open(pid, m)
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// isTelling reports whether an error says more than that a route leads nowhere.
// EPERM is how map_files turns an ordinary user away.
func isTelling(err error) bool {
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.EPERM) && !errors.Is(err, ErrUnreachable)
}

func hasMemory(dir string) (bool, error) {
	fd, err := open(dir+"/maps", unix.O_RDONLY)
	if err != nil {
		return false, err
	}
	defer unix.Close(fd)
	return true, checkAlive(fd)
}

// routes yields the paths that may lead to m's file, the surest first.
func routes(pid int, m Mapping) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := folder(pid)
		if !m.HasFile() || !yield(fmt.Sprintf("%s/map_files/%x-%x", dir, m.Start, m.End)) {
			return
		}
		// The kernel states the path from our root if it can, as for a chroot.
		name := strings.ReplaceAll(m.Path, escapedNewline, "\n")
		if !yield(dir+"/root"+name) || !yield(name) {
			return
		}
		if name != m.Path && (!yield(dir+"/root"+m.Path) || !yield(m.Path)) { // the kernel doesn't escape a backslash
			return
		}
		yield(dir + "/exe")
	}
}

// openMapped opens path if that is m's file. It looks before it opens, since
// opening a device or a FIFO can act or block.
func openMapped(path string, m Mapping) (*os.File, error) {
	handle, err := open(path, unix.O_PATH)
	if err != nil {
		return nil, err
	}
	defer unix.Close(handle)
	var status unix.Stat_t
	if err := unix.Fstat(handle, &status); err != nil {
		return nil, err
	}
	device := uint64(status.Dev) //nolint:unconvert // it is narrower on MIPS
	same := status.Ino == m.Inode && deviceOf(unix.Major(device), unix.Minor(device)) == m.Device
	if status.Mode&unix.S_IFMT != unix.S_IFREG {
		if same {
			return nil, ErrNoFile
		}
		return nil, ErrUnreachable
	}
	fd, err := open("/proc/self/fd/"+strconv.Itoa(handle), unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	if !same && !mapsAlike(fd, m) {
		_ = unix.Close(fd)
		return nil, ErrUnreachable
	}
	return os.NewFile(uintptr(fd), path), nil
}

func deviceOf(major, minor uint32) uint64 { return uint64(major)<<32 | uint64(minor) }

// mapsAlike reports whether a file, once mapped, shows m's device and inode.
// On btrfs and overlayfs those are not the ones that stat gives.
func mapsAlike(fd int, m Mapping) bool {
	page, err := unix.Mmap(fd, 0, 1, unix.PROT_NONE, unix.MAP_PRIVATE)
	if err != nil {
		return false
	}
	defer unix.Munmap(page) //nolint:errcheck // it was just mapped
	mappings, _ := Read(0)
	ours := Find(mappings, addr.Virtual(uintptr(unsafe.Pointer(&page[0]))))
	return ours != nil && ours.Device == m.Device && ours.Inode == m.Inode
}
