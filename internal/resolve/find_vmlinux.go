package resolve

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/symtab"
	"github.com/perfrep/perfrep/internal/sys/debuginfod"
)

// findKernelAnywhere returns the first of the usual sources, or else
// a vmlinux under the binary paths or on a debuginfod server.
func (r *Resolver) findKernelAnywhere(rec *recording, f *dso.File) (*origin, error) {
	found, failure := r.findKernel(rec, f)
	// Without the anchor's address there is no telling where the kernel was loaded.
	if failure == nil || r.search.Kallsyms != "" || r.search.VMLinux != "" || f.AnchorAddress == 0 {
		return found, failure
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
	return fromImage(img, table, err)
}
