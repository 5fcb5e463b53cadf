package elffile

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/addr"
)

// maxSectionName bounds the work of reading a name. Only sections that are
// named after a single function come near it.
const maxSectionName = 4096

// A Section is a section header.
type Section struct {
	Type      elf.SectionType
	Flags     elf.SectionFlag
	Addr      addr.ELF
	Offset    addr.Offset
	Size      uint64
	Link      uint32
	Info      uint32
	Align     uint64
	EntrySize uint64

	nameOffset uint32
	file       *File
}

// Name returns the section's name, or "" if that cannot be read.
func (s *Section) Name() string { return string(s.name()) }

func (s *Section) name() []byte { return stringAt(s.file.sectionNames, s.nameOffset, maxSectionName) }

// Data returns the section's bytes as they are stored, so still compressed if
// the section is. It returns nil for a nil section, one of type SHT_NOBITS, or
// one that reaches past the end of the file.
func (s *Section) Data() []byte {
	if s == nil || s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL {
		return nil
	}
	return s.file.slice(uint64(s.Offset), s.Size)
}

// Section returns the first section with the given name, or nil.
func (f *File) Section(name string) *Section {
	for i := range f.Sections {
		if s := &f.Sections[i]; string(stringAt(f.sectionNames, s.nameOffset, len(name)+1)) == name {
			return s
		}
	}
	return nil
}

// SectionAt returns the section with the given index, or nil.
func (f *File) SectionAt(index uint32) *Section {
	if index == 0 || uint64(index) >= uint64(len(f.Sections)) {
		return nil
	}
	return &f.Sections[index]
}

func (f *File) sectionOfType(kind elf.SectionType) *Section {
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type == kind {
			return s
		}
	}
	return nil
}

// readSections leaves a file without sections if their headers are damaged:
// the loader ignores them, so such a file still runs and gets sampled.
func (f *File) readSections(t headerTable, namesIndex uint32) {
	if t.count == 0 { // extended numbering: the count is in the first header
		first := f.headers(headerTable{t.offset, t.stride, 1}, sectionHeaderSize)
		if first == nil {
			return
		}
		t.count = f.decodeSection(first).Size
	}
	data := f.headers(t, sectionHeaderSize)
	if len(data) == 0 {
		return
	}
	f.Sections = make([]Section, t.count)
	for i := range t.count {
		f.Sections[i] = f.decodeSection(data[i*t.stride:])
	}
	if namesIndex == uint32(elf.SHN_XINDEX) {
		namesIndex = f.Sections[0].Link
	}
	f.sectionNames = f.SectionAt(namesIndex).Data()
}

func (f *File) decodeSection(data []byte) Section {
	c := f.cursor(data)
	return Section{
		file:       f,
		nameOffset: c.word32(),
		Type:       elf.SectionType(c.word32()),
		Flags:      elf.SectionFlag(c.word()),
		Addr:       addr.ELF(c.word()),
		Offset:     addr.Offset(c.word()),
		Size:       c.word(),
		Link:       c.word32(),
		Info:       c.word32(),
		Align:      c.word(),
		EntrySize:  c.word(),
	}
}

// HasDWARF reports whether f has a .debug_info section with content.
func (f *File) HasDWARF() bool {
	return len(f.Section(".debug_info").Data()) > 0 || len(f.Section(".zdebug_info").Data()) > 0
}
