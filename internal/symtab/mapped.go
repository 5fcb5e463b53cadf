package symtab

import (
	"sync"

	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// Err returns an error if the table came from package resolve, and a file that it
// reads its names from has since been cut short or rewritten. That makes no
// method panic, but all names may be wrong: call Err after the last Lookup.
func (t *Table) Err() error {
	if t == nil {
		return nil
	}
	return mmap.Check(t.images...)
}

// Err is like [Table.Err], for the calls.
func (d *Debug) Err() error {
	if d == nil {
		return nil
	}
	d.images.Lock()
	defer d.images.Unlock()
	return mmap.Check(d.images.all...)
}

// readingFrom notes the images that t reads on demand.
func (t *Table) readingFrom(images ...[]byte) *Table {
	if t != nil {
		t.images = images
	}
	return t
}

// debugImages are those that a Debug reads, which grow in number as it follows links.
type debugImages struct {
	sync.Mutex
	all [][]byte
}

// noting returns a finder like find that adds what is accepted to the images.
func (images *debugImages) noting(find LinkFinder) LinkFinder {
	if find == nil {
		return nil
	}
	return func(link Link, accept func([]byte) bool) {
		find(link, func(image []byte) bool {
			if !accept(image) {
				return false
			}
			images.Lock()
			defer images.Unlock()
			images.all = append(images.all, image)
			return true
		})
	}
}
