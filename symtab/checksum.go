package symtab

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// SourceMD5 returns the checksum that the compiler noted for the Source of one
// of the frames at off. Only DWARF 5 can have one.
func (t *Table) SourceMD5(off dso.Offset, source string) (sum [16]byte, ok bool) {
	if t.LoadDWARF() != nil {
		return sum, false
	}
	d := t.debug.Load()
	if address, placed := d.layout.Address(off); placed && d.golang == nil {
		ok = mmap.OrElse(false, func() (found bool) {
			sum, found = d.data.FileMD5(address, source)
			return found
		})
	}
	return sum, ok
}
