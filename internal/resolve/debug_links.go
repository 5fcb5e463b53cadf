package resolve

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/dwarf"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
	"github.com/perfrep/perfrep/perfdata"
)

// A LinkedImage is a file that holds a part of a binary's DWARF.
type LinkedImage struct {
	Link symtab.Link
	Image
}

// LocateLinked finds all of the dwz, .dwo and .dwp files that [Resolver.Debug]
// could use for a Binary. Each call searches anew.
func (r *Resolver) LocateLinked(f *dso.File) ([]LinkedImage, error) {
	return guarded(func() ([]LinkedImage, error) { return r.locateLinked(f) })
}

func (r *Resolver) locateLinked(f *dso.File) ([]LinkedImage, error) {
	s, err := r.newLinkSearch(f)
	if err != nil {
		return nil, err
	}
	debug, err := parseImage(s.debug.Path, s.debug.Data)
	if err != nil {
		return nil, err
	}
	var linked []LinkedImage
	dwarf.New(debug.elf, func(link symtab.Link, accept func([]byte) bool) {
		if img := s.locate(link, accept, s.resolver); img != nil {
			linked = append(linked, LinkedImage{link, img.public()})
		}
	}).OpenLinks()
	return linked, nil
}

// A linkSearch finds the files that one binary's DWARF refers to.
type linkSearch struct {
	resolver *Resolver
	file     *dso.File
	binary   *image
	debug    Image
}

func (r *Resolver) newLinkSearch(f *dso.File) (*linkSearch, error) {
	found, err := r.images(r.recording.Load(), f)
	if err != nil {
		return nil, err
	}
	// Every recording has a vdso, and its few inlined calls are not worth a search.
	if f.Kind == dso.VDSO && !hasDWARF(found.symbols) {
		return nil, fmt.Errorf("%s: %w of its DWARF", f.Path, dso.ErrStripped)
	}
	debug, err := r.LocateDWARF(f)
	if err != nil {
		return nil, err
	}
	return &linkSearch{r, f, found.runtime, debug}, nil
}

func (s *linkSearch) find(link symtab.Link, accept func([]byte) bool) {
	s.locate(link, accept, s.resolver)
}

// locate returns the first file for a link that is accepted, or nil. All that
// were offered are valid until keeper is closed.
func (s *linkSearch) locate(link symtab.Link, accept func([]byte) bool, keeper *Resolver) *image {
	fd := s.resolver.newFinder(s.file, buildID{}) // accept checks the IDs, which are of several sorts
	fd.path = strings.TrimSuffix(fd.path, deletedSuffix)
	var places []place
	switch link.Kind {
	case symtab.LinkSupplement:
		places = s.supplementPlaces(fd, link)
	case symtab.LinkObject:
		places = s.objectPlaces(fd, link)
	case symtab.LinkPackage:
		places = s.packagePlaces(fd)
	}
	var img *image
	for candidate := range fd.in(places...) {
		if candidate = keeper.keepLinked(fd, candidate); accept(candidate.data) {
			img = candidate
			break
		}
	}
	if img == nil {
		s.resolver.PassOver(fd.damage)
	}
	_ = fd.finish(img) // a part that is missing only means fewer calls
	return img
}

// A linkedKey is equal for all paths to one file, and for few others.
type linkedKey struct{ size, modified int64 }

// keepLinked takes a file out of a finder's hands, and returns the one image
// that stands for that file until Close, by whatever path it is found.
func (r *Resolver) keepLinked(fd *finder, img *image) *image {
	r.mu.Lock()
	defer r.mu.Unlock()
	info := img.file.Info
	key := linkedKey{info.Size(), info.ModTime().UnixNano()}
	for _, kept := range r.linked[key] {
		if os.SameFile(info, kept.file.Info) {
			return kept
		}
	}
	if r.linked == nil {
		r.linked = map[linkedKey][]*image{}
	}
	r.linked[key], r.held = append(r.linked[key], img), append(r.held, img)
	fd.opened[img.path] = nil
	return img
}

func (s *linkSearch) supplementPlaces(fd *finder, link symtab.Link) []place {
	byID := s.resolver.newFinder(new(dso.File), buildID{raw: perfdata.BuildID(link.ID)})
	stated := func() []string {
		if path.IsAbs(link.Path) {
			return slices.Concat(fd.recorded(link.Path), s.beside(path.Base(link.Path)))
		}
		return slices.Concat(s.beside(link.Path), fd.recorded(path.Join(path.Dir(fd.path), link.Path)), s.beside(path.Base(link.Path)))
	}
	if !byID.id.known() {
		return []place{stated}
	}
	return []place{stated, byID.usualPlaces, byID.indexed, fd.named(link.Path), byID.served(debuginfod.DebugInfo)}
}

func (s *linkSearch) objectPlaces(fd *finder, link symtab.Link) []place {
	stated := func() []string {
		name := link.Path
		if !path.IsAbs(name) {
			name = path.Join(link.Dir, name)
		}
		return slices.Concat(fd.recorded(name), s.beside(link.Path), s.beside(path.Base(name)),
			fd.recorded(path.Join(path.Dir(fd.path), path.Base(name))))
	}
	cached := func() []string { return fd.search.cached(buildID{raw: perfdata.BuildID(link.ID)}, "debug") }
	return []place{stated, cached, fd.named(link.Path)}
}

func (s *linkSearch) packagePlaces(fd *finder) []place {
	const suffix = ".dwp"
	usual := func() []string {
		return slices.Concat(
			[]string{s.binary.path + suffix, s.debug.Path + suffix, strings.TrimSuffix(s.debug.Path, ".debug") + suffix},
			fd.recorded(fd.path+suffix), fd.recorded(path.Join(debugRoot, fd.path)+suffix),
			fd.search.cached(buildID{raw: s.binary.id}, "dwp"),
		)
	}
	return []place{usual, fd.named(fd.path + suffix)}
}

// beside lists where a relative name leads from the debug file and from the
// binary. Those may have been found through symbolic links, as in .build-id.
func (s *linkSearch) beside(name string) []string {
	var names []string
	for _, origin := range []string{s.debug.Path, s.binary.path} {
		if target, err := filepath.EvalSymlinks(origin); err == nil {
			names = append(names, s.resolver.from(origin, filepath.Dir(target), name))
		}
		names = append(names, s.resolver.from(origin, filepath.Dir(origin), name))
	}
	return names
}

// recorded lists where a path of the recording machine may be.
func (fd *finder) recorded(name string) []string { return append(fd.local(name), fd.rooted(name)...) }

// named is the files under the binary paths that have the base name of a path.
func (fd *finder) named(name string) place {
	return func() []string { return fd.resolver.index.named(path.Base(name)) }
}
