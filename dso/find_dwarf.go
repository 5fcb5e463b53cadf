package dso

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/obj/unnamed"
)

// FindDWARF finds the first copy or debug file of f that has a .debug_info
// section, once for each File. If there is none, the error wraps [ErrStripped].
func (fd *Finder) FindDWARF(f *File) (Image, error) {
	img, err := fd.dwarf.Get(f, func() (Image, error) {
		if f.Kind == Kernel {
			return fd.findKernelDWARF(f)
		}
		found, err := fd.images(fd.recording.Load(), f)
		if err != nil {
			return Image{}, err
		}
		if img := firstImage(slices.Values([]*image{found.symbols, found.runtime}), hasDWARF); img != nil {
			return img.public(), nil
		}
		s := fd.newSearch(f, buildID{})
		s.path = strings.TrimSuffix(f.Path, deletedSuffix)
		img := firstImage(s.copies(found.runtime), hasDWARF)
		s.failure = unnamed.NoDWARF(found.runtime.path)
		if err := s.finish(img); err != nil {
			fd.passedOver.Add(s.damage)
			return Image{}, err
		}
		return img.public(), nil
	})
	return img, unnamed.ChangedIsDamaged(err)
}

// findKernelDWARF looks only in the vmlinux that the kernel's symbols come from.
func (fd *Finder) findKernelDWARF(f *File) (Image, error) {
	found, err := fd.Find(f)
	if err != nil {
		return Image{}, err
	}
	if img, err := parseImage(f.Path, found.Binary.Data); err != nil || !hasDWARF(img) {
		return Image{}, unnamed.NoDWARF(f.Path)
	}
	return found.Binary, nil
}
