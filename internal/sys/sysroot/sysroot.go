// Package sysroot finds another machine's paths in a folder that stands for its root.
package sysroot

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Join returns where a Linux path is under root, going by its text alone.
// Whatever that holds, the result is in root.
func Join(root, name string) string {
	name = path.Clean("/" + name)
	if runtime.GOOS == "windows" {
		name = forWindows(name)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

// forWindows respells what is an ordinary name on Linux, but on Windows a
// parent, a drive, a server, a stream or a device.
func forWindows(name string) string {
	parts := strings.Split(strings.NewReplacer(`\`, "%5C", ":", "%3A").Replace(name), "/")
	for i, part := range parts {
		if strings.TrimRight(part, ". ") != part || isWindowsDevice(part) {
			parts[i] = "%" + part + "%"
		}
	}
	return strings.Join(parts, "/")
}

func isWindowsDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	if port := strings.TrimRight(stem, "0123456789¹²³"); port != stem {
		return port == "COM" || port == "LPT"
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// Resolve follows name as a process whose root folder is root would. Left to
// the kernel, an absolute link would start again from our own root.
func Resolve(root, name string) (resolved string, ok bool) {
	resolved, _, ok = resolve(root, name)
	return resolved, ok
}

func resolve(root, name string) (resolved string, links int, ok bool) {
	const maxLinks = 40 // as in Linux
	at, rest := "/", strings.Split(name, "/")
	for len(rest) > 0 {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		if next == "/" { // which may itself be a link, as in /proc
			at = next
			continue
		}
		info, err := os.Lstat(Join(root, next))
		if err != nil {
			return "", links, false
		}
		if info.Mode()&os.ModeSymlink == 0 {
			at = next
			continue
		}
		target, err := os.Readlink(Join(root, next))
		if links++; err != nil || links > maxLinks {
			return "", links, false
		}
		if target = filepath.ToSlash(target); path.IsAbs(target) {
			at = "/"
		}
		rest = slices.Concat(strings.Split(target, "/"), rest)
	}
	return Join(root, at), links, true
}

// Find returns the path to open for a recorded name, in a folder that the user
// gave, or "" if that would lead out of it by the recording's doing.
//
// A link means what it would if the folder were the root. One that leads nowhere
// that way is taken to be the user's own, to a file or a folder elsewhere.
func Find(root, name string) string {
	name = path.Clean("/" + name) // so no ".." comes after a link
	resolved, links, ok := resolve(root, name)
	switch {
	case ok:
		return resolved
	case links > 0 && (passesProcLink(root, name) || straysIntoSystem(root, name)):
		return ""
	}
	return Join(root, name)
}

// passesProcLink reports whether name makes use of a link such as
// /proc/self/root, which nobody put there and which leads anywhere.
func passesProcLink(root, name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if _, err := os.Readlink(Join(root, name)); err == nil && isInProc(Join(root, path.Dir(name))) {
			return true
		}
	}
	return false
}

// straysIntoSystem reports whether a link in a system's image lacks its target
// there, and would reach this machine's file of that name: another build.
func straysIntoSystem(root, name string) bool {
	target, _ := filepath.EvalSymlinks(Join(root, name)) // without one, nothing is reached
	top, _, _ := strings.Cut(strings.TrimPrefix(target, "/"), "/")
	if !slices.Contains([]string{"bin", "etc", "lib", "lib32", "lib64", "sbin", "usr"}, top) {
		return false
	}
	return slices.ContainsFunc([]string{"/etc/os-release", "/usr/lib/os-release"}, func(mark string) bool {
		_, ok := Resolve(root, mark)
		return ok
	})
}

// Within returns the path of a local file as seen from root, if by its text it is there.
func Within(root, local string) (name string, ok bool) {
	root, rootErr := filepath.Abs(root)
	local, localErr := filepath.Abs(local)
	relative, err := filepath.Rel(root, local)
	return "/" + filepath.ToSlash(relative), rootErr == nil && localErr == nil && err == nil && filepath.IsLocal(relative)
}
