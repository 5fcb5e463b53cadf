package mmap

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

var size = 3 * os.Getpagesize()

// mapNew maps a new file, dated so that any write shows.
func mapNew(t *testing.T) (*File, string) {
	t.Helper()
	path, old := filepath.Join(t.TempDir(), "file"), time.Unix(1e9, 0)
	must(t, os.WriteFile(path, bytes.Repeat([]byte{1}, size), 0o600), os.Chtimes(path, old, old))
	f, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f, path
}

func TestCheck(t *testing.T) {
	grow := func(path string) error { return os.Truncate(path, int64(size)+1) }
	for name, c := range map[string]struct {
		change         func(path string) error
		grows, changed bool
	}{
		"linked":  {change: func(path string) error { return os.Link(path, path+"2") }},
		"removed": {change: os.Remove},
		"replaced": {change: func(path string) error {
			return errors.Join(os.WriteFile(path+"2", nil, 0o600), os.Rename(path+"2", path))
		}},
		"a log, grown":    {change: grow, grows: true},
		"grown":           {change: grow, changed: true},
		"cut by a byte":   {change: func(path string) error { return os.Truncate(path, int64(size)-1) }, grows: true, changed: true},
		"rewritten":       {change: func(path string) error { return os.WriteFile(path, make([]byte, size), 0o600) }, changed: true},
		"cut and removed": {change: func(path string) error { return errors.Join(os.Truncate(path, 1), os.Remove(path)) }, changed: true},
	} {
		f, path := mapNew(t)
		if c.grows {
			f.AllowGrowth()
		}
		must(t, Check(f.Data), c.change(path))
		if err := Check(nil, []byte("not mapped"), f.Data[100:]); errors.Is(err, ErrChanged) != c.changed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGuardNamesTheFile(t *testing.T) {
	mapNew(t)
	f, path := mapNew(t)
	mapNew(t)
	must(t, os.Truncate(path, 1))
	for name, read := range map[string]func() byte{
		"a fault":       func() byte { return f.Data[size-1] },
		"a stale index": func() byte { return f.Data[int(f.Data[1])-1] },
	} {
		if err := Guard(func() error { touch(read()); return nil }); !errors.Is(err, ErrChanged) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestGuardHidesNoBug(t *testing.T) {
	f, _ := mapNew(t)
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	t.Error(Guarded(func() (byte, error) { return f.Data[size], nil }))
}

func TestSpecialFilesAreNotOpened(t *testing.T) {
	dir := t.TempDir()
	must(t, unix.Mkfifo(dir+"/fifo", 0o600), unix.Mknod(dir+"/socket", unix.S_IFSOCK|0o600, 0), os.Mkdir(dir+"/folder", 0o700),
		os.Symlink("fifo", dir+"/link"), os.WriteFile(dir+"/regular", nil, 0o600))
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	must(t, err)
	defer unix.Close(watch)
	_, err = unix.InotifyAddWatch(watch, dir, unix.IN_CLOSE_NOWRITE)
	must(t, err)
	for _, path := range []string{dir + "/fifo", dir + "/socket", dir + "/folder", dir + "/link", "/dev/null", "/proc/self/status"} {
		_, mapErr := Open(path)
		if _, err := Peek(path); !errors.Is(err, ErrNotRegular) || !errors.Is(mapErr, ErrNotRegular) {
			t.Errorf("%s: got %v and %v", path, mapErr, err)
		}
	}
	_, err = Open(dir + "/regular")
	must(t, err)
	events := make([]byte, 4096)
	n, _ := unix.Read(watch, events)
	events = events[:max(n, 0)]
	// Some kernels report even the closing of an O_PATH handle, and then this tells nothing.
	if handle, err := unix.Open(dir+"/fifo", unix.O_PATH, 0); err == nil && unix.Close(handle) == nil {
		if n, _ := unix.Read(watch, make([]byte, 4096)); n > 0 {
			return
		}
	}
	if !bytes.Contains(events, []byte("regular")) || bytes.Contains(events, []byte("fifo")) || bytes.Contains(events, []byte("folder")) {
		t.Errorf("opened: %q", events)
	}
}
