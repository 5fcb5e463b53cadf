package dso

import (
	"github.com/perfrep/perfrep/internal/sys/host"
)

// Most tests judge a search by the names that package symtab then gives, and so
// are outside this package. These are the seams that they need.

// SetHost puts fd on a made-up machine.
func (fd *Finder) SetHost(h *host.Host) { fd.host = newLocalHost(h) }

// BreakIndex makes any use of the binary paths panic.
func (fd *Finder) BreakIndex() { fd.index = index{} }

// NewJITFile returns the File of a perf map, whose process began at a time of the recording.
func NewJITFile(pid int32, path string, processStart uint64) *File {
	f := jitFile(pid, path)
	f.info = &mappingInfo{processStart: processStart}
	return &f
}

// LatestVersion returns what the last Apply did.
func (t *Timeline) LatestVersion() Version { return t.version }

var Decompress = decompress
