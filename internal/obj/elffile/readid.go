package elffile

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"io/fs"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

const (
	// headSize holds the program headers and the notes of most files.
	headSize = 1024

	// maxNoteSearch bounds the bytes that are read in search of a build ID.
	maxNoteSearch = 8 << 20
)

// ReadBuildID returns the GNU build ID of the regular file at path, or nil if
// it is an ELF file without one. It takes a few small reads, often only one,
// which costs less than mapping the file.
func ReadBuildID(path string) ([]byte, error) {
	file, err := mmap.Peek(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, headSize)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	f, err := identify(head[:n])
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	search := noteSearch{head: f, file: file, budget: maxNoteSearch}
	segments, sections, _ := f.readHeader()
	if id := search.segments(segments); id != nil {
		return id, nil
	}
	// A debug file's program headers may be out of date, and those of some
	// linkers leave the note out.
	return search.sections(sections), nil
}

// A noteSearch looks for a build ID in a file of which only the head is in memory.
type noteSearch struct {
	head   *File
	file   io.ReaderAt
	budget uint64
}

func (n *noteSearch) segments(t headerTable) []byte {
	for rest := n.headers(t, programHeaderSize); len(rest) > 0; rest = rest[t.stride:] {
		if s := n.head.decodeSegment(rest); s.Type == elf.PT_NOTE {
			if id := n.notes(uint64(s.Offset), s.FileSize, s.Align); id != nil {
				return id
			}
		}
	}
	return nil
}

func (n *noteSearch) sections(t headerTable) []byte {
	if t.count == 0 { // extended numbering
		if first := n.headers(headerTable{t.offset, t.stride, 1}, sectionHeaderSize); first != nil {
			t.count = n.head.decodeSection(first).Size
		}
	}
	for rest := n.headers(t, sectionHeaderSize); len(rest) > 0; rest = rest[t.stride:] {
		if s := n.head.decodeSection(rest); s.Type == elf.SHT_NOTE {
			if id := n.notes(uint64(s.Offset), s.Size, s.Align); id != nil {
				return id
			}
		}
	}
	return nil
}

func (n *noteSearch) notes(offset, size, align uint64) []byte {
	return bytes.Clone(findBuildID(n.read(offset, size), n.head.ByteOrder, align))
}

func (n *noteSearch) headers(t headerTable, entry recordSize) []byte {
	if t.offset == 0 || t.stride < uint64(n.head.sizeOf(entry)) || t.count > maxNoteSearch {
		return nil
	}
	return n.read(t.offset, t.count*t.stride)
}

// read returns a part of the file, or nil unless all of it is there.
func (n *noteSearch) read(offset, size uint64) []byte {
	if size > n.budget {
		return nil
	}
	n.budget -= size
	if data := n.head.slice(offset, size); data != nil {
		return data
	}
	data := make([]byte, size)
	if _, err := n.file.ReadAt(data, int64(offset)); err != nil {
		return nil
	}
	return data
}
