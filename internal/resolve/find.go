package resolve

import (
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
)

// deletedSuffix is what the kernel adds to the path of a file that has been removed.
const deletedSuffix = " (deleted)"

// images are the ELF files that describe one [dso.File]. They may be the same one.
type images struct {
	runtime  *image // the file that ran; its debug file if that is all there is
	symbols  *image // has the best symbol table
	unserved error  // why debuginfod had nothing better, if it was asked
	damage   error  // of a debug file that might have been better
}

// find locates the images of a Binary, a VDSO or a Module, and keeps them open.
func (r *Resolver) find(rec *recording, f *dso.File) (images, error) {
	fd := r.newFinder(f, rec.idOf(f))
	if f.Kind != dso.Binary && r.onRunningKernel(rec) {
		fd.offline = true // the kernel itself has the names
	}
	var found images
	if f.Kind == dso.VDSO {
		found.runtime = fd.vdso(r.host, r.onRunningKernel(rec))
		if found.runtime == nil {
			found.runtime = fd.first(fd.indexed(), hasCode)
		}
	} else {
		found.runtime = fd.runtime(rec)
	}
	if found.runtime != nil {
		if found.symbols = fd.fullest(found.runtime); fd.damage != nil && found.symbols.fullness() < fullSymtab {
			found.damage = fd.damage
			r.PassOver(fd.damage)
		}
		if !hasSymtab(found.symbols) {
			found.runtime = found.symbols // only .symtab can be lent to another copy
		}
	}
	found.unserved = fd.unserved
	return found, fd.finish(found.runtime, found.symbols)
}

// A finder is the search for one file.
type finder struct {
	resolver *Resolver
	search   searchPath
	file     *dso.File
	path     string // as recorded
	id       buildID
	offline  bool // debuginfod is not to be asked

	opened   map[string]*image // nil for a path that was tried in vain
	failure  error             // why the likeliest place was of no use
	unserved error             // why debuginfod was of no use
	damage   error             // of the first damaged file
}

func (r *Resolver) newFinder(f *dso.File, id buildID) *finder {
	return &finder{
		resolver: r, search: r.search, file: f, path: f.Path, id: id,
		offline: len(r.search.DebuginfodURLs) == 0, opened: map[string]*image{},
	}
}

// finish closes all images but the chosen ones. If there are none it says why.
func (fd *finder) finish(chosen ...*image) error {
	for _, img := range fd.opened {
		switch {
		case img == nil:
		case slices.Contains(chosen, img):
			fd.resolver.hold(img)
		default:
			_ = img.Close() // nothing was written, so nothing can be lost
		}
	}
	if chosen[0] != nil {
		return nil
	}
	return withDownload(mostTelling(fd.failure, fmt.Errorf("%s: %w", fd.path, dso.ErrNotFound)), fd.unserved)
}

// load returns the image at a local path, or nil.
func (fd *finder) load(name string) *image {
	img, tried := fd.opened[name]
	if !tried && name != "" {
		var err error
		img, err = openImage(name)
		fd.opened[name] = img
		fd.fail(err)
		fd.noteDamage(name, err)
	}
	return img
}

// open returns the image at a local path if it has the wanted ID, or else nil.
func (fd *finder) open(name string) *image {
	img := fd.load(name)
	if img == nil {
		return nil
	}
	if err := img.check(fd.id); err != nil {
		fd.fail(err)
		fd.noteDamage(name, err)
		return nil
	}
	return img
}

func (fd *finder) fail(err error) { fd.failure = mostTelling(fd.failure, err) }

// first returns the first image among names that has the wanted ID and is suitable.
func (fd *finder) first(names []string, suitable func(*image) bool) *image {
	return firstImage(fd.in(func() []string { return names }), suitable)
}

// in yields the images with the wanted ID, going to each place only when it must.
func (fd *finder) in(places ...place) iter.Seq[*image] {
	return func(yield func(*image) bool) {
		for _, list := range places {
			for _, name := range list() {
				if img := fd.open(name); img != nil && !yield(img) {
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

// runtime returns the file that ran, or a copy of it, or failing that its debug file.
func (fd *finder) runtime(rec *recording) *image {
	switch {
	case fd.hasOwnID():
		return fd.byID()
	case fd.id.known():
		return fd.byListedID(rec)
	}
	return fd.withoutID(rec)
}

// hasOwnID reports whether the ID came with the mapping, and so is beyond doubt.
func (fd *finder) hasOwnID() bool { return buildID{raw: fd.file.BuildID}.known() }

func (fd *finder) byID() *image {
	// An upgrade or a rebuild may have put the same file back.
	names := fd.local(slices.Compact([]string{fd.path, strings.TrimSuffix(fd.path, deletedSuffix)})...)
	fd.path = strings.TrimSuffix(fd.path, deletedSuffix)
	if img := fd.first(names, hasCode); img != nil {
		return img
	}
	if img := firstImage(fd.in(fd.usualPlaces, fd.inRoots, fd.indexed, fd.served(debuginfod.Executable)), hasCode); img != nil {
		return img
	}
	return firstImage(fd.in(fd.everywhere()...), hasSymtab)
}

// copies yields runtime's other copies and debug files, and runtime itself in its turn.
func (fd *finder) copies(runtime *image) iter.Seq[*image] {
	fd.id = buildID{raw: runtime.id}
	link, crc, linked := runtime.elf.DebugLink()
	var places []place
	if linked {
		places = append(places, func() []string { return fd.linkedPlaces(link) })
	}
	if fd.id.known() {
		return fd.in(append(places, fd.everywhere()...)...)
	}
	if linked {
		places = append(places, fd.usualPlaces, fd.inRoots, func() []string { return fd.resolver.index.named(link) })
	}
	places = append(places, func() []string { return fd.resolver.index.named(baseName(fd.path)) })
	return func(yield func(*image) bool) {
		for img := range fd.in(places...) {
			belongs := img == runtime || img.isSameBuild(runtime) || linked && crc32.ChecksumIEEE(img.data) == crc
			if belongs && !yield(img) {
				return
			}
		}
	}
}

// fullest returns the image that names the most of runtime's code.
func (fd *finder) fullest(runtime *image) *image {
	if runtime.fullness() == fullSymtab {
		return runtime
	}
	best := runtime
	for img := range fd.copies(runtime) {
		if img.isFullerThan(best) && (hasSymtab(img) || hasCode(img)) {
			best = img
		}
		// Some programs have no local functions; one with its DWARF was not stripped.
		if best.fullness() == fullSymtab || hasSymtab(best) && hasDWARF(best) {
			break
		}
	}
	return best
}
