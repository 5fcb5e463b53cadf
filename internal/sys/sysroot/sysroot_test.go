package sysroot

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestForWindows(t *testing.T) {
	for name, want := range map[string]string{
		"/usr/lib/libc.so.6": "/usr/lib/libc.so.6", "/console/com": "/console/com",
		`/..\..\x`: "/..%5C..%5Cx", `/C:\x`: "/C%3A%5Cx", `/\host\share`: "/%5Chost%5Cshare",
		"/.. /x": "/%.. %/x", "/dev/nul": "/dev/%nul%", "/COM1.so": "/%COM1.so%",
	} {
		if got := forWindows(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// lay makes files that hold their own names, and links written "name -> target".
func lay(t *testing.T, dir string, entries ...string) {
	t.Helper()
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(name), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestFind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs symbolic links and /proc")
	}
	dir := t.TempDir()
	lay(t, dir, "secret", "build/app", "root/usr/lib/libc", "root/usr/bin/env",
		"root/lib -> /usr/lib", "root/lib64 -> ../../../usr/lib", "root/cache/id -> ../usr/lib", "root/bin/env -> /usr/bin/env",
		"root/app -> "+dir+"/build/app", "root/near -> ../build/app", "root/build -> "+dir+"/build",
		"root/loop -> loop", "root/proc -> /proc")
	for name, want := range map[string]string{
		"/usr/lib/libc": "root/usr/lib/libc", "/lib/libc": "root/usr/lib/libc", "/lib64/libc": "root/usr/lib/libc",
		"/cache/id/libc": "root/usr/lib/libc", "/bin/env": "root/usr/bin/env", "../../usr/lib/libc": "root/usr/lib/libc",
		"/app": "build/app", "/near": "build/app", "/build/app": "build/app",
		"/../secret": "", "../secret": "", "/build/../secret": "", "/loop": "", "/proc/self/root" + dir + "/secret": "",
	} {
		if got, _ := os.ReadFile(Find(dir+"/root", name)); string(got) != want {
			t.Errorf("%s leads to %q, want %q", name, got, want)
		}
	}

	lay(t, dir, "root/bin/sh -> /bin/sh")
	if got := Find(dir+"/root", "/bin/sh"); got != dir+"/root/bin/sh" {
		t.Errorf("the user's link to a program of this machine gives %q", got)
	}
	lay(t, dir, "root/etc/os-release")
	if sh, app := Find(dir+"/root", "/bin/sh"), Find(dir+"/root", "/app"); sh != "" || app != dir+"/root/app" {
		t.Errorf("in a system's image, a dangling link gives %q and the user's %q", sh, app)
	}
}
