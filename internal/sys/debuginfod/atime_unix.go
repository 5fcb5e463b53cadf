//go:build unix

package debuginfod

import (
	"time"

	"golang.org/x/sys/unix"
)

func accessTime(path string) (time.Time, error) {
	var status unix.Stat_t
	err := unix.Lstat(path, &status)
	return time.Unix(status.Atim.Unix()), err
}
