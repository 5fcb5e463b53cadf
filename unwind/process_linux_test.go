package unwind

import (
	"math"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestProcessMemory(t *testing.T) {
	// A page beyond the end of its file can't be read by either way, and unlike
	// a hole it can't be filled by another thread.
	size := os.Getpagesize()
	file, err := os.Create(t.TempDir() + "/page")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteAt([]byte("last"), int64(size-4)); err != nil {
		t.Fatal(err)
	}
	pages, err := unix.Mmap(int(file.Fd()), 0, 2*size, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(pages) //nolint:errcheck // it was just mapped
	edge := Address(uintptr(unsafe.Pointer(&pages[0]))) + Address(size)

	for way, open := range map[string]func(*ProcessMemory) error{"call": (*ProcessMemory).open, "file": (*ProcessMemory).openFile} {
		m := &ProcessMemory{pid: os.Getpid()}
		if err := open(m); err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			at   Address
			size int
			want string
		}{{edge - 4, 4, "last"}, {edge - 4, 64, "last"}, {edge, 8, ""}, {0, 8, ""}, {0, 0, ""}, {math.MaxUint64 - 3, 8, ""}} {
			p := make([]byte, c.size)
			if n, err := m.Read(p, c.at); string(p[:n]) != c.want || (err == nil) != (n == c.size) {
				t.Errorf("by %s, %d bytes at %#x are %q, %v; want %q", way, c.size, c.at, p[:n], err, c.want)
			}
		}
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	}
}
