package dso

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/dwarf"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// A LinkKind is a kind of file that holds a part of a program's DWARF.
type LinkKind uint8

// The values of LinkKind.
const (
	LinkSupplement = LinkKind(dwarf.Supplement) // what dwz found common to several programs
	LinkObject     = LinkKind(dwarf.Object)     // a .dwo file
	LinkPackage    = LinkKind(dwarf.Package)    // a .dwp file
)

// A Link is a reference from a program's DWARF to another file.
type Link struct {
	Kind LinkKind
	Path string // as stated, so perhaps relative; a package has none
	Dir  string // for an object, the compiler's working folder
	ID   []byte // of a supplement, or of an object's unit
}

// FindLinked finds a file that the DWARF of f links to. It offers each candidate
// to accept, which must check its ID, and returns the first that is accepted.
// One file is always the same Data, by whatever path it is found.
func (fd *Finder) FindLinked(f *File, link Link, accept func(data []byte) bool) (Image, bool) {
	debug, err := fd.FindDWARF(f)
	if err != nil {
		return Image{}, false
	}
	found, _ := fd.Find(f) // FindDWARF would have failed
	s := linkSearch{fd.newSearch(f, buildID{}), found.Binary, debug, found.BuildID}
	s.path = strings.TrimSuffix(s.path, deletedSuffix)
	img := mmap.OrElse(nil, func() *image {
		for candidate := range s.in(s.places(link)...) {
			if candidate = fd.keepLinked(s.fileSearch, candidate); accept(candidate.data) {
				return candidate
			}
		}
		return nil
	})
	if s.finish(img) != nil {
		fd.passedOver.Add(s.damage)
		return Image{}, false
	}
	return img.public(), true
}

// A linkSearch is the search for a file that one binary's DWARF links to.
type linkSearch struct {
	*fileSearch
	binary, debug Image
	binaryID      perfdata.BuildID
}

func (s linkSearch) places(link Link) []pathList {
	switch link.Kind {
	case LinkSupplement:
		return s.supplementPlaces(link)
	case LinkObject:
		return s.objectPlaces(link)
	case LinkPackage:
		return s.packagePlaces()
	}
	return nil
}

// A linkedKey is equal for all paths to one file, and for few others.
type linkedKey struct{ size, modified int64 }

// keepLinked keeps a file open until Close, beyond the search that found it. It
// returns the same image for that file, by whatever path it is found.
func (fd *Finder) keepLinked(s *fileSearch, img *image) *image {
	fd.mu.Lock()
	defer fd.mu.Unlock()
	info := img.file.Info
	key := linkedKey{info.Size(), info.ModTime().UnixNano()}
	for _, open := range fd.linked[key] {
		if os.SameFile(info, open.file.Info) {
			return open
		}
	}
	if fd.linked == nil {
		fd.linked = map[linkedKey][]*image{}
	}
	fd.linked[key], fd.open = append(fd.linked[key], img), append(fd.open, img)
	s.opened[img.path] = nil
	return img
}

func (s linkSearch) supplementPlaces(link Link) []pathList {
	byID := s.finder.newSearch(new(File), buildID{raw: perfdata.BuildID(link.ID)})
	stated := func() []string {
		if path.IsAbs(link.Path) {
			return slices.Concat(s.recorded(link.Path), s.relativeToBinary(path.Base(link.Path)))
		}
		return slices.Concat(s.relativeToBinary(link.Path), s.recorded(path.Join(path.Dir(s.path), link.Path)), s.relativeToBinary(path.Base(link.Path)))
	}
	if !byID.id.known() {
		return []pathList{stated}
	}
	return []pathList{stated, byID.usualPlaces, byID.indexed, s.named(link.Path), byID.fromDebuginfod(debuginfod.DebugInfo)}
}

func (s linkSearch) objectPlaces(link Link) []pathList {
	stated := func() []string {
		name := link.Path
		if !path.IsAbs(name) {
			name = path.Join(link.Dir, name)
		}
		return slices.Concat(s.recorded(name), s.relativeToBinary(link.Path), s.relativeToBinary(path.Base(name)),
			s.recorded(path.Join(path.Dir(s.path), path.Base(name))))
	}
	cached := func() []string { return s.search.cached(buildID{raw: perfdata.BuildID(link.ID)}, "debug") }
	return []pathList{stated, cached, s.named(link.Path)}
}

func (s linkSearch) packagePlaces() []pathList {
	const suffix = ".dwp"
	usual := func() []string {
		return slices.Concat(
			[]string{s.binary.Path + suffix, s.debug.Path + suffix, strings.TrimSuffix(s.debug.Path, ".debug") + suffix},
			s.recorded(s.path+suffix), s.recorded(path.Join(debugRoot, s.path)+suffix),
			s.search.cached(buildID{raw: s.binaryID}, "dwp"),
		)
	}
	return []pathList{usual, s.named(s.path + suffix)}
}

// relativeToBinary lists where a relative name leads from the debug file and from the
// binary. Those may have been found through symbolic links, as in .build-id.
func (s linkSearch) relativeToBinary(name string) []string {
	var names []string
	for _, origin := range []string{s.debug.Path, s.binary.Path} {
		if target, err := filepath.EvalSymlinks(origin); err == nil {
			names = append(names, s.finder.resolveRelative(origin, filepath.Dir(target), name))
		}
		names = append(names, s.finder.resolveRelative(origin, filepath.Dir(origin), name))
	}
	return names
}
