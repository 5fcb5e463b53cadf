package dso

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
)

// A fileSearch is the search for one file.
type fileSearch struct {
	finder  *Finder
	search  Search
	file    *File
	path    string // as recorded
	id      buildID
	offline bool // debuginfod is not to be asked

	opened      map[string]*image // nil for a path that was tried in vain
	failure     error             // why the likeliest place was of no use
	downloadErr error             // why debuginfod was of no use
	damage      error             // of the first damaged file
}

func (fd *Finder) newSearch(f *File, id buildID) *fileSearch {
	return &fileSearch{
		finder: fd, search: fd.search, file: f, path: f.Path, id: id,
		offline: len(fd.search.DebuginfodURLs) == 0, opened: map[string]*image{},
	}
}

// finish closes all images but the chosen ones. If there are none it says why.
func (s *fileSearch) finish(chosen ...*image) error {
	for _, img := range s.opened {
		switch {
		case img == nil:
		case slices.Contains(chosen, img):
			s.finder.keepOpen(img)
		default:
			_ = img.Close() // nothing was written, so nothing can be lost
		}
	}
	if chosen[0] != nil {
		return nil
	}
	return unnamed.WithDownloadError(moreSpecific(s.failure, fmt.Errorf("%s: %w", s.path, ErrNotFound)), s.downloadErr)
}

// load returns the image at a local path, or nil.
func (s *fileSearch) load(name string) *image {
	img, tried := s.opened[name]
	if !tried && name != "" {
		var err error
		img, err = openImage(name)
		s.opened[name] = img
		s.fail(err)
		s.noteDamage(name, err)
	}
	return img
}

// open returns the image at a local path if it has the wanted ID, or else nil.
func (s *fileSearch) open(name string) *image {
	img := s.load(name)
	if img == nil {
		return nil
	}
	if err := img.check(s.id); err != nil {
		s.fail(err)
		s.noteDamage(name, err)
		return nil
	}
	return img
}

// noteDamage remembers a path that failed, if what is there was meant to be an ELF file.
func (s *fileSearch) noteDamage(name string, err error) {
	if errors.Is(err, ErrDamaged) && (!errors.Is(err, elffile.ErrNotELF) || strings.HasSuffix(name, "debug")) && s.damage == nil {
		s.damage = err
	}
}

func (s *fileSearch) fail(err error) { s.failure = moreSpecific(s.failure, err) }

// first returns the first image among names that has the wanted ID and is suitable.
func (s *fileSearch) first(names []string, suitable func(*image) bool) *image {
	return firstImage(s.in(func() []string { return names }), suitable)
}

// in yields the images with the wanted ID, going to each place only when it must.
func (s *fileSearch) in(places ...pathList) iter.Seq[*image] {
	return func(yield func(*image) bool) {
		for _, list := range places {
			for _, name := range list() {
				if img := s.open(name); img != nil && !yield(img) {
					return
				}
			}
		}
	}
}

func firstImage(candidates iter.Seq[*image], suitable func(*image) bool) *image {
	for img := range candidates {
		if suitable(img) {
			return img
		}
	}
	return nil
}
