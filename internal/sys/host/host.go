// Package host tells about the machine that this process runs on: its kernel,
// processes, clocks and inodes. Off Linux it knows nothing.
package host

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfrep/perfrep/internal/sys/procmaps"
)

// A Host is this machine, in this boot.
type Host struct {
	Root string // prefixed to /proc and /sys; empty except in tests

	Release, Arch, Name string // as uname gives them
	Booted              time.Time
}

// New returns this machine.
func New() *Host {
	h := new(Host)
	h.identify()
	return h
}

// IsNative reports whether this process has the kernel's word size.
func (h *Host) IsNative() bool { return strconv.IntSize == 64 || !strings.Contains(h.Arch, "64") }

// read returns nil for a file that is absent or forbidden, as any in /proc and /sys may be.
func (h *Host) read(name string) []byte {
	data, _ := os.ReadFile(h.Root + name)
	return data
}

// KallsymsPath returns the path of the running kernel's symbol list.
func (h *Host) KallsymsPath() string { return h.Root + "/proc/kallsyms" }

// KernelNotes returns the running kernel's ELF notes, which hold its build ID.
func (h *Host) KernelNotes() []byte { return h.read("/sys/kernel/notes") }

// ModuleNotes returns the build ID note of a loaded module.
func (h *Host) ModuleNotes(module string) []byte {
	return h.read(path.Join("/sys/module", path.Base("/"+module), "notes/.note.gnu.build-id"))
}

// ModuleBase returns the address of a loaded module, or 0.
func (h *Host) ModuleBase(module string) uint64 {
	for line := range strings.Lines(string(h.read("/proc/modules"))) {
		// name, size, users, dependents, state, address
		if fields := strings.Fields(line); len(fields) >= 6 && fields[0] == module {
			if base, err := strconv.ParseUint(fields[5], 0, 64); err == nil {
				return base
			}
		}
	}
	return 0
}

// VDSO copies the vdso out of this process.
func (h *Host) VDSO() ([]byte, error) {
	mappings, err := procmaps.Parse(h.read("/proc/self/maps"))
	if err != nil {
		return nil, err
	}
	for _, m := range mappings {
		if m.Path != procmaps.VDSO {
			continue
		}
		memory, err := os.Open(h.Root + "/proc/self/mem")
		if err != nil {
			return nil, err
		}
		defer memory.Close()
		data := make([]byte, m.End-m.Start)
		_, err = memory.ReadAt(data, int64(m.Start))
		return data, err
	}
	return nil, fs.ErrNotExist
}

func procDir(pid int32) string { return "/proc/" + strconv.Itoa(int(pid)) }

// ProcessStart returns when a running process began.
func (h *Host) ProcessStart(pid int32) (started time.Time, running bool) {
	const (
		startField = 22 - 3 // proc(5) counts from 1, and the state that follows the name is 3
		tick       = time.Second / 100
	)
	stat := h.read(procDir(pid) + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField {
		return started, false
	}
	ticks, err := strconv.ParseInt(string(fields[startField]), 10, 64)
	return h.Booted.Add(time.Duration(ticks) * tick), err == nil
}

// MappedCode returns the executable mappings of files in a process, if it runs and may be read.
func (h *Host) MappedCode(pid int32) []procmaps.Mapping {
	if pid <= 0 || h.Root != "" {
		return nil
	}
	all, _ := procmaps.Read(int(pid))
	return slices.DeleteFunc(all, func(m procmaps.Mapping) bool { return !m.Exec || !m.HasFile() })
}

// Executes reports whether file is the executable of a running process.
func (h *Host) Executes(pid int32, file fs.FileInfo) bool {
	executable, err := os.Stat(h.Root + procDir(pid) + "/exe")
	return err == nil && os.SameFile(executable, file)
}

// InnerPID returns the PID by which a process in a nested PID namespace knows itself.
func (h *Host) InnerPID(pid int32) (inner string, nested bool) {
	for line := range strings.Lines(string(h.read(procDir(pid) + "/status"))) {
		if pids := strings.Fields(line); len(pids) > 2 && pids[0] == "NSpid:" {
			return pids[len(pids)-1], true
		}
	}
	return "", false
}

// ProcessRoot returns the path that leads to a process's root folder.
func (h *Host) ProcessRoot(pid int32) string { return h.Root + procDir(pid) + "/root" }

// ForeignRoot is [Host.ProcessRoot] for a process in another mount namespace or
// a chroot, and "" for any other.
func (h *Host) ForeignRoot(pid int32) string {
	for _, link := range [...]string{"/ns/mnt", "/root"} {
		theirs, err := os.Readlink(h.Root + procDir(pid) + link)
		if err != nil {
			break
		}
		if ours, _ := os.Readlink(h.Root + "/proc/self" + link); ours != theirs {
			return h.ProcessRoot(pid)
		}
	}
	return ""
}
