package elffile

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/perfrep/perfrep/internal/addr"
)

const (
	// extendedSegmentCount (PN_XNUM) says that the count is in section 0.
	extendedSegmentCount = 0xffff

	// maxLoads keeps a search of the Layout short. Linkers make two to five.
	maxLoads = 1024
)

// A Segment is a program header.
type Segment struct {
	Type     elf.ProgType
	Flags    elf.ProgFlag
	Offset   addr.Offset
	Addr     addr.ELF
	FileSize uint64
	MemSize  uint64
	Align    uint64
}

// A Layout is a file's loadable segments. Each has its own distance between
// address and offset, so no single bias converts one to the other.
type Layout []Segment

// Offset returns where in the file address is stored. An address that only
// exists in memory, as in .bss, has no offset.
func (l Layout) Offset(address addr.ELF) (addr.Offset, bool) {
	for i := range l {
		if s := &l[i]; address >= s.Addr && uint64(address-s.Addr) < s.FileSize {
			return s.Offset + addr.Offset(address-s.Addr), true
		}
	}
	return 0, false
}

// Address returns the address at which the byte at offset is loaded.
func (l Layout) Address(offset addr.Offset) (addr.ELF, bool) {
	for i := range l {
		if s := &l[i]; offset >= s.Offset && uint64(offset-s.Offset) < s.FileSize {
			return s.Addr + addr.ELF(offset-s.Offset), true
		}
	}
	return 0, false
}

// SegmentData returns the bytes that the file holds for s, or nil if they
// reach past its end.
func (f *File) SegmentData(s Segment) []byte { return f.slice(uint64(s.Offset), s.FileSize) }

func (f *File) readSegments(t headerTable) error {
	if t.count == 0 {
		return nil
	}
	data := f.headers(t, programHeaderSize)
	if data == nil {
		return errors.New("ELF program headers are damaged or cut short")
	}
	f.Segments = make([]Segment, t.count)
	f.Loads = make(Layout, 0, 4)
	for i := range t.count {
		s := f.decodeSegment(data[i*t.stride:])
		f.Segments[i] = s
		if s.Type == elf.PT_LOAD {
			f.Loads = append(f.Loads, s)
		}
	}
	if len(f.Loads) > maxLoads {
		return fmt.Errorf("ELF file has %d loadable segments; the limit is %d", len(f.Loads), maxLoads)
	}
	return nil
}

func (f *File) decodeSegment(data []byte) Segment {
	c := f.cursor(data)
	s := Segment{Type: elf.ProgType(c.word32())}
	if f.wide {
		s.Flags = elf.ProgFlag(c.word32())
	}
	s.Offset, s.Addr = addr.Offset(c.word()), addr.ELF(c.word())
	c.skip(f.wordSize()) // p_paddr
	s.FileSize, s.MemSize = c.word(), c.word()
	if !f.wide {
		s.Flags = elf.ProgFlag(c.word32())
	}
	s.Align = c.word()
	return s
}
