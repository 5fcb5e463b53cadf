package dso

import "github.com/perfrep/perfrep/perfdata"

// Located holds the ELF files that describe a [File].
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
func (r *Resolver) Locate(f *File) (Located, error) {
	if f.Kind == JIT {
		return r.locateJIT(f)
	}
	found, err := r.images(r.recording.Load(), f)
	if err != nil {
		return Located{}, err
	}
	return Located{found.runtime.id, found.runtime.public(), found.symbols.public()}, nil
}

func (r *Resolver) images(rec *recording, f *File) (images, error) {
	return r.found.get(f, func() (images, error) { return r.find(rec, f) })
}

func (img *image) public() Image { return Image{img.path, img.data} }
