package archive

import (
	"cmp"
	"encoding/hex"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/sysroot"
)

// An archive is unpacked into the places where package dso looks: a root with
// the recorded paths, a build-ID cache, and a folder with kallsyms. This layout
// is no part of the format, and a member's name is never used as a path.
const (
	rootFolder   = "root"
	cacheFolder  = "cache"
	kernelFolder = "kernel"
)

// A Tree is a folder that an archive's files are unpacked into as they are asked for.
type Tree struct {
	// Search finds what has been unpacked, and of this machine's files only
	// those that the user pointed at.
	Search dso.Search

	archive *Archive
	dir     string

	mu       sync.Mutex
	unpacked map[string]string // a file that holds each member
	origins  map[string]string // the member behind each file
	pinned   map[*dso.File]*entry
	failure  error
}

// NewTree returns a Tree in dir, an empty folder that the caller removes.
// given is where the user asked to look.
func (a *Archive) NewTree(dir string, given dso.Search) (*Tree, error) {
	s := dso.Search{
		SymFS: filepath.Join(dir, rootFolder), CacheDir: filepath.Join(dir, cacheFolder), KcoreDir: filepath.Join(dir, kernelFolder),
		Kallsyms: given.Kallsyms, VMLinux: given.VMLinux, BinaryPaths: slices.Clone(given.BinaryPaths),
	}
	if given.SymFS != "" && filepath.Clean(given.SymFS) != string(filepath.Separator) {
		s.BinaryPaths = append(s.BinaryPaths, given.SymFS)
	}
	t := &Tree{Search: s, archive: a, dir: dir, unpacked: map[string]string{}, origins: map[string]string{}, pinned: map[*dso.File]*entry{}}
	return t, makeFolder(s.SymFS)
}

// Detail says how much of a file's description is wanted.
type Detail int

// The values of Detail.
const (
	Symbols Detail = iota
	DWARF          // and symbols
)

// Unpack unpacks what the archive has for f. It must be called before a
// resolver is asked about f, and may be called concurrently. [Tree.Err]
// reports a failure.
func (t *Tree) Unpack(f *dso.File, detail Detail) {
	if f == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := t.entryOf(f); {
	case t.failure != nil:
	case f.Kind == dso.JIT && (e == nil || e.Binary == ""):
		t.failure = t.maskJIT(f)
	case e != nil:
		t.failure = t.unpack(e, detail)
	}
}

// maskJIT puts an empty file in the place of a map or a dump that the archive
// lacks. The search would otherwise go on to this machine's /tmp.
func (t *Tree) maskJIT(f *dso.File) error {
	mask, name := t.inRoot(f.Path), path.Base(f.Path)
	if t.origins[mask] != "" {
		return nil
	}
	t.origins[mask] = name
	if slices.ContainsFunc(t.Search.BinaryPaths, func(dir string) bool { return holds(dir, name) }) {
		return nil
	}
	return create(mask, func(io.Writer) error { return nil })
}

// holds reports whether there is a file of the given name anywhere under dir.
func holds(dir, name string) (found bool) {
	// What can't be read is left out.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, _ error) error {
		if found = entry != nil && entry.Name() == name; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// Err returns the first failure of Unpack.
func (t *Tree) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failure
}

func (t *Tree) unpack(e *entry, detail Detail) error {
	if e.Kallsyms != "" {
		return t.unpackKallsyms()
	}
	binary, symbols, dwarf := t.places(e)
	err := cmp.Or(t.place(symbols, e.Symbols), t.place(binary, e.Binary))
	if err != nil || detail != DWARF {
		return err
	}
	for _, l := range e.Linked {
		if err := t.placeLinked(l, binary); err != nil {
			return err
		}
	}
	return t.place(dwarf, e.DWARF)
}

// placeLinked files a part of a binary's DWARF by its ID, so that none takes
// the place of another with the same path.
func (t *Tree) placeLinked(l link, binary string) error {
	switch {
	case l.Kind == linkPackage && l.ID == "":
		return t.place(binary+".dwp", l.Member)
	case l.Kind == linkPackage:
		return t.place(t.inCache(l.ID, "dwp"), l.Member)
	case l.Kind == linkSupplement, l.Kind == linkObject:
		return t.place(t.inCache(l.ID, "debug"), l.Member)
	}
	return nil
}

