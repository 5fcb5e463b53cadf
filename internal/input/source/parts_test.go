package source

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

func TestPartsAreWhatWasOpened(t *testing.T) {
	data := testenv.ReadFile(t, testenv.Fixture(""), "c.data")
	grow := func(path string) error { return os.Truncate(path, int64(len(data))+8) }
	for name, c := range map[string]struct {
		change       func(path string) error
		intact, same bool
	}{
		"untouched": {func(string) error { return nil }, true, true},
		"cut":       {func(path string) error { return os.Truncate(path, 200) }, false, false},
		"rewritten": {func(path string) error { return os.WriteFile(path, make([]byte, len(data)), 0o600) }, true, false},
		"replaced": {func(path string) error {
			return errors.Join(os.Rename(path, path+".old"), os.WriteFile(path, data, 0o600))
		}, true, false},
		"grown":          {grow, true, false},
		"still recorded": {grow, false, true},
	} {
		for _, inFolder := range []bool{false, true} {
			dir := t.TempDir()
			input := testenv.WriteFile(t, dir, "data", data)
			victim := input
			if inFolder {
				input, victim = dir, testenv.WriteFile(t, dir, "data.0", data)
			}
			_ = os.Chtimes(victim, time.Time{}, time.Unix(1e9, 0))
			s, err := Open(input, nil, dso.Search{}, true)
			if err != nil {
				t.Fatal(err)
			}
			if err := c.change(victim); err != nil {
				t.Fatal(err)
			}
			parts, err := s.Parts(c.intact)
			if err != nil {
				t.Fatal(err)
			}
			got, err := io.ReadAll(parts[len(parts)-1].Content)
			if c.same && (err != nil || !bytes.Equal(got, data)) || !c.same && !errors.Is(err, mmap.ErrChanged) {
				t.Errorf("%s, in a folder %t: got %d of %d bytes, error %v", name, inFolder, len(got), len(data), err)
			}
			s.Close()
		}
	}
}
