//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

const lockFlags = os.O_RDONLY

func tryLock(*os.File) bool { return true } // only recording needs locks

func releaseLock(*os.File) {}

func duplicate(_ int, name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

func keepOwner(*os.File, fs.FileInfo) {}
