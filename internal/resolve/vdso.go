package resolve

import (
	"fmt"
	"os"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
)

// nativeVDSO is the path of the vdso that has the kernel's own word size.
// Those of 32-bit tasks, "[vdso32]" and "[vdsox32]", are other code.
const nativeVDSO = "[vdso]"

// vdso returns the recorded vdso: the cache's copy, or a file of its name in
// SymFS, or else this process's own if it has the recorded ID or, with none
// recorded, if sameKernel is set.
func (fd *finder) vdso(h *host, sameKernel bool) *image {
	if img := fd.first(fd.search.cached(fd.id, "vdso"), hasCode); img != nil {
		return img
	}
	if fd.search.isOtherMachine() {
		return fd.first(fd.local(fd.path), hasCode)
	}
	if !fd.id.known() && fd.path != nativeVDSO {
		return nil
	}
	own, err := h.vdso()
	switch {
	case err != nil:
		return nil
	case fd.id.matches(own.id), !fd.id.known() && sameKernel && h.native:
		return own
	}
	fd.fail(fmt.Errorf("%s: %w", fd.path, dso.ErrOtherKernel))
	return nil
}

// readVDSO copies the vdso out of this process.
func (h *host) readVDSO() (*image, error) {
	maps, err := os.ReadFile(h.path("/proc/self/maps"))
	if err != nil {
		return nil, err
	}
	mappings, err := procmaps.Parse(maps)
	if err != nil {
		return nil, err
	}
	for _, m := range mappings {
		if m.Path != nativeVDSO {
			continue
		}
		memory, err := os.Open(h.path("/proc/self/mem"))
		if err != nil {
			return nil, err
		}
		defer memory.Close()
		data := make([]byte, m.End-m.Start)
		if _, err := memory.ReadAt(data, int64(m.Start)); err != nil {
			return nil, err
		}
		return parseImage(nativeVDSO, data)
	}
	return nil, dso.ErrNotFound
}
