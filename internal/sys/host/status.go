package host

import "time"

// An Inode is a file's identity on its machine. Zero fields are unknown. The
// device is left out: a boot renumbers it, and stat and perf differ about it.
type Inode struct {
	Number     uint64
	Generation uint32 // tells apart the files that have had one number
}

// Matches reports whether two inodes agree as far as both are known.
func (n Inode) Matches(other Inode) bool {
	return n.Number == other.Number && (n.Generation == other.Generation || n.Generation == 0 || other.Generation == 0)
}

// A FileStatus is what a file system says about a file.
type FileStatus struct {
	Inode      Inode
	RealInode  bool      // perf would have recorded the same Inode; not so on overlayfs
	Modified   time.Time // mtime, which any program can set
	Changed    time.Time // ctime, which none can
	HardLinked bool
}
