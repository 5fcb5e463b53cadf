package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/perfdata"
)

// synthesizeProcess returns the records that the kernel would have made of the
// threads and code of a process, had it been watched from its start. For
// unwinding, they include the other mappings of each file with code, since
// perf finds a file's load address by its first mapping.
func synthesizeProcess(pid int, forUnwinding bool, known mappedFiles) ([]perfdata.Record, error) {
	var (
		records  []perfdata.Record
		mappings []procmaps.Mapping
		liveTID  int
		err      error
	)
	for _, tid := range threads(pid) {
		name := readText(fmt.Sprintf("/proc/%d/task/%d/comm", pid, tid))
		records = append(records, &perfdata.Comm{PID: int32(pid), TID: int32(tid), Name: name})
		if len(mappings) == 0 { // a main thread that has ended shows none
			liveTID = tid
			mappings, err = procmaps.Read(tid)
		}
	}
	if errors.Is(err, fs.ErrPermission) && !hasEnded(readStatus(liveTID)) {
		return nil, fmt.Errorf("can't read the mappings of process %d: %s", pid, whyDenied(readStatus(pid)))
	} else if err != nil && !hasEnded(readStatus(liveTID)) {
		return nil, err
	}
	hasCode := map[fileKey]bool{}
	for _, m := range mappings {
		if m.Exec && m.HasFile() {
			hasCode[keyOf(m)] = true
		}
	}
	for _, m := range mappings {
		if m.Exec || forUnwinding && hasCode[keyOf(m)] {
			records = append(records, &perfdata.Mmap{
				Mode: perfdata.ModeUser, PID: int32(pid), TID: int32(pid), Executable: m.Exec,
				Start: m.Start, Size: uint64(m.End - m.Start), Offset: uint64(m.Offset),
				Path: cmp.Or(m.Path, "//anon"), Device: m.Device, Inode: m.Inode, BuildID: known.buildID(liveTID, m),
			})
		}
	}
	return records, nil
}

type fileKey struct {
	device, inode uint64
	path          string
}

func keyOf(m procmaps.Mapping) fileKey { return fileKey{m.Device, m.Inode, m.Path} }

// mappedFiles holds the build IDs that were read, since a server's processes map the same files.
type mappedFiles map[fileKey]perfdata.BuildID

func (known mappedFiles) buildID(tid int, m procmaps.Mapping) perfdata.BuildID {
	if id, ok := known[keyOf(m)]; ok {
		return id
	}
	path, err := procmaps.Path(tid, m)
	if err != nil {
		return ""
	}
	id, _ := elffile.ReadBuildID(path) // not every mapped file is ELF
	known[keyOf(m)] = newBuildID(id)
	return newBuildID(id)
}
