package dso

import (
	"fmt"

	"github.com/perfrep/perfrep/symtab"
)

// debugState is what a Resolver keeps for [Resolver.Debug].
type debugState struct {
	byFile    onceMap[*File, *symtab.Debug]
	byContent onceMap[contentKey, *symtab.Debug]
}

// Debug returns the inlined calls and source lines of f, indexed by the offsets
// that its [Kind] documents. Without them the result is nil, which is empty and
// usable, and any error says why: it wraps [ErrStripped] if there is no DWARF.
//
// Each File is loaded once, and copies of one binary share the result, which
// is valid until Close.
func (r *Resolver) Debug(f *File) (*symtab.Debug, error) {
	return r.debug.byFile.get(f, func() (*symtab.Debug, error) {
		switch f.Kind {
		case Binary, VDSO:
			return r.binaryDebug(f)
		case Kernel:
			return r.kernelDebug(f)
		default:
			return nil, nil
		}
	})
}

func (r *Resolver) binaryDebug(f *File) (*symtab.Debug, error) {
	links, err := r.newLinkSearch(f)
	if err != nil {
		return nil, err
	}
	load := func() (*symtab.Debug, error) {
		debug, err := symtab.DebugFromELF(links.binary.data, links.debug.Data, links.find)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", links.debug.Path, err)
		}
		return debug, nil
	}
	if links.binary.id == "" {
		return load()
	}
	return r.debug.byContent.get(contentKey{links.binary.id, len(links.binary.data), len(links.debug.Data)}, load)
}

// kernelDebug uses a vmlinux only if the user named it.
func (r *Resolver) kernelDebug(f *File) (*symtab.Debug, error) {
	img := r.givenVMLinux
	if img == nil || !hasDWARF(img) {
		return nil, fmt.Errorf("%s: %w of its DWARF", f.Path, ErrStripped)
	}
	if _, err := r.Symbols(f); err != nil {
		return nil, err
	}
	links := &linkSearch{resolver: r, file: f, binary: img, debug: img.public()}
	return symtab.DebugFromVMLinux(img.data, symtab.Anchor{Name: f.Anchor, Address: f.AnchorAddress}, links.find)
}
