package elffile

import (
	"debug/elf"
	"encoding/binary"
)

const (
	noteHeaderSize = 12
	noteGNUBuildID = 3 // NT_GNU_BUILD_ID
	maxPath        = 4096
)

// BuildID returns the file's GNU build ID, or nil.
func (f *File) BuildID() []byte {
	// Areas that do not overlap add up to no more than the image, once as
	// segments and once as sections.
	budget := 2 * uint64(len(f.image))
	search := func(notes []byte, align uint64) []byte {
		if uint64(len(notes)) > budget {
			return nil
		}
		budget -= uint64(len(notes))
		return findBuildID(notes, f.ByteOrder, align)
	}
	// Sections come first: a debug file may keep program headers whose offsets
	// are no longer true.
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == elf.SHT_NOTE {
			if id := search(s.Data(), s.Align); id != nil {
				return id
			}
		}
	}
	for _, s := range f.Segments {
		if s.Type == elf.PT_NOTE {
			if id := search(f.SegmentData(s), s.Align); id != nil {
				return id
			}
		}
	}
	return nil
}

// NoteBuildID returns the GNU build ID in a bare run of notes, such as
// /sys/kernel/notes, or nil.
func NoteBuildID(notes []byte, order binary.ByteOrder) []byte {
	return findBuildID(notes, order, 4)
}

func findBuildID(notes []byte, order binary.ByteOrder, align uint64) []byte {
	if align != 8 {
		align = 4
	}
	for len(notes) >= noteHeaderSize {
		nameEnd := noteHeaderSize + uint64(order.Uint32(notes))
		start := alignUp(nameEnd, align)
		end := start + uint64(order.Uint32(notes[4:]))
		if end > uint64(len(notes)) {
			break
		}
		if order.Uint32(notes[8:]) == noteGNUBuildID && string(notes[noteHeaderSize:nameEnd]) == "GNU\x00" && end > start {
			return notes[start:end:end]
		}
		notes = notes[min(alignUp(end, align), uint64(len(notes))):]
	}
	return nil
}

// DebugLink returns the name and the CRC-32 of the debug file that
// .gnu_debuglink points to.
func (f *File) DebugLink() (name string, crc uint32, ok bool) {
	data := f.Section(".gnu_debuglink").Data()
	link := stringAt(data, 0, maxPath)
	crcAt := alignUp(uint64(len(link))+1, 4)
	if len(link) == 0 || crcAt+4 > uint64(len(data)) {
		return "", 0, false
	}
	return string(link), f.uint32(data[crcAt:]), true
}

func alignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
