package host

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// getGeneration is FS_IOC_GETVERSION, whose encoding varies by architecture as
// that of FS_IOC_GETFLAGS does.
const getGeneration = unix.FS_IOC_GETFLAGS&^0xff00 | 'v'<<8

// Status returns the status of the file at path, of which info was taken when it was opened.
func Status(path string, info os.FileInfo) FileStatus {
	st := FileStatus{Modified: info.ModTime()}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		st.Inode.Number, st.Changed, st.HardLinked = sys.Ino, time.Unix(sys.Ctim.Unix()), sys.Nlink > 1
	}
	f, err := mmap.OpenRegular(path)
	if err != nil {
		return st
	}
	defer f.Close()
	if st.RealInode = hasRealInodes(f); st.RealInode {
		st.Inode.Generation, _ = unix.IoctlGetUint32(int(f.Fd()), getGeneration) // tmpfs has none to give
	}
	return st
}

// hasRealInodes reports whether f's file system shows the inode numbers that
// the kernel records, and keeps them from one mount to the next.
func hasRealInodes(f *os.File) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	}
	return false
}
