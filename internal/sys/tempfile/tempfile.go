// Package tempfile makes temporary files that don't outlive the program.
package tempfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Prefix starts the name of every temporary file and folder.
const Prefix = "perfrep-"

// Create returns a temporary file and an idempotent way to be rid of it.
func Create() (f *os.File, remove func(), err error) {
	if f, err = os.CreateTemp("", Prefix); err != nil {
		return nil, nil, err
	}
	// Where an open file can be unlinked, even a killed run leaves nothing behind.
	unlinked := os.Remove(f.Name()) == nil
	return f, sync.OnceFunc(func() {
		_ = f.Close()
		if !unlinked {
			_ = os.Remove(f.Name())
		}
	}), nil
}

// Copy is [Create] for a file that holds the rest of a stream. Its offset is at its end.
func Copy(stream io.Reader) (f *os.File, remove func(), err error) {
	if f, remove, err = Create(); err != nil {
		return nil, nil, Explain(err)
	}
	if _, err := io.Copy(f, stream); err != nil {
		remove()
		return nil, nil, Explain(err)
	}
	return f, remove, nil
}

// Explain says what to do about an error, if that is about a temporary file.
func Explain(err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok || !strings.HasPrefix(filepath.Clean(failed.Path), filepath.Join(os.TempDir(), Prefix)) {
		return err
	}
	return fmt.Errorf("can't write a temporary file in %s: %w: set TMPDIR to a folder with room", os.TempDir(), failed.Err)
}
