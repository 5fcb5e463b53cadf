package mmap

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

// openDescriptor holds on to what path leads to without opening it, looks at
// that, and opens the very same: there is no moment at which to swap in a device.
func openDescriptor(path string) (int, error) {
	handle, err := open(path, unix.O_PATH)
	if err != nil {
		return -1, err
	}
	defer unix.Close(handle)
	var status unix.Stat_t
	if err := unix.Fstat(handle, &status); err != nil {
		return -1, err
	}
	if status.Mode&unix.S_IFMT != unix.S_IFREG || status.Blocks == 0 && isKernelInterface(handle) {
		return -1, ErrNotRegular
	}
	fd, err := open("/proc/self/fd/"+strconv.Itoa(handle), readFlags)
	if errors.Is(err, unix.ENOENT) { // no /proc
		return openAfterStat(path)
	}
	return fd, err
}

// isKernelInterface tells the files that only pass for regular ones. Reading
// /proc/kmsg waits and takes messages away; mapping a file in /sys reaches hardware.
func isKernelInterface(fd int) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC, unix.SECURITYFS_MAGIC:
		return true
	}
	return false
}