// place makes the file at path from a member, once.
func (t *Tree) place(path, member string) error {
	if member == "" || t.origins[path] != "" {
		return nil
	}
	t.origins[path] = member
	if first, ok := t.unpacked[member]; ok && hardLink(first, path) == nil {
		return nil
	}
	t.unpacked[member] = path
	return create(path, func(out io.Writer) error { return t.archive.inflate(out, member) })
}

// places returns where the members of e belong. The recorded path is preferred
// to the cache, where a copy with the same ID would stand in for all others.
func (t *Tree) places(e *entry) (binary, symbols, dwarf string) {
	switch {
	case e.Kind == kindKernel:
		return t.inRoot("/boot/vmlinux"), "", ""
	case e.BuildID != "" && (e.Instance != "" || t.archive.sharing[foldedPath(e.Path)] > 1):
		// The cache is searched for "elf" first, and the symbols must win.
		if e.Symbols != "" {
			return t.inCache(e.BuildID, "debug"), t.inCache(e.BuildID, "elf"), t.debugByID(e.BuildID)
		}
		return t.inCache(e.BuildID, "elf"), "", t.debugByID(e.BuildID)
	}
	dir, base := path.Split(e.Path)
	return t.inRoot(e.Path), t.inRoot("/usr/lib/debug", e.Path+".debug"), t.inRoot(dir, ".debug", base)
}

// inRoot returns where a recorded path is. No ".." leads out of the root.
func (t *Tree) inRoot(recorded ...string) string {
	return sysroot.Join(filepath.Join(t.dir, rootFolder), path.Join(recorded...))
}

func (t *Tree) inCache(id, member string) string {
	return filepath.Join(t.dir, cacheFolder, ".build-id", filepath.FromSlash(splitID(id)), member)
}

func (t *Tree) debugByID(id string) string {
	return t.inRoot("/usr/lib/debug/.build-id", splitID(id)+".debug")
}

// splitID spells an ID as a build-ID tree does. The result is hexadecimal whatever the argument.
func splitID(id string) string {
	raw, _ := hex.DecodeString(id)
	return hex.EncodeToString(raw[:min(len(raw), 1)]) + "/" + hex.EncodeToString(raw[min(len(raw), 1):])
}

// foldedPath is equal for paths that may be one file on some file system.
func foldedPath(recorded string) string {
	return strings.ToLower(path.Clean(strings.TrimSuffix(recorded, " (deleted)")))
}

// unpackKallsyms joins the lists of the kernel and its modules into one.
func (t *Tree) unpackKallsyms() error {
	joined := filepath.Join(t.dir, kernelFolder, "kallsyms")
	if t.origins[joined] != "" {
		return nil
	}
	t.origins[joined] = "kallsyms"
	return create(joined, func(out io.Writer) error {
		var size uint64
		for _, e := range t.archive.manifest.Files {
			if e.Kallsyms == "" {
				continue
			}
			if member := t.archive.members[e.Kallsyms]; member != nil {
				size += member.UncompressedSize64
			}
			if size > maxKallsymsSize {
				return damaged("its kernel symbols are longer than any kernel's")
			}
			if err := t.archive.inflate(out, e.Kallsyms); err != nil {
				return err
			}
		}
		return nil
	})
}

// Explain restates why f has no symbols: by what stood in the way when the
// archive was made, or else without the paths of temporary files.
func (t *Tree) Explain(f *dso.File, err error) error {
	t.mu.Lock()
	e := t.entryOf(f)
	t.mu.Unlock()
	if e != nil && e.Missing != "" {
		return FileError{e.missing()}
	}
	return FileError{&rewordedError{t.Describe(err.Error()), err}}
}

// A FileError is about a file that was looked for in an archive.
type FileError struct{ error }

func (e FileError) Unwrap() error { return e.error }

// Describe replaces the paths of unpacked files in text by their members' names.
func (t *Tree) Describe(text string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Backwards, a path comes before those that it starts with.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(t.origins))) {
		text = strings.ReplaceAll(text, path, "archive:"+t.origins[path])
	}
	return strings.ReplaceAll(text, filepath.Join(t.dir, rootFolder), "")
}
