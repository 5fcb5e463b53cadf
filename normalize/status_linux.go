package normalize

import (
	"io/fs"
	"os"
	"syscall"
)

// isUnchanged reports whether two statuses are of one file with one content. It
// goes by the time of change, which unlike that of modification can't be set.
func isUnchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() &&
		before.Sys().(*syscall.Stat_t).Ctim == now.Sys().(*syscall.Stat_t).Ctim
}
