package profile

import (
	"cmp"
	"fmt"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// explainUnnamed says why files have frames without a symbol.
func (all *fileSet) explainUnnamed(p *Profile) {
	asked := map[*dso.File]bool{nil: true}
	for i := range p.Frames {
		frame := &p.Frames[i]
		if frame.Symbol != "" || asked[frame.File] {
			continue
		}
		asked[frame.File] = true
		if s := all.byFile[frame.File]; s.named {
			if err := s.table.WhyUnnamed(); err != nil {
				p.Unnamed[s.file] = err
			}
		}
	}
}

// dropStaleNames takes back all that was read from files that changed meanwhile.
// Nothing is read from them afterwards, so the names that remain are right.
func (all *fileSet) dropStaleNames(p *Profile) (changed map[*dso.File]bool) {
	all.loading.Wait()
	changed = map[*dso.File]bool{}
	for _, s := range all.byID {
		if err := s.changed(); err != nil {
			changed[s.file], p.Unnamed[s.file] = true, fmt.Errorf("%w: %w", dso.ErrDamaged, err)
		}
	}
	p.PassedOver = all.loader.PassedOver()
	if len(changed) == 0 {
		return nil
	}
	for i, frame := range p.Frames {
		if changed[frame.File] {
			p.Frames[i] = frame.withoutNames()
		}
	}
	return changed
}

func (f Frame) withoutNames() Frame {
	return Frame{File: f.File, Mode: f.Mode, Offset: f.Offset, Address: f.Address}
}

func (s *sampledFile) changed() error {
	var image []byte
	if loaded := s.rulesImage.Load(); loaded != nil {
		image = *loaded
	}
	return cmp.Or(s.table.Err(), mmap.Check(image))
}
