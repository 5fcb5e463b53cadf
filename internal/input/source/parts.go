package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// Parts returns the files of a recording that can be reopened. Reading one fails
// at its end unless it is still what the Reader was given.
//
// An intact recording is unpacked. A damaged one keeps any damage to its packing,
// and may grow, since its recorder may still be running.
func (s *Source) Parts(intact bool) (parts []archive.Part, err error) {
	if dir := s.Reader.Header().Dir; dir != "" {
		for _, path := range slices.Sorted(maps.Keys(s.opened)) {
			if name := filepath.Base(path); archive.IsRecordingPart(name) && filepath.Dir(path) == filepath.Clean(dir) {
				content, err := s.reread(path, intact)
				if err != nil {
					return nil, err
				}
				parts = append(parts, archive.Part{Name: name, Content: content})
			}
		}
		return parts, nil
	}
	content, err := s.reread(s.Path, intact)
	if err != nil {
		return nil, err
	}
	if intact {
		content = unpacked{sniff.Open(content)}
	}
	return []archive.Part{{Name: "data", Content: content}}, nil
}

func (s *Source) reread(path string, intact bool) (_ io.Reader, err error) {
	f, before := s.saved, s.opened[path]
	if f == nil {
		if f, err = mmap.OpenRegular(path); err != nil {
			return nil, err
		}
		s.closeLater(f)
	}
	if before == nil {
		return nil, changed(f)
	}
	return &unchangedReader{file: f, before: before, mayGrow: !intact}, nil
}

func changed(f *os.File) error {
	return fmt.Errorf("%s: %w: try again when nothing writes to it", f.Name(), mmap.ErrChanged)
}

// An unchangedReader reads as much of a file as it had before.
type unchangedReader struct {
	file    *os.File
	before  fs.FileInfo
	mayGrow bool
	offset  int64
}

func (r *unchangedReader) Read(p []byte) (int, error) {
	left := r.before.Size() - r.offset
	if left == 0 {
		return 0, r.end()
	}
	n, err := r.file.ReadAt(p[:min(int64(len(p)), left)], r.offset)
	if r.offset += int64(n); errors.Is(err, io.EOF) {
		err = changed(r.file)
	}
	return n, err
}

func (r *unchangedReader) end() error {
	now, err := r.file.Stat()
	if err != nil {
		return err
	}
	same := now.Size() == r.before.Size() && now.ModTime().Equal(r.before.ModTime())
	if os.SameFile(now, r.before) && (same || r.mayGrow && now.Size() > r.before.Size()) {
		return io.EOF
	}
	return changed(r.file)
}

// unpacked fails at damage to the packing, where a [sniff.Reader] just ends.
type unpacked struct{ *sniff.Reader }

func (u unpacked) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if errors.Is(err, io.EOF) && u.Damage() != nil {
		err = u.Damage()
	}
	return n, err
}
