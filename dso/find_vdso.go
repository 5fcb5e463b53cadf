package dso

import (
	"fmt"
)

// nativeVDSO is the path of the vdso that has the kernel's own word size.
// Those of 32-bit tasks, "[vdso32]" and "[vdsox32]", are other code.
const nativeVDSO = "[vdso]"

// vdso returns the recorded vdso: the cache's copy, or a file of its name in
// SymFS, or else this process's own if it has the recorded ID or, with none
// recorded, if sameKernel is set.
func (s *fileSearch) vdso(h *localHost, sameKernel bool) *image {
	if img := s.first(s.search.cached(s.id, "vdso"), hasCode); img != nil {
		return img
	}
	if s.search.isOtherMachine() {
		return s.first(s.local(s.path), hasCode)
	}
	if !s.id.known() && s.path != nativeVDSO {
		return nil
	}
	own, err := h.vdso()
	switch {
	case err != nil:
		return nil
	case s.id.matches(own.id), !s.id.known() && sameKernel && h.IsNative():
		return own
	}
	s.fail(fmt.Errorf("%s: %w", s.path, ErrOtherKernel))
	return nil
}
