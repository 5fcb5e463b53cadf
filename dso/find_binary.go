package dso

import (
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/sys/debuginfod"
)

// deletedSuffix is what the kernel adds to the path of a file that has been removed.
const deletedSuffix = " (deleted)"

// images are the ELF files that describe one [File]. They may be the same one.
type images struct {
	runtime     *image // the file that ran; its debug file if that is all there is
	symbols     *image // has the best symbol table
	downloadErr error  // why debuginfod had nothing better, if it was asked
	damage      error  // of a debug file that might have been better
}

func (fd *Finder) findBinary(rec *recording, f *File) (Found, error) {
	found, err := fd.images(rec, f)
	if err != nil {
		return Found{}, err
	}
	return Found{
		BuildID: found.runtime.id, Binary: found.runtime.public(), Symbols: found.symbols.public(),
		DebugFileErr: found.damage, DebuginfodErr: found.downloadErr,
	}, nil
}

// images finds the ELF files of a Binary, a VDSO or a Module, once, and keeps them open.
func (fd *Finder) images(rec *recording, f *File) (images, error) {
	return fd.binaries.Get(f, func() (found images, _ error) {
		s := fd.newSearch(f, rec.idOf(f))
		if f.Kind != Binary && fd.onRunningKernel(rec) {
			s.offline = true // the kernel itself has the names
		}
		if f.Kind != VDSO {
			found.runtime = s.runtime(rec)
		} else if found.runtime = s.vdso(fd.host, fd.onRunningKernel(rec)); found.runtime == nil {
			found.runtime = s.first(s.indexed(), hasCode)
		}
		if found.runtime != nil {
			s.path = strings.TrimSuffix(s.path, deletedSuffix)
			if found.symbols = s.bestSymbols(found.runtime); s.damage != nil && !hasFullSymtab(found.symbols) {
				found.damage = s.damage
				fd.passedOver.Add(s.damage)
			}
			if !hasSymtab(found.symbols) {
				found.runtime = found.symbols // only .symtab can describe another copy
			}
		}
		found.downloadErr = s.downloadErr
		return found, s.finish(found.runtime, found.symbols)
	})
}

// runtime returns the file that ran, or a copy of it, or failing that its debug file.
func (s *fileSearch) runtime(rec *recording) *image {
	switch {
	case s.hasOwnID():
		return s.byID()
	case s.id.known():
		return s.byListedID(rec)
	}
	return s.withoutID(rec)
}

// hasOwnID reports whether the ID came with the mapping, or from perf inject as
// it wrote the file, and so is beyond doubt.
func (s *fileSearch) hasOwnID() bool {
	return buildID{raw: s.file.BuildID}.known() || s.id.known() && s.file.info.isInjected()
}

func (s *fileSearch) byID() *image {
	// An upgrade or a rebuild may have put the same file back.
	names := s.local(slices.Compact([]string{s.path, strings.TrimSuffix(s.path, deletedSuffix)})...)
	s.path = strings.TrimSuffix(s.path, deletedSuffix)
	if img := s.first(names, hasCode); img != nil {
		return img
	}
	if img := firstImage(s.in(s.usualPlaces, s.containerPlaces, s.indexed, s.inRunning, s.fromDebuginfod(debuginfod.Executable)), hasCode); img != nil {
		return img
	}
	return firstImage(s.in(s.everywhere()...), hasSymtab)
}

// copies yields runtime's other copies and debug files, and runtime itself in its turn.
func (s *fileSearch) copies(runtime *image) iter.Seq[*image] {
	s.id = buildID{raw: runtime.id}
	link, crc, linked := runtime.elf.DebugLink()
	var places []pathList
	if linked {
		places = append(places, func() []string { return s.linkedPlaces(link) })
	}
	if s.id.known() {
		return s.in(append(places, s.everywhere()...)...)
	}
	if linked {
		places = append(places, s.usualPlaces, s.containerPlaces, func() []string { return s.finder.index.named(link) })
	}
	places = append(places, func() []string { return s.finder.index.named(baseName(s.path)) })
	return func(yield func(*image) bool) {
		for img := range s.in(places...) {
			belongs := img == runtime || img.isSameBuild(runtime) || linked && crc32.ChecksumIEEE(img.data) == crc
			if belongs && !yield(img) {
				return
			}
		}
	}
}

// bestSymbols returns the image that names the most of runtime's code.
func (s *fileSearch) bestSymbols(runtime *image) *image {
	if hasFullSymtab(runtime) {
		return runtime
	}
	best := runtime
	for img := range s.copies(runtime) {
		if img.hasMoreSymbolsThan(best) && (hasSymtab(img) || hasCode(img)) {
			best = img
		}
		// Some programs have no local functions; one with its DWARF was not stripped.
		if hasFullSymtab(best) || hasSymtab(best) && hasDWARF(best) {
			break
		}
	}
	return best
}
