package mmap

import "golang.org/x/sys/unix"

// InHugePages asks that a large slice, which is about to be filled, get huge pages. That spares
// page faults and TLB misses. Huge pages for the whole heap would cost too much memory.
//
// The range is rounded outward, so the slice's neighbours on the heap may get them too.
func InHugePages[T any](fresh []T) []T {
	const hugePage = 2 << 20
	if data := bytesOf(fresh); len(data) >= hugePage/2 {
		from := addressOf(data) &^ (hugePage - 1)
		to := (addressOf(data) + uintptr(len(data)) + hugePage - 1) &^ (hugePage - 1)
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE) // only advice
	}
	return fresh
}
