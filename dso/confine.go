package dso

import (
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// This file turns the paths that recordings and binaries state into local ones.
// Each function returns "", where no file is, for a path that may not be followed.

// local returns where a path of the recording machine is on this one.
func (s Search) local(recorded string) string {
	switch {
	case s.SymFS == "":
		return onThisMachine(recorded)
	case s.Flat:
		recorded = path.Base(path.Clean("/" + recorded))
	}
	if !s.isOtherMachine() { // there is no way out of "/"
		return sysroot.Join(s.SymFS, recorded)
	}
	return sysroot.Find(s.SymFS, recorded)
}

func (s Search) locals(recorded ...string) []string {
	names := make([]string, len(recorded))
	for i, name := range recorded {
		names[i] = s.local(name)
	}
	return names
}

// onThisMachine keeps Windows from taking a path for a server's or a device's.
func onThisMachine(recorded string) string {
	name := filepath.FromSlash(recorded)
	if runtime.GOOS == "windows" && (strings.HasPrefix(name, `\\`) || strings.HasPrefix(name, `\??\`)) {
		return ""
	}
	return name
}

// resolveRelative returns where a name that a file states leads from dir, the folder of
// that file or of its link's target. If the file was found in SymFS or a cache,
// no ".." leads out of there.
func (fd *Finder) resolveRelative(file, dir, name string) string {
	for _, top := range fd.confinedDirs() {
		if _, ok := sysroot.Within(top, file); !ok {
			continue
		}
		actual, _ := filepath.EvalSymlinks(top) // it holds a file, so it exists
		for _, root := range [...]string{top, actual} {
			if inside, ok := sysroot.Within(root, dir); ok {
				return sysroot.Find(top, path.Join(inside, name))
			}
		}
		return sysroot.Find(dir, name) // the user's link led here
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// confinedDirs lists the folders that stated paths stay in, outermost first.
func (fd *Finder) confinedDirs() (folders []string) {
	if fd.search.isOtherMachine() {
		folders = append(folders, fd.search.SymFS)
	}
	if fd.search.CacheDir != "" {
		folders = append(folders, fd.search.CacheDir)
	}
	if len(fd.search.DebuginfodURLs) > 0 {
		if client, err := fd.debuginfod(); err == nil {
			folders = append(folders, client.CacheDir())
		}
	}
	return folders
}
