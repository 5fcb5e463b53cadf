package symtab

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/dwarf"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A Call is one of the functions that are running at an instruction. Its
// strings stay valid without the images.
type Call struct {
	// Name is the linkage name, still mangled. A function that has none is
	// named with its namespaces and classes.
	Name    string
	Inlined bool
	Go      bool // written in Go, so Name is not mangled whatever it looks like

	File string // the full path on the machine that compiled it, or ""
	Line int    // 0 if unknown
}

// Debug tells inlined calls and source lines from DWARF, which it reads on
// demand: the images must stay valid while it is used. Parts that are damaged
// or missing yield no calls.
//
// It is safe for concurrent use. A nil *Debug is empty.
type Debug struct {
	data   *dwarf.Data
	layout elffile.Layout
	images debugImages
}

func newDebug(f *elffile.File, layout elffile.Layout, find LinkFinder, images ...[]byte) (*Debug, error) {
	if err := dwarf.Check(f); err != nil {
		return nil, err
	}
	d := &Debug{layout: layout, images: debugImages{all: images}}
	d.data = dwarf.New(f, dwarf.Finder(d.images.noting(find)))
	return d, nil
}

// A Link describes a file that holds a part of a program's DWARF. Its Kind is
// [LinkSupplement], [LinkObject] or [LinkPackage]; Path is the name that the
// DWARF gives, if any; Dir is the folder in which an object was compiled; and
// ID identifies a supplement or an object.
type Link = dwarf.Link

// The kinds of [Link].
const (
	LinkSupplement = dwarf.Supplement // made by dwz
	LinkObject     = dwarf.Object     // a .dwo file
	LinkPackage    = dwarf.Package    // a .dwp file
)

// A LinkFinder offers the content of each file that link may mean to accept,
// which checks its ID, until that returns true. It may be called concurrently.
type LinkFinder func(link Link, accept func(image []byte) bool)

// DebugFromELF returns the debug information of a program or library, by file
// offset. binary is the content of the file that ran, and debug that of the
// file with the DWARF; either may be nil if it is the same or missing. Without
// find, which may be nil, only the DWARF in that one file is used.
func DebugFromELF(binary, debug []byte, find LinkFinder) (*Debug, error) {
	if binary == nil {
		binary = debug
	} else if debug == nil {
		debug = binary
	}
	runtime, err := elffile.Parse(binary)
	if err != nil {
		return nil, err
	}
	full, err := elffile.Parse(debug)
	if err != nil {
		return nil, fmt.Errorf("debug file: %w", err)
	}
	if full.Type == elf.ET_REL {
		return nil, fmt.Errorf("DWARF of an object that is not linked: %w", errors.ErrUnsupported)
	}
	if isSplitDebug(runtime) && !isSplitDebug(full) {
		runtime = full
	}
	layout, err := fileLayout(runtime)
	if err != nil {
		return nil, err
	}
	if len(layout) == 0 { // what perf inject makes of JIT code
		layout = codeLayout(runtime, func(s *elffile.Section) Offset { return s.Offset })
	}
	return newDebug(full, layout, find, binary, debug)
}

// DebugFromVMLinux returns the debug information of a kernel's ELF image by
// virtual address, moved as by [FromVMLinux]. find may be nil.
func DebugFromVMLinux(image []byte, anchor Anchor, find LinkFinder) (*Debug, error) {
	f, err := elffile.Parse(image)
	if err != nil {
		return nil, err
	}
	shift, err := anchor.shift(func(name string) (Address, bool) { return symbolValue(f.Symtab(), name) })
	if err != nil {
		return nil, err
	}
	layout := codeLayout(f, func(s *elffile.Section) Offset { return Offset(s.Addr) + shift })
	return newDebug(f, layout, find, image)
}

// codeLayout makes a segment of each section of code.
func codeLayout(f *elffile.File, place func(*elffile.Section) Offset) elffile.Layout {
	const maxSections = 64 // a layout is searched from its start; kernels have about ten
	var layout elffile.Layout
	for i := range f.Sections {
		if s := &f.Sections[i]; s.Flags&elf.SHF_EXECINSTR != 0 && len(layout) < maxSections {
			layout = append(layout, elffile.Segment{Offset: place(s), Addr: s.Addr, FileSize: s.Size})
		}
	}
	return layout
}

// AppendCalls appends the calls at off, innermost first; all but the last are
// inlined. The first has the file and line of the instruction, and each later
// one those of its call to the one before. Code that has lines but belongs to
// no function, as assembly may, yields one Call without a name.
func (d *Debug) AppendCalls(dst []Call, off Offset) []Call {
	return mmap.OrElse(dst, func() []Call { return d.appendCalls(dst, off) })
}

func (d *Debug) appendCalls(dst []Call, off Offset) []Call {
	address, ok := d.address(off)
	if !ok {
		return dst
	}
	place, ok := d.data.LineAt(address)
	c := d.data.CallAt(address)
	if c == nil && ok {
		return append(dst, Call{File: place.File, Line: place.Line})
	}
	for ; c != nil; c = c.Caller {
		dst = append(dst, Call{c.Name(), c.Caller != nil, c.IsGo(), place.File, place.Line})
		place = c.Site()
	}
	return dst
}

// AppendInlined is like [Debug.AppendCalls] for the inlined calls alone, and
// without files and lines, which spares it reading a line table.
func (d *Debug) AppendInlined(dst []Call, off Offset) []Call {
	return mmap.OrElse(dst, func() []Call { return d.appendInlined(dst, off) })
}

func (d *Debug) appendInlined(dst []Call, off Offset) []Call {
	address, ok := d.address(off)
	if !ok {
		return dst
	}
	for c := d.data.CallAt(address); c != nil && c.Caller != nil; c = c.Caller {
		dst = append(dst, Call{Name: c.Name(), Inlined: true, Go: c.IsGo()})
	}
	return dst
}

func (d *Debug) address(off Offset) (addr.ELF, bool) {
	if d == nil {
		return 0, false
	}
	return d.layout.Address(off)
}
