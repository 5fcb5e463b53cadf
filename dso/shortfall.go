package dso

import "fmt"

// Shortfall says why addresses of f may lack names. That is the error of
// [Resolver.Symbols] if there is one, or else one that wraps [ErrStripped] if
// f has only the names that the dynamic linker needs, or else nil.
func (r *Resolver) Shortfall(f *File) error {
	if _, err := r.Symbols(f); err != nil || f.Kind != Binary && f.Kind != VDSO {
		return err
	}
	found, err := r.images(r.recording.Load(), f)
	if err != nil || found.hasLocalNames() {
		return nil // without images, the names came from the recording itself
	}
	return fmt.Errorf("%s: %w", found.runtime.path, ErrStripped)
}

func (found images) hasLocalNames() bool {
	return found.symbols.elf.HasSymtab() || found.runtime.elf.Section(".gnu_debugdata") != nil ||
		found.runtime.elf.Section(".gopclntab") != nil
}
