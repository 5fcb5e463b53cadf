package sysroot

import "golang.org/x/sys/unix"

func isInProc(folder string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(folder, &fs) == nil && fs.Type == unix.PROC_SUPER_MAGIC
}
