package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/perfdata"
)

// Located holds the ELF files that describe a [dso.File].
type Located struct {
	BuildID perfdata.BuildID // empty if the file has none
	Binary  Image            // the file that ran, or its debug file if that is all there is
	Symbols Image            // has the best symbol table; may equal Binary
}

// An Image is the content of a file, valid until the Resolver is closed.
type Image struct {
	Path string // where it was found
	Data []byte
}

// Locate finds the ELF files of a Binary, a VDSO or a Module, once for each File.
func (r *Resolver) Locate(f *dso.File) (Located, error) {
	if f.Kind == dso.JIT {
		return r.locateJIT(f)
	}
	found, err := r.images(r.recording.Load(), f)
	if err != nil {
		return Located{}, err
	}
	return Located{found.runtime.id, found.runtime.public(), found.symbols.public()}, nil
}

// LocateDWARF finds the first copy or debug file of f that has a .debug_info
// section, once for each File. If there is none, the error wraps [dso.ErrStripped].
func (r *Resolver) LocateDWARF(f *dso.File) (Image, error) {
	img, err := r.dwarf.get(f, func() (*image, error) {
		found, err := r.images(r.recording.Load(), f)
		if err != nil {
			return nil, err
		}
		if img := firstImage(slices.Values([]*image{found.symbols, found.runtime}), hasDWARF); img != nil {
			return img, nil
		}
		fd := r.newFinder(f, buildID{})
		fd.path = strings.TrimSuffix(f.Path, deletedSuffix)
		img := firstImage(fd.copies(found.runtime), hasDWARF)
		if img == nil {
			r.PassOver(fd.damage)
		}
		fd.failure = fmt.Errorf("%s: %w of its DWARF", found.runtime.path, dso.ErrStripped)
		return img, fd.finish(img)
	})
	if err != nil {
		return Image{}, err
	}
	return img.public(), nil
}

func (r *Resolver) images(rec *recording, f *dso.File) (images, error) {
	return r.found.get(f, func() (images, error) { return r.find(rec, f) })
}

func (img *image) public() Image { return Image{img.path, img.data} }
