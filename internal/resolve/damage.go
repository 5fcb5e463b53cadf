package resolve

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// guarded makes a file that changes under read a damaged one.
func guarded[T any](read func() (T, error)) (T, error) {
	result, err := mmap.Guarded(read)
	if errors.Is(err, mmap.ErrChanged) && !errors.Is(err, dso.ErrDamaged) {
		err = fmt.Errorf("%w: %w", dso.ErrDamaged, err)
	}
	return result, err
}

// checkWhole returns an error for an image that is cut short or the like. What
// is left of one is not used: with its sections gone, even a debug file would
// pass for the code that ran.
func (img *image) checkWhole() error { return unusable(img.path, img.elf.Damage()) }

// noteDamage remembers a place that failed, if what is there was meant to be an ELF file.
func (fd *finder) noteDamage(name string, err error) {
	if errors.Is(err, dso.ErrDamaged) && (!errors.Is(err, elffile.ErrNotELF) || strings.HasSuffix(name, "debug")) && fd.damage == nil {
		fd.damage = err
	}
}

// PassOver notes that a search came up short after it met a damaged file.
func (r *Resolver) PassOver(damage error) {
	if damage == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.passedOver == nil {
		r.passedOver = map[string]error{}
	}
	r.passedOver[damage.Error()] = damage
}

// PassedOver lists the damaged debug files, so far, for which the Resolver made
// do with less: a binary's own symbols, or no DWARF.
func (r *Resolver) PassedOver() []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []error
	for _, text := range slices.Sorted(maps.Keys(r.passedOver)) {
		all = append(all, r.passedOver[text])
	}
	return all
}
