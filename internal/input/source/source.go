// Package source opens whatever a user may give as a recording: a file, a folder,
// a stream or an archive, packed or not. It also tells which paths are recordings.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/obj/sniff"
	"github.com/perfrep/perfrep/perfdata"
)

// DefaultPath is where perf record writes unless it is told otherwise.
const DefaultPath = "perf.data"

// A Source is an open input: a recording, and where to find the files that it names.
type Source struct {
	Reader *perfdata.Reader
	Path   string // of the recording itself; empty for a stream or an archive
	Stream bool   // no other Source can be made of the same input
	Damage error  // to the compression of a stream or archive that was copied to a file

	reopen   func() (*perfdata.Reader, error) // nil for a stream that is read only once
	search   dso.Search
	archive  *archive.Archive       // nil for a plain recording
	saved    *os.File               // holds an archive, or a stream that is read twice
	opened   map[string]fs.FileInfo // the recording's files before they were first read, by path; "" is saved
	cleanups []func()
}

// Open opens a recording, an archive or a folder from perf archive. The path "-"
// is stdin. Without reread, a stream allows neither [Source.SampleSpan] nor [Source.Parts].
func Open(path string, stdin io.Reader, search dso.Search, reread bool) (*Source, error) {
	if isPerfCache(search.SymFS) {
		search.CacheDir = search.SymFS
	}
	s := &Source{search: search, opened: map[string]fs.FileInfo{}}
	if err := s.open(path, stdin, reread); err != nil {
		s.Close()
		return nil, ExplainOpen(path, err)
	}
	return s, nil
}

// IsArchive reports whether the input is from perfrep archive.
func (s *Source) IsArchive() bool { return s.archive != nil }

// HasOwnFiles reports whether the recorded files are elsewhere than the search that Open was given says.
func (s *Source) HasOwnFiles(given dso.Search) bool {
	return s.archive != nil || s.search.CacheDir != given.CacheDir
}

// Close frees what the Source holds. It may be called again.
func (s *Source) Close() {
	if s.Reader != nil {
		s.Reader.Close()
	}
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	s.cleanups = nil
}

func (s *Source) closeLater(f *os.File) { s.cleanups = append(s.cleanups, func() { f.Close() }) }

func (s *Source) open(path string, stdin io.Reader, reread bool) error {
	if path == "-" {
		return s.openStream(sniff.Open(stdin), reread)
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return s.openFolder(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	s.closeLater(f)
	switch content := sniff.Open(f); {
	case !info.Mode().IsRegular():
		return s.openStream(content, reread)
	case isArchive(content):
		return s.openArchive(content)
	}
	return s.openPath(path)
}

func (s *Source) openPath(path string) (err error) {
	for _, member := range Members(path) {
		if info, err := os.Stat(member); err == nil && info.Mode().IsRegular() {
			s.opened[member] = info
		}
	}
	s.Path, s.reopen = path, func() (*perfdata.Reader, error) { return perfdata.Open(path) }
	s.Reader, err = s.reopen()
	return err
}

func (s *Source) openFolder(dir string) error {
	switch {
	case isPerfCache(dir):
		s.search.CacheDir = dir
	case exists(filepath.Join(dir, packedSymbols)):
		return fmt.Errorf("its symbols are still packed: run tar xf %s in it", packedSymbols)
	default:
		return s.openPath(dir)
	}
	if exists(filepath.Join(dir, "data")) {
		return s.openPath(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var recordings []string
	for _, entry := range entries {
		if IsSpecial(filepath.Join(dir, entry.Name())) {
			continue
		}
		if name := entry.Name(); name == "perf.data" {
			return s.openPath(filepath.Join(dir, name))
		} else if filepath.Ext(name) == ".data" {
			recordings = append(recordings, name)
		}
	}
	if len(recordings) != 1 {
		return fmt.Errorf("it has symbols from perf archive, and %d files named *.data: say -i RECORDING --symfs %s", len(recordings), dir)
	}
	return s.openPath(filepath.Join(dir, recordings[0]))
}

// ExplainOpen says what to do about a recording that is missing or can't be read.
func ExplainOpen(path string, err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || !strings.HasPrefix(filepath.Clean(failed.Path), filepath.Clean(path)):
		return err
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w: perf lets only its owner read a recording; run sudo chown -R $USER %s", failed.Path, failed.Err, path)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	for _, packed := range sniff.CompressedNames(path) {
		if exists(packed) {
			return fmt.Errorf("%s: %w: did you mean %s?", path, failed.Err, packed)
		}
	}
	if path == DefaultPath {
		return fmt.Errorf("%s: %w: name a recording with -i, or make one with perfrep record", path, failed.Err)
	}
	return fmt.Errorf("%s: %w", path, failed.Err)
}
