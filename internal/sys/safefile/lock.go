package safefile

import (
	"errors"
	"fmt"
	"os"
)

// ErrInUse is the cause of a refusal to write where another run is writing.
var ErrInUse = errors.New("another perfrep is recording to it: wait for that, or choose another name")

// Lock claims a file or folder until unlock is called or the program ends. Where
// the file system has no locks, it succeeds.
func Lock(path string) (unlock func(), err error) {
	f, err := os.OpenFile(path, lockFlags, 0)
	if err != nil {
		return nil, err
	}
	unlock = func() {
		releaseLock(f)
		_ = f.Close()
	}
	if !tryLock(f) || !isAt(f, path) { // the last holder may have moved it
		unlock()
		return nil, fmt.Errorf("%s: %w", path, ErrInUse)
	}
	return unlock, nil
}

func isAt(f *os.File, path string) bool {
	opened, _ := f.Stat() // nil is the same as no file
	named, _ := os.Stat(path)
	return os.SameFile(opened, named)
}

// LockFolders makes the folders if need be, and locks them all or none.
func LockFolders(folders ...string) (unlock func(), err error) {
	var unlocks []func()
	unlockAll := func() {
		for _, unlock := range unlocks {
			unlock()
		}
	}
	for _, folder := range folders {
		if err = os.MkdirAll(folder, 0o777); err == nil {
			unlock, err = Lock(folder)
		}
		if err != nil {
			unlockAll()
			return nil, err
		}
		unlocks = append(unlocks, unlock)
	}
	return unlockAll, nil
}
