package resolve

import (
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/symtab"
)

// debugState is what a Resolver keeps for [Resolver.Debug].
type debugState struct {
	byFile    onceMap[*dso.File, *symtab.Debug]
	byContent onceMap[contentKey, *symtab.Debug]
}

// Debug returns the inlined calls and source lines of f, indexed by the offsets
// that its [dso.Kind] documents. Without them the result is nil, which is empty and
// usable, and any error says why: it wraps [dso.ErrStripped] if there is no DWARF.
//
// Each File is loaded once, and copies of one binary share the result, which
// is valid until Close.
func (r *Resolver) Debug(f *dso.File) (*symtab.Debug, error) {
	return r.debug.byFile.get(f, func() (*symtab.Debug, error) {
		switch f.Kind {
		case dso.Binary, dso.VDSO:
			return r.binaryDebug(f)
		case dso.Kernel:
			return r.kernelDebug(f)
		default:
			return nil, nil
		}
	})
}

func (r *Resolver) binaryDebug(f *dso.File) (*symtab.Debug, error) {
	links, err := r.newLinkSearch(f)
	if err != nil {
		return nil, err
	}
	load := func(find symtab.LinkFinder) (*symtab.Debug, error) {
		debug, err := symtab.DebugFromELF(links.binary.data, links.debug.Data, find)
		if err != nil {
			return nil, r.refuseDWARF(links.debug.Path, err)
		}
		return debug, nil
	}
	if links.binary.id == "" {
		return load(links.find)
	}
	key := contentKey{links.binary.id, len(links.binary.data), len(links.debug.Data)}
	return r.debug.byContent.get(key, func() (*symtab.Debug, error) { return r.sharedDebug(debugKey{contentKey: key}, links, load) })
}

// kernelDebug reads the vmlinux that the kernel's symbols come from.
func (r *Resolver) kernelDebug(f *dso.File) (*symtab.Debug, error) {
	stripped := fmt.Errorf("%s: %w of its DWARF", f.Path, dso.ErrStripped)
	if !r.mayHaveKernelDWARF(f) {
		return nil, stripped
	}
	source, err := r.LocateKernel(f)
	if err != nil {
		return nil, err
	}
	img, err := parseImage(source.Path, source.Data)
	if err != nil || !hasDWARF(img) { // a list is no ELF file
		return nil, stripped
	}
	links, anchor := &linkSearch{r, f, img, source.Image}, symtab.Anchor{Name: f.Anchor, Address: f.AnchorAddress}
	return r.sharedDebug(debugKey(vmlinuxKey(img, anchor)), links, func(find symtab.LinkFinder) (*symtab.Debug, error) {
		debug, err := symtab.DebugFromVMLinux(img.data, anchor, find)
		if err != nil {
			return nil, r.refuseDWARF(source.Path, err)
		}
		return debug, nil
	})
}

// refuseDWARF names the file in err, and notes it if a section is damaged or past a limit.
func (r *Resolver) refuseDWARF(path string, err error) error {
	if err = fmt.Errorf("%s: %w", path, err); errors.Is(err, elffile.ErrCompressed) {
		r.PassOver(err)
	}
	return err
}

// mayHaveKernelDWARF spares most reports a second search for the kernel's symbols.
func (r *Resolver) mayHaveKernelDWARF(f *dso.File) bool {
	if r.givenVMLinux != nil || r.givenKallsyms != nil {
		return r.givenKallsyms == nil && hasDWARF(r.givenVMLinux)
	}
	rec := r.recording.Load()
	if len(r.search.BinaryPaths)+len(r.search.DebuginfodURLs) > 0 && !r.onRunningKernel(rec) {
		return true
	}
	k := kernelSearch{Resolver: r, rec: rec, file: f, id: rec.idOf(f)}
	fd := r.newFinder(f, k.id)
	img := fd.first(k.vmlinuxPlaces(), hasDWARF)
	_ = fd.finish(nil) // closes them all
	return img != nil
}
