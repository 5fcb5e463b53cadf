package elffile

import (
	"debug/elf"
	"errors"
	"fmt"
)

// Damage says how the file falls short of its own headers, or returns nil. Parse
// takes such a file for one with fewer sections, which would pass for stripped.
func (f *File) Damage() error {
	_, headers, namesIndex := f.readHeader()
	switch {
	case headers.offset == 0: // removed on purpose, as by sstrip
		return f.cutSegment()
	case len(f.Sections) == 0 && (headers.count > 0 || headers.offset > uint64(len(f.image))):
		return fmt.Errorf("it ends after %d bytes, without its section headers", len(f.image))
	case len(f.Sections) > 1 && namesIndex != 0 && len(f.sectionNames) == 0:
		return errors.New("its sections have lost their names")
	}
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Type != elf.SHT_NULL && s.Type != elf.SHT_NOBITS && s.Size > 0 && s.Data() == nil {
			return fmt.Errorf("it ends after %d bytes, without all of section %.40q", len(f.image), s.Name())
		}
	}
	if s := f.sectionOfType(elf.SHT_SYMTAB); s != nil {
		if names := f.SectionAt(s.Link); names == nil || names.Type != elf.SHT_STRTAB && names.Type != elf.SHT_NOBITS {
			return errors.New("its symbol table has no names")
		}
	}
	return nil
}

func (f *File) cutSegment() error {
	for _, s := range f.Loads {
		if s.FileSize > 0 && f.slice(uint64(s.Offset), s.FileSize) == nil {
			return fmt.Errorf("it ends after %d bytes, inside a segment", len(f.image))
		}
	}
	return nil
}
