package resolve

import (
	"encoding/binary"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/perfdata"
)

// A host is the machine that this process runs on. Off Linux it knows nothing,
// and so matches no recording.
type host struct {
	root string // prefixed to /proc and /sys; empty except in tests

	release, arch, name string
	booted              time.Time
	native              bool // this process has the kernel's word size

	kernelID func() perfdata.BuildID
	vdso     func() (*image, error)
}

func newHost(root string) *host {
	h := &host{root: root}
	h.identify()
	h.native = strconv.IntSize == 64 || !strings.Contains(h.arch, "64")
	h.kernelID = sync.OnceValue(func() perfdata.BuildID { return h.noteID("/sys/kernel/notes") })
	h.vdso = sync.OnceValues(h.readVDSO)
	return h
}

func (h *host) path(name string) string { return h.root + name }

// runs reports whether rec, whose kernel has the given ID, was made on the
// kernel build that is running, though perhaps in another boot.
func (h *host) runs(rec *recording, id buildID) bool {
	if id.known() {
		return id.matches(h.kernelID())
	}
	return h.release != "" && rec.release == h.release && rec.arch == h.arch
}

// upDuring reports whether rec may be from this very boot. That is a weak test,
// for recordings that don't say where the kernel was.
func (h *host) upDuring(rec *recording) bool {
	return (rec.hostname == "" || rec.hostname == h.name) && !rec.predates(h.booted)
}

// moduleID returns the build ID of a loaded module, if it can be had.
func (h *host) moduleID(module string) perfdata.BuildID {
	return h.noteID(path.Join("/sys/module", path.Base("/"+module), "notes/.note.gnu.build-id"))
}

// moduleBase returns the address of a loaded module, or 0.
func (h *host) moduleBase(module string) perfdata.Address {
	list, _ := os.ReadFile(h.path("/proc/modules")) // absent from a kernel without modules
	for line := range strings.Lines(string(list)) {
		// name, size, users, dependents, state, address
		if fields := strings.Fields(line); len(fields) >= 6 && fields[0] == module {
			base, err := strconv.ParseUint(fields[5], 0, 64)
			if err == nil {
				return perfdata.Address(base)
			}
		}
	}
	return 0
}

func (h *host) noteID(name string) perfdata.BuildID {
	notes, err := os.ReadFile(h.path(name))
	if err != nil {
		return ""
	}
	return perfdata.BuildID(elffile.NoteBuildID(notes, binary.NativeEndian))
}
