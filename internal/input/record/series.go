package record

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/perfrep/perfrep/internal/input/source"
)

// A Series is the runs of one command, numbered in one folder.
type Series struct {
	// Warnings tell of other files there that would be read as runs.
	Warnings []string

	folder string
	last   int // the number of its newest run
}

const runName = "run-%04d.data"

// OpenSeries makes the folder, and unless they are to be kept, renames earlier runs to what diff skips.
func OpenSeries(folder string, keep bool) (*Series, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	s := &Series{folder: folder}
	for _, entry := range entries {
		name, path, number := entry.Name(), filepath.Join(folder, entry.Name()), 0
		_, err := fmt.Sscanf(name, "run-%d.data", &number)
		switch ours := err == nil && name == fmt.Sprintf(runName, number); {
		case ours && keep:
			s.last = max(s.last, number)
		case ours:
			if err := os.Rename(path, path+".old"); err != nil {
				return nil, err
			}
		case !keep && source.IsNamedAsRun(name) && name[0] != '.' && filepath.Ext(name) != ".old":
			s.Warnings = append(s.Warnings, fmt.Sprintf("perfrep diff will take %s for one of these runs", path))
		}
	}
	return s, nil
}

// Unfinished is the path to record the next run to. It is hidden from diff.
func (s *Series) Unfinished() string { return filepath.Join(s.folder, ".unfinished.data") }

// Discard removes the unfinished run, if there is one.
func (s *Series) Discard() { _ = os.Remove(s.Unfinished()) }

// Commit gives the unfinished run the next number, and returns its path.
func (s *Series) Commit() (string, error) {
	s.last++
	path := filepath.Join(s.folder, fmt.Sprintf(runName, s.last))
	return path, os.Rename(s.Unfinished(), path)
}
