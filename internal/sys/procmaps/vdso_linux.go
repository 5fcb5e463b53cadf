package procmaps

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// ReadVDSO copies the vdso out of a process. That takes the right to trace it.
func ReadVDSO(pid int) ([]byte, error) {
	mappings, err := Read(pid)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(mappings, func(m Mapping) bool { return m.Path == VDSO })
	if i < 0 {
		return nil, fmt.Errorf("%s: %w", VDSO, fs.ErrNotExist)
	}
	return fromAnyThread(pid, func(dir string) ([]byte, error) {
		memory, err := os.Open(dir + "/mem")
		if err != nil {
			return nil, err
		}
		defer memory.Close()
		image := make([]byte, mappings[i].End-mappings[i].Start)
		if _, err = memory.ReadAt(image, int64(mappings[i].Start)); errors.Is(err, io.EOF) {
			return nil, unix.ESRCH
		}
		return image, err
	})
}
