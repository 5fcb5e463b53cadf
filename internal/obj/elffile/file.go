// Package elffile reads ELF files in place. Parse decodes the headers and
// nothing else, so the pages of a mapped file are touched only when asked for.
// Every position that the file states is checked before it is used.
package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/perfrep/perfrep/internal/addr"
)

// ErrNotELF is the error for an image that does not begin as an ELF file does.
var ErrNotELF = errors.New("not an ELF file")

// A File is a parsed ELF image. It is safe for concurrent use. The slices that
// its methods return are parts of the image, unless they had to be inflated.
type File struct {
	Class     elf.Class
	Type      elf.Type
	Machine   elf.Machine
	ByteOrder binary.ByteOrder

	Sections []Section // by index; empty if the headers were removed or cut off
	Segments []Segment // all program headers
	Loads    Layout    // the PT_LOAD ones

	image        []byte
	sectionNames []byte
	inflated     sync.Map // from *Section to the function that inflates it once
	lazy         sync.Map // from *Section to *Lazy
	encoding
}

// Parse reads the headers of image, which must stay valid while the File is used.
func Parse(image []byte) (*File, error) {
	f, err := identify(image)
	if err != nil {
		return nil, err
	}
	segments, sections, namesIndex := f.readHeader()
	f.readSections(sections, namesIndex)
	if segments.count == extendedSegmentCount && len(f.Sections) > 0 {
		segments.count = uint64(f.Sections[0].Info)
	}
	if err := f.readSegments(segments); err != nil {
		return nil, err
	}
	return f, nil
}

// identify checks e_ident, and that the rest of the file header is there.
func identify(image []byte) (*File, error) {
	if len(image) < elf.EI_NIDENT || !bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return nil, ErrNotELF
	}
	f := &File{Class: elf.Class(image[elf.EI_CLASS]), image: image}
	if f.Class != elf.ELFCLASS32 && f.Class != elf.ELFCLASS64 {
		return nil, fmt.Errorf("unknown ELF class %d", f.Class)
	}
	f.wide = f.Class == elf.ELFCLASS64
	switch order := elf.Data(image[elf.EI_DATA]); order {
	case elf.ELFDATA2LSB:
		f.ByteOrder = binary.LittleEndian
	case elf.ELFDATA2MSB:
		f.ByteOrder, f.big = binary.BigEndian, true
	default:
		return nil, fmt.Errorf("unknown ELF byte order %d", order)
	}
	if len(image) < f.sizeOf(fileHeaderSize) {
		return nil, errors.New("ELF header is cut short")
	}
	return f, nil
}

// readHeader decodes the file header after e_ident.
func (f *File) readHeader() (segments, sections headerTable, namesIndex uint32) {
	header := f.cursor(f.image[elf.EI_NIDENT:])
	f.Type, f.Machine = elf.Type(header.half()), elf.Machine(header.half())
	header.skip(4 + f.wordSize()) // e_version, e_entry
	segments.offset, sections.offset = header.word(), header.word()
	header.skip(4 + 2) // e_flags, e_ehsize
	segments.stride, segments.count = uint64(header.half()), uint64(header.half())
	sections.stride, sections.count = uint64(header.half()), uint64(header.half())
	return segments, sections, uint32(header.half())
}

// Word returns the address-sized value that the file holds for address.
func (f *File) Word(address addr.ELF) (uint64, bool) {
	offset, ok := f.Loads.Offset(address)
	data := f.slice(uint64(offset), uint64(f.wordSize()))
	if !ok || data == nil {
		return 0, false
	}
	return f.cursor(data).word(), true
}

// slice returns a part of the image, or nil unless all of it is there.
func (f *File) slice(offset, size uint64) []byte {
	if total := uint64(len(f.image)); offset > total || size > total-offset {
		return nil
	}
	return f.image[offset : offset+size]
}

// A headerTable locates the section headers or the program headers.
type headerTable struct{ offset, stride, count uint64 }

// headers returns the bytes of t, or nil unless it is whole and well-formed.
func (f *File) headers(t headerTable, entry recordSize) []byte {
	if t.offset == 0 || t.stride < uint64(f.sizeOf(entry)) || t.count > uint64(len(f.image))/t.stride {
		return nil
	}
	return f.slice(t.offset, t.count*t.stride)
}
