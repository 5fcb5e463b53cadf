package symtab

import (
	"debug/elf"
	"errors"
	"fmt"
	"sync"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/dwarf"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/pclntab"
	"github.com/perfrep/perfrep/internal/obj/symbols"
	"github.com/perfrep/perfrep/internal/obj/unnamed"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/once"
)

// debugInfo is the DWARF of one file. It is parsed on demand, and its dwz, .dwo
// and .dwp files are looked for on demand too.
type debugInfo struct {
	data    *dwarf.Data
	layout  elffile.Layout
	empty   bool                      // the file has no DWARF
	mayFold bool                      // its linker can merge functions that have the same code
	folded  once.Map[foldedKey, bool] // see describesAnother

	golang *pclntab.Table // in place of data, for a Go program without DWARF

	mu       sync.Mutex
	images   [][]byte // all that data reads
	user     linkContext
	followed bool // it has looked for a linked file, and data remembers the outcome
}

// A linkContext is the recording on whose behalf a debugInfo looks for linked files.
type linkContext struct {
	loader *Loader // nil to look for none
	file   *dso.File
	paths  linkPaths
}

// linkPaths are what decides which linked files are found.
type linkPaths struct{ recorded, binary, debug, symFS, cacheDir string }

// readDWARF returns the DWARF of t's File, or else that of its image, or else Go's own table.
func (t *Table) readDWARF() (d *debugInfo, err error) {
	err = dso.ErrStripped
	if t.file != nil {
		d, err = guarded(func() (*debugInfo, error) { return t.loader.loadDWARF(t.file) })
	}
	if err != nil && t.image != nil {
		d, err = binaryDWARF(t.image, t.image)
	}
	if err != nil || d.empty {
		if golang := t.goDebugInfo(); golang != nil {
			return golang, nil
		}
	}
	return d, err
}

func (l *Loader) loadDWARF(f *dso.File) (*debugInfo, error) {
	if f.Kind != dso.Binary && f.Kind != dso.VDSO && f.Kind != dso.Kernel {
		return nil, unnamed.NoDWARF(f.Path)
	}
	found, err := l.finder.Find(f)
	if err != nil {
		return nil, err
	}
	// Every recording has a vdso, and its few inlined calls are not worth a search.
	if f.Kind == dso.VDSO {
		if symbols, err := elffile.Parse(found.Symbols.Data); err != nil || !symbols.HasDWARF() {
			return nil, unnamed.NoDWARF(f.Path)
		}
	}
	debug, err := l.finder.FindDWARF(f)
	if err != nil {
		return nil, err
	}
	user := linkContext{l, f, linkPaths{f.Path, found.Binary.Path, debug.Path, l.search.SymFS, l.search.CacheDir}}
	return l.sharedDWARF(keyOf(f, found, debug), user, func() (d *debugInfo, err error) {
		if f.Kind == dso.Kernel {
			d, err = kernelDWARF(debug.Data, anchorOf(f))
		} else {
			d, err = binaryDWARF(found.Binary.Data, debug.Data)
		}
		if err != nil {
			if err = fmt.Errorf("%s: %w", debug.Path, err); errors.Is(err, elffile.ErrCompressed) {
				l.passedOver.Add(err)
			}
			return nil, err
		}
		d.user = user
		return d, nil
	})
}

// binaryDWARF opens the DWARF in debug, by the file offsets of binary.
func binaryDWARF(binary, debug []byte) (*debugInfo, error) {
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
	if symbols.IsDebugOnly(runtime) && !symbols.IsDebugOnly(full) {
		runtime = full
	}
	layout, err := symbols.CodeLayout(runtime)
	if err != nil {
		return nil, err
	}
	return newDebugInfo(full, layout, binary, debug)
}

// kernelDWARF opens the DWARF of a vmlinux, by the addresses at which it ran.
func kernelDWARF(image []byte, anchor symbols.Anchor) (*debugInfo, error) {
	f, err := elffile.Parse(image)
	if err != nil {
		return nil, err
	}
	layout, err := symbols.KernelLayout(f, anchor)
	if err != nil {
		return nil, err
	}
	return newDebugInfo(f, layout, image)
}

func newDebugInfo(f *elffile.File, layout elffile.Layout, images ...[]byte) (*debugInfo, error) {
	if err := dwarf.Check(f); err != nil {
		return nil, err
	}
	d := &debugInfo{layout: layout, images: images, empty: !f.HasDWARF(), mayFold: linkerMayFold(f)}
	d.data = dwarf.New(f, d.findLinked)
	return d, nil
}

// findLinked is a [dwarf.Finder].
func (d *debugInfo) findLinked(link dwarf.Link, accept func([]byte) bool) {
	d.mu.Lock()
	user := d.user
	d.followed = true
	d.mu.Unlock()
	if user.loader == nil {
		return
	}
	wanted := dso.Link{Kind: dso.LinkKind(link.Kind), Path: link.Path, Dir: link.Dir, ID: link.ID}
	user.loader.finder.FindLinked(user.file, wanted, func(image []byte) bool {
		user.loader.share(linkedKey{d, user.loader}, nil) // d may keep even a file that it refuses
		if !accept(image) {
			return false
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.images = append(d.images, image)
		return true
	})
}

// reuseFor lets another recording use d, unless that could find other linked files than d has.
func (d *debugInfo) reuseFor(user linkContext) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.followed && d.user.paths != user.paths {
		return false
	}
	d.user = user
	return true
}

func (d *debugInfo) err() error {
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return mmap.Check(d.images...)
}
