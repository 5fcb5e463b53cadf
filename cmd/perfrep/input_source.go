package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/archive"
	"github.com/perfrep/perfrep/internal/sniff"
	"github.com/perfrep/perfrep/internal/tempfile"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A source is an open input: a recording, and where to find the files that it names.
type source struct {
	reader  *perfdata.Reader
	reopen  func() (*perfdata.Reader, error) // nil for a stream that is read only once
	path    string                           // of the recording itself; empty for a stream or an archive
	search  dso.Search
	archive *archive.Archive // nil for a plain recording
	stream  bool             // no other source can be made of the same input

	saved    *os.File // holds an archive, or a stream that is read twice
	damage   error    // to the packing of what was saved
	cleanups []func()
}

// close may be called again.
func (s *source) close() {
	if s.reader != nil {
		s.reader.Close()
	}
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	s.cleanups = nil
}

func (s *source) own(f *os.File) { s.cleanups = append(s.cleanups, func() { f.Close() }) }

// openSource opens a recording, an archive or a folder from perf archive. The path "-" is stdin.
func (in *input) openSource(path string, stdin io.Reader) error {
	s := &source{search: in.search}
	if isPerfCache(s.search.SymFS) {
		s.search.CacheDir = s.search.SymFS
	}
	if err := s.open(path, stdin, in.twice || in.times.IsRelative()); err != nil {
		s.close()
		return in.explain(explainOpen(path, err))
	}
	in.source = s
	return nil
}

func (s *source) open(path string, stdin io.Reader, twice bool) error {
	if path == "-" {
		if f, ok := stdin.(*os.File); ok && isTerminal(f) {
			return errors.New("it is a terminal: pipe a recording into it, or name one with -i")
		}
		return s.openStream(sniff.Open(stdin), twice)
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
	s.own(f)
	switch content := sniff.Open(f); {
	case !info.Mode().IsRegular():
		return s.openStream(content, twice)
	case isArchive(content):
		return s.openArchive(content)
	}
	return s.openPath(path)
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
		return files{}, nil, tempfile.Explain(err)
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
	if err = cmp.Or(err, tempfile.Explain(fs.tree.Err())); err != nil {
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
