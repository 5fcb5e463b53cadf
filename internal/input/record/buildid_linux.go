package record

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/perfdata"
)

// maxBuildIDSize is the most that the format holds. perf compares only so much of a longer one.
const maxBuildIDSize = 20

func newBuildID(id []byte) perfdata.BuildID {
	return perfdata.BuildID(id[:min(len(id), maxBuildIDSize)])
}

// buildIDs collects the header's table, by path. It is all there is on kernels
// that put no build IDs in mappings, and all that perf buildid-list may read.
type buildIDs map[string]perfdata.BuildID

// add notes a file. A path that stood for two builds gets no entry, as either would be wrong for the other.
func (ids buildIDs) add(path string, id perfdata.BuildID) {
	if id == "" {
		return
	}
	if known, seen := ids[path]; seen && known != id {
		id = ""
	}
	ids[path] = id
}

// addRaw notes the file of an MMAP2 record, if it holds code.
func (ids buildIDs) addRaw(misc uint16, body []byte) {
	const idSizeAt, idAt, inodeAt, pathAt = 32, 36, 40, 64
	if misc&unix.PERF_RECORD_MISC_MMAP_DATA != 0 {
		return
	}
	name, _, _ := bytes.Cut(body[pathAt:], []byte{0})
	path := string(name)
	if misc&unix.PERF_RECORD_MISC_MMAP_BUILD_ID != 0 {
		ids.add(path, newBuildID(body[idAt:][:min(body[idSizeAt], maxBuildIDSize)]))
	} else {
		ids.add(path, readBuildID(path, binary.NativeEndian.Uint64(body[inodeAt:])))
	}
}

// readBuildID returns the ID of the file at path, if that is still the one that was mapped.
func readBuildID(path string, inode uint64) perfdata.BuildID {
	var info unix.Stat_t
	if !strings.HasPrefix(path, "/") || unix.Stat(path, &info) != nil || info.Ino != inode {
		return ""
	}
	id, _ := elffile.ReadBuildID(path) // not every mapped file is ELF
	return newBuildID(id)
}

func (ids buildIDs) table() []perfdata.FileID {
	var table []perfdata.FileID
	for _, path := range slices.Sorted(maps.Keys(ids)) {
		if id := ids[path]; id != "" {
			table = append(table, perfdata.FileID{Path: path, BuildID: id, Mode: perfdata.ModeUser})
		}
	}
	return table
}
