package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/perfdata"
)

// attach opens the events on all threads of a running process.
func (r *Recorder) attach(pid int) (*eventSet, error) {
	s, err := r.open(threads(pid), false, nil)
	switch {
	case errors.Is(err, unix.ESRCH):
		return nil, fmt.Errorf("there is no process %d", pid)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("can't sample process %d: it must be your own and dumpable, or you need CAP_PERFMON and CAP_SYS_PTRACE", pid)
	}
	return s, err
}

func threads(pid int) []int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // a process that is gone has none
	var tids []int
	for _, entry := range entries {
		if tid, err := strconv.Atoi(entry.Name()); err == nil {
			tids = append(tids, tid)
		}
	}
	return tids
}

// synthesizeProcess returns the records that the kernel would have made of the
// threads and code of a process, had it been watched from its start.
func synthesizeProcess(id int) ([]perfdata.Record, error) {
	// The ID of any thread leads to its process.
	pid, err := strconv.Atoi(field(readText(fmt.Sprintf("/proc/%d/status", id)), "Tgid"))
	if err != nil {
		return nil, fmt.Errorf("there is no process %d", id)
	}
	var (
		records  []perfdata.Record
		mappings []procmaps.Mapping
		liveTID  int
	)
	for _, tid := range threads(pid) {
		name := readText(fmt.Sprintf("/proc/%d/task/%d/comm", pid, tid))
		records = append(records, &perfdata.Comm{PID: int32(pid), TID: int32(tid), Name: name})
		if len(mappings) == 0 { // a main thread that has ended shows none
			liveTID = tid
			mappings, err = procmaps.Read(tid)
		}
	}
	for _, m := range mappings {
		if m.Exec {
			records = append(records, existingMapping(pid, liveTID, m))
		}
	}
	return records, err
}

func existingMapping(pid, liveTID int, m procmaps.Mapping) *perfdata.Mmap {
	record := &perfdata.Mmap{
		Mode: perfdata.ModeUser, PID: int32(pid), TID: int32(pid), Executable: true,
		Start: m.Start, Size: uint64(m.End - m.Start), Offset: uint64(m.Offset),
		Path: cmp.Or(m.Path, "//anon"), Device: m.Device, Inode: m.Inode,
	}
	if path, err := procmaps.Path(liveTID, m); err == nil {
		id, _ := elffile.ReadBuildID(path) // not every mapped file is ELF
		record.BuildID = newBuildID(id)
	}
	return record
}
