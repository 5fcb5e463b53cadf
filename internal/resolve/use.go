package resolve

import (
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/perfrep/perfrep/dso"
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

func useOf(f *dso.File) *use {
	u, _ := f.Origin.(*use)
	return u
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

// A seenBinary is a File with the most that any record has said of its inode.
// There may be one for each function of a JIT compiler, so it is one allocation.
type seenBinary struct {
	file   dso.File
	use    use
	device uint64
	inode  inode
}

func (b *seenBinary) key() binaryKey {
	return binaryKey{b.file.Path, b.file.BuildID, b.device, b.inode.number}
}

// binary returns the File for a mapping of a file on disk. One path can stand
// for several: in containers, or when a program is rebuilt meanwhile.
func (s *fileSet) binary(description dso.File, r *perfdata.Mmap) *dso.File {
	// Only the latest file with a number can still be mapped. The records that
	// perf makes up for running processes lack the generation.
	slot, latest := s.latestBinary(binaryKey{r.Path, r.BuildID, r.Device, r.Inode})
	if latest == nil || !latest.inode.mayBe(inodeOf(r)) {
		latest = &seenBinary{file: description, use: use{inode: inodeOf(r), since: r.Time}, device: r.Device}
		latest.file.Origin = &latest.use
		s.binaries[slot], s.ordered = latest, append(s.ordered, &latest.file)
	}
	if latest.inode.generation == 0 {
		latest.inode = inodeOf(r)
	}
	latest.use.addProcess(r.PID)
	return &latest.file
}

// latestBinary returns a key's place in s.binaries, and what is there. The map
// goes by hashes since, as it grew, it would read all the paths again and again.
func (s *fileSet) latestBinary(key binaryKey) (slot uint64, latest *seenBinary) {
	for slot = maphash.Comparable(s.seed, key); ; slot++ {
		if latest = s.binaries[slot]; latest == nil || latest.key() == key {
			return slot, latest
		}
	}
}

// Instance tells apart the Binaries of one recording that have the same Path and
// no BuildID, as when a program is rebuilt meanwhile. It is the same in every
// reading of the recording, and empty for other files.
func Instance(f *dso.File) string {
	if f.BuildID != "" || !useOf(f).hasInode() {
		return ""
	}
	return fmt.Sprintf("%d.%d@%d", useOf(f).inode.number, useOf(f).inode.generation, useOf(f).since)
}
