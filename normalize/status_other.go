//go:build !linux

package normalize

import "io/fs"

// isUnchanged can't tell here, where no process can be read either.
func isUnchanged(_, _ fs.FileInfo) bool { return false }
