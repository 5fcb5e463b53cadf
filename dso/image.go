package dso

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/host"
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
	img, err := mmap.Guarded(func() (*image, error) { return parseImage(path, file.Data) })
	if err != nil {
		return nil, errors.Join(unnamed.ChangedIsDamaged(err), file.Close())
	}
	img.file = file
	return img, nil
}

func parseImage(path string, data []byte) (*image, error) {
	parsed, err := elffile.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", path, ErrDamaged, err)
	}
	return &image{path: path, data: data, elf: parsed, id: perfdata.BuildID(parsed.BuildID())}, nil
}

// check returns an error unless the image is intact and has the given ID, if that is known.
func (img *image) check(want buildID) error {
	switch {
	case !want.known() || want.matches(img.id):
		return img.checkIntact()
	case img.id == "":
		return cmp.Or(img.checkIntact(), fmt.Errorf("%s: %w: it has none, the recording has %s", img.path, ErrBuildID, want.raw))
	}
	return fmt.Errorf("%s: %w: it has %s, the recording has %s", img.path, ErrBuildID, img.id, want.raw)
}

// checkIntact refuses an image that is truncated or the like: with its sections
// gone, even a debug file would pass for the code that ran.
func (img *image) checkIntact() error { return unnamed.Classify(img.path, img.elf.Damage()) }

// hasCode is false for a debug file, whose offsets are not those of the file that ran.
func hasCode(img *image) bool {
	text := img.elf.Section(".text")
	return text == nil || text.Type != elf.SHT_NOBITS
}

func hasSymtab(img *image) bool     { return img.elf.HasSymtab() }
func hasDWARF(img *image) bool      { return img.elf.HasDWARF() }
func hasFullSymtab(img *image) bool { return symbols.CoverageOf(img.elf) == symbols.FullSymtab }

func (img *image) hasMoreSymbolsThan(other *image) bool {
	return cmp.Or(
		cmp.Compare(symbols.CoverageOf(img.elf), symbols.CoverageOf(other.elf)),
		cmp.Compare(img.elf.Symtab().Len(), other.elf.Symtab().Len()),
	) > 0
}

// isSameBuild reports whether two images are copies of one build, stripped or not.
func (img *image) isSameBuild(other *image) bool {
	if img.id != "" || other.id != "" {
		return img.id == other.id
	}
	code := img.elf.Section(".text").Data()
	if len(code) == 0 {
		return bytes.Equal(img.data, other.data)
	}
	return slices.Equal(img.elf.Loads, other.elf.Loads) && bytes.Equal(code, other.elf.Section(".text").Data())
}

func (img *image) status() host.FileStatus {
	if img.file == nil {
		return host.FileStatus{}
	}
	return host.Status(img.path, img.file.Info)
}

func (img *image) public() Image { return Image{img.path, img.data} }

// found is the result for an image that is both the binary and its symbols.
func (img *image) found() Found {
	return Found{BuildID: img.id, Binary: img.public(), Symbols: img.public()}
}

// Close unmaps the image.
func (img *image) Close() error {
	if img.file == nil {
		return nil
	}
	return img.file.Close()
}
