package live

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/symtab"
	"github.com/perfrep/perfrep/unwind"
)

// A binary is a mapped program or library. Its rules come from the very bytes
// that are mapped; the loader adds what debug files know.
type binary struct {
	image []byte
	loads elffile.Layout
	rules *unwind.Table // nil if image is no ELF file

	loader *symtab.Loader
	file   *dso.File // nil if no other file could prove to be a copy
	atPath bool      // its path leads to it for us too

	table *symtab.Table

	checked atomic.Pointer[time.Time] // when its files were last seen unchanged
}

// checkInterval bounds the work of asking whether files have changed, which
// takes several times as long as naming a stack.
const checkInterval = 10 * time.Millisecond

// hasChanged reports whether a file behind b's names was cut short or rewritten.
func (b *binary) hasChanged(now time.Time) bool {
	if checked := b.checked.Load(); checked != nil && now.Sub(*checked) < checkInterval {
		return false
	}
	if b.table.Err() != nil {
		return true
	}
	b.checked.Store(new(now))
	return false
}

// load returns the binary that m shows, one of all the process's mappings.
func (s *space) load(m procmaps.Mapping, all []procmaps.Mapping) *binary {
	b := &binary{loader: s.loader}
	if mapped, err := s.open(m); err == nil {
		info, err := os.Stat(m.Path)
		b.image, b.atPath = mapped.Data, err == nil && os.SameFile(info, mapped.Info)
	} else {
		b.image = s.copyImage(m, all)
	}
	_ = mmap.Guard(func() error { return s.inspect(b, m) }) // what can't be read has no rules
	b.table = s.loader.ImageTable(b.image, b.file)
	return b
}

func (s *space) inspect(b *binary, m procmaps.Mapping) error {
	elf, err := elffile.Parse(b.image)
	if err != nil {
		return err
	}
	if id := perfdata.BuildID(elf.BuildID()); id != "" || b.atPath {
		b.file = dso.FileOf(&perfdata.Mmap{PID: int32(s.pid), Executable: true, Start: m.Start, Path: m.Path, BuildID: id})
	}
	b.loads = elf.Loads
	b.rules, err = unwind.NewTable(b.image, b.debugImage)
	return err
}

func (s *space) open(m procmaps.Mapping) (*mmap.File, error) {
	f, err := procmaps.Open(s.pid, m)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	mapped, err := mmap.Map(f)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened = append(s.opened, mapped)
	return mapped, nil
}

// maxCopy bounds what is copied from memory: a mapping may be of any size.
const maxCopy = 1 << 30

// copyImage puts a file together from the process's memory. That serves for the
// vdso, and for a deleted library, which only a privileged user may open.
func (s *space) copyImage(m procmaps.Mapping, all []procmaps.Mapping) []byte {
	var image []byte
	for _, part := range all {
		offset, size := uint64(part.Offset), uint64(part.End-part.Start)
		if keyOf(part) != keyOf(m) || !part.Read || offset > maxCopy || size > maxCopy-offset {
			continue
		}
		// Neighbouring segments share a page, which the later one may have changed.
		have := uint64(len(image))
		from := max(offset, have)
		if from >= offset+size {
			continue
		}
		image = append(image, make([]byte, offset+size-have)...)
		n, _ := s.memory.Read(image[from:], part.Start+unwind.Address(from-offset)) // the count tells enough
		image = image[:from+uint64(n)]
		if _, err := elffile.Parse(image); have == 0 && err != nil {
			return nil
		}
	}
	return image
}

func (b *binary) debugImage() []byte {
	if b.file == nil {
		return nil
	}
	debug, _ := b.loader.Finder().FindDWARF(b.file) // without one there are no more rules
	return debug.Data
}
