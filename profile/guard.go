package profile

import (
	"cmp"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// guard runs f, and turns a fault in the mapped recording into an error. Those
// in other files don't get this far: they only make lookups fail.
func guard(f func() error) error { return mmap.Guard(f) }

// retractNames takes back all that was read from files that changed meanwhile.
// Nothing is read from them afterwards, so the names that remain are right.
func (all *sources) retractNames(p *Profile) {
	all.loading.Wait()
	changed := map[*dso.File]bool{}
	for _, s := range all.byID {
		if err := s.changed(); err != nil {
			changed[s.file], p.Unnamed[s.file] = true, fmt.Errorf("%w: %w", dso.ErrDamaged, err)
		}
	}
	p.PassedOver = all.loader.PassedOver()
	if len(changed) == 0 {
		return
	}
	for i, frame := range p.Frames {
		if changed[frame.File] {
			p.Frames[i] = Frame{File: frame.File, Mode: frame.Mode, Offset: frame.Offset, Address: frame.Address}
		}
	}
}

func (s *source) changed() error {
	var image []byte
	if loaded := s.rulesImage.Load(); loaded != nil {
		image = *loaded
	}
	return cmp.Or(s.table.Err(), mmap.Check(image))
}
