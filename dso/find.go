package dso

import (
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"
)

// debugRoot is where distributions install debug files.
const debugRoot = "/usr/lib/debug"

// images are the ELF files that describe one [File]. They may be the same one.
type images struct {
	runtime *image // the file that ran; its debug file if that is all there is
	symbols *image // has the best symbol table
}

// find locates the images of a Binary, a VDSO or a Module, and keeps them open.
func (r *Resolver) find(rec *recording, f *File) (images, error) {
	fd := finder{search: r.search, path: f.Path, id: rec.idOf(f), opened: map[string]*image{}}
	var found images
	if f.Kind == VDSO {
		found.runtime = fd.vdso(r.host, r.onRunningKernel(rec))
	} else {
		found.runtime = fd.runtime(rec)
	}
	if found.runtime != nil {
		found.symbols = fd.symbols(found.runtime)
	}
	for _, img := range fd.opened {
		if img == nil {
			continue
		}
		if img == found.runtime || img == found.symbols {
			r.hold(img)
		} else {
			_ = img.Close() // nothing was written, so nothing can be lost
		}
	}
	if found.runtime == nil {
		return found, mostTelling(fd.failure, fmt.Errorf("%s: %w", f.Path, ErrNotFound))
	}
	return found, nil
}

// A finder is the search for one file.
type finder struct {
	search  Search
	path    string // as recorded
	id      buildID
	opened  map[string]*image // nil for a path that was tried in vain
	failure error             // why the likeliest place was of no use
}

// open returns the image at a local path if it has the wanted ID, or else nil.
func (fd *finder) open(name string) *image {
	img, tried := fd.opened[name]
	if !tried {
		var err error
		img, err = openImage(name)
		fd.opened[name] = img
		fd.fail(err)
	}
	if img == nil {
		return nil
	}
	if err := img.check(fd.id); err != nil {
		fd.fail(err)
		return nil
	}
	return img
}

func (fd *finder) fail(err error) { fd.failure = mostTelling(fd.failure, err) }

// first returns the first image among names that has the wanted ID and is suitable.
func (fd *finder) first(names []string, suitable func(*image) bool) *image {
	for _, name := range names {
		if img := fd.open(name); img != nil && suitable(img) {
			return img
		}
	}
	return nil
}

// runtime returns the file that ran, or a copy of it, or failing that its debug file.
func (fd *finder) runtime(rec *recording) *image {
	names := []string{fd.search.local(fd.path)}
	if !fd.id.known() {
		// Only the file's age speaks for it, unless the user does.
		img := fd.first(names, hasCode)
		if img != nil && fd.search.SymFS == "" && rec.predates(img.file.Info.ModTime()) {
			fd.fail(fmt.Errorf("%s: %w, which has no build ID for it", img.path, ErrNewer))
			return nil
		}
		return img
	}
	// An upgrade or a rebuild may have put the same file back.
	if before, ok := strings.CutSuffix(fd.path, " (deleted)"); ok {
		fd.path = before
		names = append(names, fd.search.local(before))
	}
	if img := fd.first(names, hasCode); img != nil {
		return img
	}
	names = fd.usualPlaces()
	if img := fd.first(names, hasCode); img != nil {
		return img
	}
	return fd.first(names, hasSymtab)
}

func hasCode(img *image) bool   { return !img.isDebugOnly() }
func hasSymtab(img *image) bool { return img.elf.HasSymtab() }

// symbols returns the first image with a .symtab that belongs to runtime, or
// else runtime itself.
func (fd *finder) symbols(runtime *image) *image {
	fd.id = buildID{raw: runtime.id}
	link, crc, linked := runtime.elf.DebugLink()
	var names []string
	if linked {
		names = fd.linkedPlaces(link)
	} else if !fd.id.known() {
		return runtime
	}
	img := fd.first(append(names, fd.usualPlaces()...), func(img *image) bool {
		return hasSymtab(img) && (fd.id.known() || img == runtime || crc32.ChecksumIEEE(img.data) == crc)
	})
	if img == nil {
		return runtime
	}
	return img
}

// linkedPlaces lists where the name in a .gnu_debuglink section may lead.
func (fd *finder) linkedPlaces(link string) []string {
	dir := path.Dir(fd.path)
	return fd.local(link, path.Join(dir, link), path.Join(dir, ".debug", link), path.Join(debugRoot, dir, link))
}

// usualPlaces lists, in perf's order, where the file or its debug file may be.
func (fd *finder) usualPlaces() []string {
	dir, base := path.Split(fd.path)
	mirrored := path.Join(debugRoot, fd.path)
	system := slices.Concat(
		[]string{mirrored + ".debug", mirrored},
		debugFilesByID(fd.id),
		[]string{fd.path, path.Join(dir, ".debug", base)},
	)
	// Packages from before /lib was merged into /usr/lib.
	if rest, ok := strings.CutPrefix(fd.path, "/usr/lib/"); ok {
		system = append(system, path.Join(debugRoot, "lib", rest))
	}
	return slices.Concat(fd.search.cached(fd.id, "elf"), fd.search.cached(fd.id, "debug"), fd.local(system...))
}

// debugFilesByID lists where the system files the debug file with the given ID.
func debugFilesByID(id buildID) []string {
	var names []string
	for _, hex := range id.spellings() {
		names = append(names, path.Join(debugRoot, ".build-id", hex[:2], hex[2:]+".debug"))
	}
	return names
}

func (fd *finder) local(recorded ...string) []string {
	names := make([]string, len(recorded))
	for i, name := range recorded {
		names[i] = fd.search.local(name)
	}
	return names
}
