package annotate

import (
	"crypto/md5" //nolint:gosec // DWARF's choice
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// A Source is a file that code was compiled from.
type Source struct {
	Path string // on the machine that compiled it
	text func() *Text
}

// Text looks for the file, once. That may take a download.
func (s *Source) Text() *Text { return s.text() }

// A Text is the content of a [Source], or the reason why there is none.
type Text struct {
	Content []byte
	Lines   []string
	// Err says why there are no lines: the file is missing, or it has changed.
	Err error
	// Doubt, unless empty, says why the lines may not be those that were compiled. It must be shown with them.
	Doubt string
}

// Line returns a line by its number, or "" if there is none.
func (t *Text) Line(number int) string {
	if number < 1 || number > len(t.Lines) {
		return ""
	}
	return strings.TrimSuffix(t.Lines[number-1], "\r")
}

// maxSourceSize is several times that of the largest amalgamations.
const maxSourceSize = 64 << 20

// A sourceKey tells sources apart. One path may have several checksums in a
// binary, if a header was edited and only some of its users were compiled again.
type sourceKey struct {
	binary      *object
	path        string
	checksum    [md5.Size]byte
	hasChecksum bool
}

// source returns the file that the code at an offset names.
func (a *Annotator) source(o *object, at dso.Offset, name string) *Source {
	key := sourceKey{binary: o, path: name}
	key.checksum, key.hasChecksum = o.table.SourceMD5(at, name)
	s, _ := a.sources.Get(key, func() (*Source, error) {
		return &Source{name, sync.OnceValue(sourceSearch{a, key}.find)}, nil
	})
	return s
}

// A sourceSearch is the search for one source file.
type sourceSearch struct {
	*Annotator
	sourceKey
}

// errNotHere is the error of a place that has nothing to say about a file.
var errNotHere = errors.New("not found; --prefix says where it is")

func (s sourceSearch) find() *Text {
	if s.opts.NoText {
		return &Text{Err: errors.New("its text is left out unless --sources is given")}
	}
	failure := errNotHere
	for _, place := range []func() (*Text, error){s.inArchive, s.underPrefix, s.underSymFS, s.atRecordedPath, s.fromDebuginfod} {
		text, err := place()
		if err == nil && s.hasChecksum && md5.Sum(text.Content) != s.checksum { //nolint:gosec // as above
			err = errors.New("it has changed since it was compiled: its checksum differs")
		}
		if err == nil {
			text.Lines = strings.Split(strings.TrimSuffix(string(text.Content), "\n"), "\n")
			return text
		}
		if errors.Is(failure, errNotHere) && !errors.Is(err, errNotHere) {
			failure = err
		}
	}
	return &Text{Err: failure}
}

func (s sourceSearch) inArchive() (*Text, error) {
	if s.binary.loader.Archive == nil {
		return nil, errNotHere
	}
	content, doubt, err := s.binary.loader.Archive.Source(s.binary.file, s.path, maxSourceSize)
	return &Text{Content: content, Doubt: doubt}, err
}

// underPrefix takes a newer file too, since a fresh checkout is one, and the user pointed at it.
func (s sourceSearch) underPrefix() (*Text, error) {
	if s.opts.Prefix == "" && s.opts.PrefixStrip == 0 {
		return nil, errNotHere
	}
	parts := strings.Split(strings.TrimPrefix(path.Clean(s.path), "/"), "/")
	name := filepath.Join(s.opts.Prefix, filepath.Join(parts[min(s.opts.PrefixStrip, len(parts)-1):]...))
	text, modified, err := readSource(name)
	switch {
	case errors.Is(err, errNotHere):
		err = fmt.Errorf("not found, nor is %s", name)
	case err == nil && s.isNewer(modified):
		text.Doubt = "it is newer than " + s.binary.file.Name + ", so it may have changed"
	}
	return text, err
}

func (s sourceSearch) underSymFS() (*Text, error) {
	if s.binary.loader.Archive != nil || s.binary.loader.Search.SymFS == "" {
		return nil, errNotHere
	}
	return s.readUnlessNewer(sysroot.Find(s.binary.loader.Search.SymFS, s.path))
}

// atRecordedPath is not for an archive, which reads only those of this machine's files that the user pointed at.
func (s sourceSearch) atRecordedPath() (*Text, error) {
	if s.binary.loader.Archive != nil || strings.HasPrefix(filepath.FromSlash(s.path), `\\`) { // on Windows, a server
		return nil, errNotHere
	}
	text, err := s.readUnlessNewer(filepath.FromSlash(s.path))
	if err == nil && !s.hasChecksum && !path.IsAbs(s.path) {
		text.Doubt = "its path is relative, and was taken from the current folder"
	}
	return text, err
}

func (s sourceSearch) readUnlessNewer(name string) (*Text, error) {
	text, modified, err := readSource(name)
	if err == nil && s.isNewer(modified) {
		return nil, fmt.Errorf("it is newer than %s, so it may have changed; --prefix / shows it anyway", s.binary.file.Name)
	}
	return text, err
}

// isNewer reports whether a file that has no checksum was written after the binary. The
// binary may be a later copy, but it was certainly built before the recording ended.
func (s sourceSearch) isNewer(modified time.Time) bool {
	if s.hasChecksum {
		return false
	}
	binary, err := os.Stat(s.binary.image.Path)
	recorded := s.binary.loader.recorded
	return err == nil && modified.After(binary.ModTime()) || !recorded.IsZero() && modified.After(recorded)
}

func (s sourceSearch) fromDebuginfod() (*Text, error) {
	if len(s.binary.loader.Search.DebuginfodURLs) == 0 || s.binary.buildID == "" || !path.IsAbs(s.path) {
		return nil, errNotHere
	}
	client, err := s.debuginfod()
	var name string
	if err == nil {
		name, err = client.FetchSource([]byte(s.binary.buildID), s.path)
	}
	if err != nil {
		return nil, fmt.Errorf("not found; debuginfod: %w", err)
	}
	text, _, err := readSource(name)
	return text, err
}

func readSource(name string) (_ *Text, modified time.Time, err error) {
	f, err := mmap.OpenRegular(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = errNotHere
	}
	if err != nil {
		return nil, modified, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, modified, err
	}
	if info.Size() > maxSourceSize {
		return nil, modified, fmt.Errorf("it is larger than %d MB", maxSourceSize>>20)
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(f, content)
	return &Text{Content: content}, info.ModTime(), err
}
