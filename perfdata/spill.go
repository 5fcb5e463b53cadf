package perfdata

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/perfrep/perfrep/internal/sys/safefile"
)

// A spill keeps parked chunks in temporary files. It starts a new file now and
// then, so that a long stream needs no more disk than its waiting records do.
type spill struct {
	files []*spillFile
}

const spillFileSize = 256 << 20

type spillFile struct {
	*os.File
	size   int64
	users  atomic.Int32 // its chunks, and the spill while it still writes here
	remove func()
}

// spilled is the place of one chunk's records.
type spilled struct {
	file   *spillFile
	offset int64
}

func (s *spill) write(data []byte) (spilled, error) {
	file, err := s.current()
	if err == nil {
		_, err = file.WriteAt(data, file.size)
	}
	if err != nil {
		return spilled{}, fmt.Errorf("can't keep the records that wait for their turn (set TMPDIR to a folder with room): %w", err)
	}
	file.users.Add(1)
	file.size += int64(len(data))
	return spilled{file, file.size - int64(len(data))}, nil
}

func (s *spill) current() (*spillFile, error) {
	var full *spillFile
	if n := len(s.files); n > 0 {
		if full = s.files[n-1]; full.size < spillFileSize {
			return full, nil
		}
	}
	f, remove, err := safefile.CreateTemp()
	if err != nil {
		return nil, err
	}
	if full != nil {
		spilled{file: full}.release(nil)
	}
	file := &spillFile{File: f, remove: remove}
	file.users.Store(1)
	s.files = append(s.files, file)
	return file, nil
}

func (s *spill) close() {
	for _, file := range s.files {
		file.remove()
	}
}

func (s spilled) read(size int) (*block, error) {
	b := newBlock(size)
	if _, err := s.file.ReadAt(b.data[:size], s.offset); err != nil {
		return nil, fmt.Errorf("can't read back parked records: %w", err)
	}
	return b, nil
}

func (s spilled) release([]byte) {
	if s.file.users.Add(-1) == 0 {
		s.file.remove()
	}
}
