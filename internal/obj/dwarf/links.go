package dwarf

import (
	"bytes"
	"encoding/binary"

	"github.com/perfrep/perfrep/internal/obj/binread"
	"github.com/perfrep/perfrep/internal/obj/elffile"
)

// A LinkKind is a kind of file that holds a part of a program's DWARF.
type LinkKind uint8

// The values of LinkKind.
const (
	Supplement LinkKind = iota // what dwz found common to several programs
	Object                     // a .dwo file, with one unit
	Package                    // a .dwp file, with all units
)

// A Link describes a file that DWARF refers to.
type Link struct {
	Kind LinkKind
	Path string // as stated, so perhaps relative; a Package has none
	Dir  string // for an Object, the compiler's working folder
	ID   []byte // of a Supplement or of an Object's unit
}

// A Finder offers the files that a link may mean to accept, until that returns
// true. The images must stay valid. It may be called concurrently.
//
// One file should always be the same slice: many units can name one .dwo file,
// which is then inflated only once.
type Finder func(link Link, accept func(image []byte) bool)

// OpenLinks looks for every file that an address could call for.
func (d *Data) OpenLinks() {
	d.alt()
	for _, offset := range d.main.unitOffsets(d.main.info.Size()) {
		if u := d.main.unit(offset); u != nil {
			u.splitOrSelf()
		}
	}
}

// open returns the first result of use, among the files for a link, that is not nil.
func open[T any](d *Data, link Link, use func(*elffile.File) *T) (result *T) {
	if d.find != nil {
		d.find(link, func(image []byte) bool {
			if f := d.parse(link.Kind, image); f != nil {
				result = use(f)
			}
			return result != nil
		})
	}
	return result
}

// parse returns nil for an image that is no ELF file.
func (d *Data) parse(kind LinkKind, image []byte) *elffile.File {
	parse := func() *elffile.File {
		f, _ := elffile.Parse(image)
		return f
	}
	if kind != Object || len(image) == 0 {
		return parse()
	}
	return d.objects.get(&image[0], parse)
}

func (d *Data) openAlt(main *elffile.File) *file {
	name, id := readSup(main)
	if len(id) == 0 {
		link := main.Section(".gnu_debugaltlink").Lazy().All()
		name, id, _ = bytes.Cut(link, []byte{0})
	}
	if len(id) == 0 {
		return nil
	}
	return open(d, Link{Kind: Supplement, Path: string(name), ID: bytes.Clone(id)}, func(f *elffile.File) *file {
		// Only the supplement itself has a .debug_sup that names no other file.
		other, checksum := readSup(f)
		if bytes.Equal(f.BuildID(), id) || len(other) == 0 && bytes.Equal(checksum, id) {
			return d.newFile(f, "")
		}
		return nil
	})
}

// readSup reads .debug_sup, DWARF 5's form of .gnu_debugaltlink.
func readSup(f *elffile.File) (name, checksum []byte) {
	const nameOffset = 3 // after the version and is_supplementary
	r := binread.New(f.DebugSection(".debug_sup").Lazy().All(), nameOffset, f.ByteOrder)
	return r.CString(), r.Bytes(r.ULEB())
}

// splitOrSelf returns the split unit that u is the skeleton of. Without one it returns
// u, in which Clang may have left enough for inlined calls.
func (u *unit) splitOrSelf() *unit {
	if !u.root[slotDWOName].present() {
		return u
	}
	return u.split.get(func() *unit {
		if split := u.data.dwpFile().splitUnit(u); split != nil {
			return split
		}
		link := Link{Object, u.text(u.root[slotDWOName]), u.text(u.root[slotCompDir]), binary.BigEndian.AppendUint64(nil, u.dwoID)}
		if split := open(u.data, link, u.inObject); split != nil {
			return split
		}
		return u
	})
}

// inObject finds a skeleton's unit in a .dwo file. GCC gives each type unit a
// section of its own, all with the same name.
func (u *unit) inObject(image *elffile.File) *unit {
	f := u.data.newFile(image, ".dwo")
	largest := f.info.Size() // only that adds to the budget, since sections can overlap
	for i := range image.Sections {
		if name := image.Sections[i].Name(); name == ".debug_info.dwo" || name == ".zdebug_info.dwo" {
			s := f.sections
			s.info = image.Sections[i].Lazy()
			if size := s.info.Size(); size > largest {
				f.budget.Add(budgetPerByte * int64(size-largest))
				largest = size
			}
			if split := f.with(s).splitUnit(u); split != nil {
				return split
			}
		}
	}
	return nil
}

// splitUnit returns the unit that has a skeleton's ID, or nil.
func (f *file) splitUnit(skeleton *unit) *unit {
	if !f.chargeBudget(int(f.info.Size())) {
		return nil
	}
	for _, offset := range f.unitOffsets(f.info.Size()) {
		if u := f.readUnit(offset, skeleton); u != nil && u.dwoID == skeleton.dwoID {
			return u
		}
	}
	return nil
}
