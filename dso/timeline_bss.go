package dso

// An extension is anonymous memory that directly follows a mapping of a program
// or library, which is where the loader puts what its last page can't hold of .bss.
type extension struct {
	binary *File
	shift  Offset // from an address to the offset that it would have in binary
}

// Extends returns the program or library that f directly follows in memory, if f
// is of kind Anon, and the offset that off would have if that mapping went on. Else it returns nil.
func (f *File) Extends(off Offset) (*File, Offset) {
	if f.Kind != Anon || f.info == nil {
		return nil, 0
	}
	return f.info.extension.binary, off + f.info.extension.shift
}

// extending returns the File for an anonymous mapping that is added to a space.
func (s *fileSet) extending(mapped *space, m Mapping) *File {
	before := mapped.find(m.Start - 1)
	if before.File == nil || before.File.Kind != Binary || !before.File.info.executable {
		return m.File
	}
	e := extension{before.File, before.OffsetOf(m.Start) - m.Offset}
	if s.extensions[e] == nil {
		file := *m.File // not among s.ordered, which has m.File for all of that name
		file.info = &mappingInfo{extension: e}
		s.extensions[e] = &file
	}
	return s.extensions[e]
}
