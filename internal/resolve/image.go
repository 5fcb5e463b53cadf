package resolve

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/perfdata"
)

// An image is an ELF file in memory.
type image struct {
	path string
	data []byte
	elf  *elffile.File
	id   perfdata.BuildID
	file *mmap.File // nil if data is not from a file
}

func openImage(path string) (*image, error) {
	file, err := mmap.Open(path)
	if err != nil {
		return nil, notFound(path, err)
	}
	img, err := guarded(func() (*image, error) { return parseImage(path, file.Data) })
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	img.file = file
	return img, nil
}

func parseImage(path string, data []byte) (*image, error) {
	parsed, err := elffile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", path, dso.ErrDamaged, err)
	}
	return &image{path: path, data: data, elf: parsed, id: perfdata.BuildID(parsed.BuildID())}, nil
}

// notFound gives one cause to all the ways in which a path can fail to lead to a file.
func notFound(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%s: %w", path, dso.ErrNotFound)
	case errors.Is(err, mmap.ErrNotRegular):
		return fmt.Errorf("%s: %w: %w", path, dso.ErrNotFound, mmap.ErrNotRegular)
	}
	return err
}

// check returns an error unless the image is whole and has the given ID, if that is known.
func (img *image) check(want buildID) error {
	switch {
	case !want.known() || want.matches(img.id):
		return img.checkWhole()
	case img.id == "":
		return cmp.Or(img.checkWhole(), fmt.Errorf("%s: %w: it has none, the recording has %s", img.path, dso.ErrBuildID, want.raw))
	}
	return fmt.Errorf("%s: %w: it has %s, the recording has %s", img.path, dso.ErrBuildID, img.id, want.raw)
}

// isDebugOnly reports whether the code was left out. The file offsets of such
// an image are not those of the file that ran.
func (img *image) isDebugOnly() bool {
	text := img.elf.Section(".text")
	return text != nil && text.Type == elf.SHT_NOBITS
}

// Close unmaps the image.
func (img *image) Close() error {
	if img.file == nil {
		return nil
	}
	return img.file.Close()
}
