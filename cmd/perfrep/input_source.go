package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/archive"
	"github.com/perfrep/perfrep/internal/mmap"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A source is an open input: a recording, and where to find the files that it names.
type source struct {
	reader  *perfdata.Reader                 // for the caller to close
	reopen  func() (*perfdata.Reader, error) // nil for a stream
	path    string                           // of the recording itself; empty for a stream or an archive
	search  dso.Search
	archive *archive.Archive // nil for a plain recording
	stream  bool             // it can't be opened again
	file    *os.File         // that the reader or the archive reads from, if any
}

func (s *source) close() {
	s.reader.Close()
	if s.file != nil {
		s.file.Close()
	}
}

// openSource opens a recording, an archive or a folder from perf archive. The path "-" is stdin.
func openSource(path string, stdin io.Reader, search dso.Search) (*source, error) {
	s := &source{search: search}
	if isPerfCache(search.SymFS) {
		s.search.CacheDir = search.SymFS
	}
	if path == "-" {
		return s, s.openStream(stdin)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return s, s.openFolder(path)
	}
	// A stream or an archive is read later, so f stays open.
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		s.file = f
		return s, s.openStream(f)
	}
	var magic [len(archive.Magic)]byte
	if n, _ := f.ReadAt(magic[:], 0); string(magic[:n]) == archive.Magic { // perfdata reports a failure
		s.file = f
		return s, s.openArchive(f, info.Size())
	}
	f.Close()
	return s, s.openPath(path)
}

func (s *source) openPath(path string) (err error) {
	s.path, s.reopen = path, func() (*perfdata.Reader, error) { return perfdata.Open(path) }
	s.reader, err = s.reopen()
	return err
}

// isPerfCache reports whether dir is laid out as perf's build-ID cache, as what perf archive packs is.
func isPerfCache(dir string) bool { return dir != "" && exists(filepath.Join(dir, ".build-id")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

const packedSymbols = "perf.symbols.tar.bz2" // from perf archive --all

func (s *source) openFolder(dir string) error {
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

func (s *source) openStream(stream io.Reader) (err error) {
	s.stream = true
	peeker := bufio.NewReaderSize(stream, len(archive.Magic))                        // larger reads pass it by
	if magic, _ := peeker.Peek(len(archive.Magic)); string(magic) != archive.Magic { // perfdata reports a failure
		if s.reader, err = perfdata.NewReader(peeker); err == nil {
			s.reader.Header().Modified = modifiedTime(stream)
		}
		return err
	}
	// An archive's list of members is at its end.
	path, remove, err := spool(peeker)
	if err != nil {
		return err
	}
	defer remove()
	file, err := mmap.Open(path)
	if err != nil {
		return err
	}
	return s.openArchive(bytes.NewReader(file.Data), int64(len(file.Data)))
}

// modifiedTime dates a stream that is a redirected file, so that newer binaries are still refused.
func modifiedTime(stream io.Reader) time.Time {
	if f, ok := stream.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return info.ModTime()
		}
	}
	return time.Time{}
}

func (s *source) openArchive(file io.ReaderAt, size int64) (err error) {
	if s.archive, err = archive.Open(file, size); err != nil {
		return err
	}
	s.reopen = func() (*perfdata.Reader, error) {
		dir, remove, err := tempDir()
		if err != nil {
			return nil, err
		}
		defer remove()
		return s.archive.OpenRecording(dir)
	}
	s.reader, err = s.reopen()
	return err
}

// files is where a source's binaries and symbols can be found.
type files struct {
	search dso.Search
	tree   *archive.Tree // nil unless they are in an archive
}

// files makes the recorded files available until release is called.
func (s *source) files() (found files, release func(), err error) {
	if s.archive == nil {
		return files{search: s.search}, func() {}, nil
	}
	dir, remove, err := tempDir()
	if err != nil {
		return files{}, nil, err
	}
	tree, err := s.archive.NewTree(dir, s.search)
	if err != nil {
		remove()
		return files{}, nil, err
	}
	return files{tree.Search, tree}, remove, nil
}

// read is [profile.Read]. Of an archive it unpacks only the files whose symbols are wanted.
func (fs files) read(r *perfdata.Reader, opts profile.Options) (*profile.Profile, error) {
	if opts.Search = fs.search; fs.tree == nil {
		return profile.Read(r, opts)
	}
	named := opts.Named
	opts.Named = func(f *dso.File) bool {
		wanted := named == nil || named(f)
		if opts.Stacks || wanted && opts.ByLine { // any file may have to be unwound through
			fs.tree.Unpack(f, archive.DWARF)
		} else if wanted {
			fs.tree.Unpack(f, archive.Symbols)
		}
		return wanted
	}
	p, err := profile.Read(r, opts)
	if err = cmp.Or(err, fs.tree.Err()); err != nil {
		return nil, err
	}
	for f, why := range p.Unnamed {
		p.Unnamed[f] = fs.tree.Explain(f, why)
	}
	for i, damage := range p.PassedOver {
		p.PassedOver[i] = errors.New(fs.tree.Describe(damage.Error()))
	}
	return p, nil
}

// spool copies a stream to a temporary file.
func spool(stream io.Reader) (path string, remove func(), err error) {
	dir, remove, err := tempDir()
	if err != nil {
		return "", nil, err
	}
	f, err := os.Create(filepath.Join(dir, "input"))
	if err == nil {
		_, err = io.Copy(f, stream)
		err = cmp.Or(err, f.Close())
	}
	if err != nil {
		remove()
		return "", nil, fmt.Errorf("can't copy the input to a temporary file: %w", err)
	}
	return f.Name(), remove, nil
}

// tempDir makes a private folder.
func tempDir() (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", "perfrep-"); err != nil {
		return "", nil, err
	}
	return dir, evenIfInterrupted(func() { os.RemoveAll(dir) }), nil
}
