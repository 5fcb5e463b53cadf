package archive

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/safefile"
	"github.com/perfrep/perfrep/perfdata"
)

// An Archive is an open archive. It never changes.
type Archive struct {
	members  map[string]*zip.File
	manifest manifest
	entries  map[key]*pathGroup
	sharing  map[string]int // how many keys have each path
}

// Open reads an archive's list of members and its manifest.
func Open(file io.ReaderAt, size int64) (*Archive, error) {
	a := &Archive{members: map[string]*zip.File{}, entries: map[key]*pathGroup{}, sharing: map[string]int{}}
	if err := a.readDirectory(file, size); err != nil {
		return nil, err
	}
	if err := a.readManifest(); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Archive) readDirectory(file io.ReaderAt, size int64) error {
	z, err := zip.NewReader(file, size)
	if err != nil {
		return damaged("it is cut short, or its list of members is broken: %w", err)
	}
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	z.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	// The zip package holds each member to its stated size.
	packed, unpacked := uint64(size), uint64(maxTotalSize)
	for _, member := range z.File {
		switch {
		case member.CompressedSize64 > packed:
			return damaged("its members overlap")
		case member.UncompressedSize64 > unpacked:
			return damaged("it claims to hold more than %d GB", maxTotalSize>>30)
		}
		packed, unpacked = packed-member.CompressedSize64, unpacked-member.UncompressedSize64
		a.members[member.Name] = member
	}
	return nil
}

func (a *Archive) readManifest() error {
	member := a.members[manifestName]
	switch {
	case member == nil:
		return errors.New("this ZIP file is not from perfrep archive: it has no " + manifestName + "; unzip it, and give the recording or archive inside")
	case member.UncompressedSize64 > maxManifestSize:
		return damaged("%s is too large", manifestName)
	}
	var text bytes.Buffer
	if err := a.inflate(&text, manifestName); err != nil {
		return err
	}
	if err := checkManifest(text.Bytes()); err != nil {
		return damaged("%w", err)
	}
	// The version comes first, since the rest may mean something else in another.
	var head struct{ Version int }
	err := json.Unmarshal(text.Bytes(), &head)
	switch {
	case err != nil:
	case head.Version > version:
		return fmt.Errorf("the archive has format %d, and this perfrep reads formats up to %d: upgrade it", head.Version, version)
	case head.Version < 1:
		err = errors.New("no version")
	default:
		err = json.Unmarshal(text.Bytes(), &a.manifest)
	}
	if err != nil {
		return damaged("%s: %w", manifestName, err)
	}
	for i := range a.manifest.Files {
		e := &a.manifest.Files[i]
		if e.RawPath != nil {
			e.Path = string(e.RawPath)
		}
		if a.entries[e.key] == nil {
			a.entries[e.key] = &pathGroup{first: e, instances: map[string]*entry{}}
			a.sharing[foldedPath(e.Path)]++
		}
		a.entries[e.key].add(e)
	}
	return nil
}

// OpenRecording opens the recording, with the date that it had when it was
// archived. It is unpacked in dir, an empty folder that the caller may remove at once.
func (a *Archive) OpenRecording(dir string) (*perfdata.Reader, error) {
	if a.members[recordingFolder+"data"] == nil {
		return nil, damaged("it holds no recording")
	}
	for name := range a.members {
		part, ok := strings.CutPrefix(name, recordingFolder)
		if !ok || !IsRecordingPart(part) {
			continue
		}
		if err := create(filepath.Join(dir, part), func(out io.Writer) error { return a.inflate(out, name) }); err != nil {
			return nil, err
		}
	}
	path := dir
	if !a.manifest.Folder {
		path = filepath.Join(dir, "data")
	}
	r, err := perfdata.Open(path)
	if err != nil {
		return nil, &rewordedError{strings.ReplaceAll(err.Error(), path, "its recording"), err}
	}
	r.Header().Modified = a.manifest.Modified
	return r, nil
}

// inflate copies a member to out, and checks its CRC.
func (a *Archive) inflate(out io.Writer, name string) error {
	member := a.members[name]
	if member == nil {
		return damaged("%s is missing", name)
	}
	err := mmap.Guard(func() error { // the archive may be a mapped file
		content, err := member.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		_, err = io.Copy(out, content)
		return err
	})
	if _, isSystem := errors.AsType[*fs.PathError](err); err == nil || isSystem {
		return err
	}
	return damaged("%s: %w", name, err)
}

// create makes a file, which a search that is under way finds either whole or not at all.
func create(path string, write func(io.Writer) error) error {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := safefile.CreateBeside(path, 0o600)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

func makeFolder(path string) error {
	return safefile.Uninterrupted(func() error { return os.MkdirAll(path, 0o700) })
}

func hardLink(existing, path string) error {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return safefile.Uninterrupted(func() error { return os.Link(existing, path) })
}
