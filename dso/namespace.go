package dso

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// rooted returns where recorded paths lead for those processes that mapped the
// file, still run, and see other files than we do. Their PIDs may have been
// reused, so what is found there has yet to prove itself.
func (fd *finder) rooted(recorded ...string) []string {
	if fd.search.isOtherMachine() {
		return nil
	}
	var names []string
	for _, pid := range fd.file.use.processes() {
		root, _ := fd.resolver.roots.get(pid, func() (string, error) { return fd.resolver.host.foreignRoot(pid), nil })
		if root == "" {
			continue
		}
		for _, name := range recorded {
			if resolved, ok := resolveIn(root, name); ok {
				names = append(names, resolved)
			}
		}
	}
	return names
}

// foreignRoot returns the root folder of a process in another mount namespace
// or a chroot, and "" for any other.
func (h *host) foreignRoot(pid int32) string {
	theirs, ours := h.path("/proc/"+strconv.Itoa(int(pid))), h.path("/proc/self")
	for _, link := range [...]string{"/ns/mnt", "/root"} {
		their, err := os.Readlink(theirs + link)
		if err != nil {
			break
		}
		if our, _ := os.Readlink(ours + link); our != their {
			return theirs + "/root"
		}
	}
	return ""
}

// resolveIn follows name as a process whose root folder is root would. Left to
// the kernel, an absolute link would start again from our own root.
func resolveIn(root, name string) (resolved string, ok bool) {
	const maxLinks = 40 // as in Linux
	at, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		if next == "/" { // which is itself a link, in /proc
			at = next
			continue
		}
		info, err := os.Lstat(root + next)
		if err != nil {
			return "", false
		}
		if info.Mode()&os.ModeSymlink == 0 {
			at = next
			continue
		}
		target, err := os.Readlink(root + next)
		if links++; err != nil || links > maxLinks {
			return "", false
		}
		if path.IsAbs(target) {
			at = "/"
		}
		rest = slices.Concat(strings.Split(target, "/"), rest)
	}
	return root + at, true
}
