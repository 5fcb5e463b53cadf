package resolve

import (
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// Shortfall says why addresses of f may lack names. That is the error of
// [Resolver.Symbols] if there is one, or else that of a damaged debug file, or
// one that wraps [dso.ErrStripped] if f has only the names that the dynamic linker
// needs, or else nil.
func (r *Resolver) Shortfall(f *dso.File) error {
	if _, err := r.Symbols(f); err != nil || f.Kind != dso.Binary && f.Kind != dso.VDSO {
		return err
	}
	found, err := r.images(r.recording.Load(), f)
	switch {
	case err != nil:
		return nil // without images, the names came from the recording itself
	case found.damage != nil:
		return found.damage
	case mmap.OrElse(fullSymtab, found.symbols.fullness) > exportedOnly:
		return nil
	}
	return withDownload(fmt.Errorf("%s: %w", found.runtime.path, dso.ErrStripped), found.unserved)
}
