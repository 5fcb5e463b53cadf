package dso

import (
	"slices"
	"sync"

	"github.com/perfrep/perfrep/perfdata"
)

// An inode is a file's identity on its machine. Zero fields are unknown. The
// device is left out: a boot renumbers it, and stat and perf differ about it.
type inode struct {
	number     uint64
	generation uint32 // tells apart the files that have had one number
}

func inodeOf(r *perfdata.Mmap) inode { return inode{r.Inode, uint32(r.Generation)} }

// mayBe reports whether two inodes agree as far as both are known.
func (n inode) mayBe(other inode) bool {
	return n.number == other.number && (n.generation == other.generation || n.generation == 0 || other.generation == 0)
}

// A use is what a recording tells of how a Binary was mapped. Nil tells nothing.
type use struct {
	inode inode
	since uint64 // the time of the first mapping; 0 if before the recording

	mu   sync.Mutex
	pids []int32 // the first to map it, and the latest
}

func (u *use) addProcess(pid int32) {
	const limit = 16
	u.mu.Lock()
	defer u.mu.Unlock()
	if slices.Contains(u.pids, pid) {
		return
	}
	if len(u.pids) == limit {
		u.pids = slices.Delete(u.pids, limit/2, limit/2+1)
	}
	u.pids = append(u.pids, pid)
}

func (u *use) processes() []int32 {
	if u == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.pids)
}

func (u *use) hasInode() bool { return u != nil && u.inode.number != 0 }

// A binaryKey is all that sets Binaries apart but the inode's generation.
type binaryKey struct {
	path           string
	id             perfdata.BuildID
	device, number uint64
}

// binary returns the File for a mapping of a file on disk. One path can stand
// for several: in containers, or when a program is rebuilt meanwhile.
func (s *fileSet) binary(description File, r *perfdata.Mmap) *File {
	key := binaryKey{r.Path, r.BuildID, r.Device, r.Inode}
	// Only the latest file with a number can still be mapped. The records that
	// perf makes up for running processes lack the generation.
	latest := s.binaries[key]
	if latest.file == nil || !latest.inode.mayBe(inodeOf(r)) {
		description.use = &use{inode: inodeOf(r), since: r.Time}
		latest = seenBinary{file: s.add(description)}
	}
	if latest.inode.generation == 0 {
		latest.inode = inodeOf(r)
		s.binaries[key] = latest
	}
	latest.file.use.addProcess(r.PID)
	return latest.file
}

// A seenBinary is a File with the most that any record has said of its inode.
type seenBinary struct {
	file  *File
	inode inode
}
