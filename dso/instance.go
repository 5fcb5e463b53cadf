package dso

import "fmt"

// Instance tells apart the Binaries of one recording that have the same Path and
// no BuildID, as when a program is rebuilt meanwhile. It is the same in every
// reading of the recording, and empty for other files.
func (f *File) Instance() string {
	if f.BuildID != "" || !f.use.hasInode() {
		return ""
	}
	return fmt.Sprintf("%d.%d@%d", f.use.inode.number, f.use.inode.generation, f.use.since)
}
