package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// TempPrefix starts the name of every temporary file and folder.
const TempPrefix = "perfrep-"

func tempName() string { return fmt.Sprintf("%s%016x", TempPrefix, rand.Uint64()) }

// CreateTemp returns a temporary file and a function that removes it, which may be called again.
func CreateTemp() (f *os.File, remove func(), err error) {
	var unlinked bool
	err = Uninterrupted(func() error {
		f, err = os.CreateTemp("", TempPrefix)
		// Where an open file can be unlinked, even a killed run leaves nothing behind.
		unlinked = err == nil && os.Remove(f.Name()) == nil
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return f, sync.OnceFunc(func() {
		_ = f.Close()
		if !unlinked {
			_ = os.Remove(f.Name())
		}
	}), nil
}

// CopyToTemp is [CreateTemp] for a file that holds the rest of a stream. Its offset is at its end.
func CopyToTemp(stream io.Reader) (f *os.File, remove func(), err error) {
	if f, remove, err = CreateTemp(); err != nil {
		return nil, nil, ExplainTemp(err)
	}
	if _, err := io.Copy(f, stream); err != nil {
		remove()
		return nil, nil, ExplainTemp(err)
	}
	return f, remove, nil
}

// TempDir makes a private folder, which remove or a fatal signal deletes. It calls [WatchSignals].
func TempDir() (dir string, remove func(), err error) {
	WatchSignals()
	dir = filepath.Join(os.TempDir(), tempName())
	if err := makeTemporary(dir, func() error { return os.Mkdir(dir, 0o700) }); err != nil {
		return "", nil, fmt.Errorf("can't make a temporary folder: %w: set TMPDIR to a folder with room", err)
	}
	return dir, func() { removeTemporary(dir) }, nil
}

// ExplainTemp says what to do about an error, if that is about a temporary file.
func ExplainTemp(err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok || !strings.HasPrefix(filepath.Clean(failed.Path), filepath.Join(os.TempDir(), TempPrefix)) {
		return err
	}
	return fmt.Errorf("can't write a temporary file in %s: %w: set TMPDIR to a folder with room", os.TempDir(), failed.Err)
}
