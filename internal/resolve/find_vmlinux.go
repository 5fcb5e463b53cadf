package resolve

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/debuginfod"
	"github.com/perfrep/perfrep/internal/symtab"
)

// kernelOrVMLinux returns the kernel's symbols from the usual sources, or else
// from a vmlinux under the binary paths or on a debuginfod server.
func (r *Resolver) kernelOrVMLinux(rec *recording, f *dso.File) (*symtab.Table, error) {
	table, failure := r.kernelSymbols(rec, f)
	// Without the anchor's address there is no telling where the kernel was loaded.
	if failure == nil || r.search.Kallsyms != "" || r.search.VMLinux != "" || f.AnchorAddress == 0 {
		return table, failure
	}
	fd := r.newFinder(f, rec.idOf(f))
	var img *image
	if fd.id.known() {
		img = firstImage(fd.in(fd.indexed, fd.served(debuginfod.DebugInfo)), hasSymtab)
	} else {
		fd.path = "vmlinux"
		img, _ = fd.namesake() // the failure so far says more
	}
	if fd.finish(img) != nil {
		return nil, withDownload(failure, fd.unserved)
	}
	table, err := r.vmlinuxSymbols(img, symtab.Anchor{Name: f.Anchor, Address: f.AnchorAddress})
	return usable(img.path, table, err)
}
