package resolve

import (
	"os"
	"strconv"

	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// rooted returns where recorded paths lead for those processes that mapped the
// file, still run, and see other files than we do. Their PIDs may have been
// reused, so what is found there has yet to prove itself.
func (fd *finder) rooted(recorded ...string) []string {
	if fd.search.isOtherMachine() {
		return nil
	}
	var names []string
	for _, pid := range useOf(fd.file).processes() {
		root, _ := fd.resolver.roots.get(pid, func() (string, error) { return fd.resolver.host.foreignRoot(pid), nil })
		if root == "" {
			continue
		}
		for _, name := range recorded {
			if resolved, ok := sysroot.Resolve(root, name); ok {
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
