package live

import (
	"bytes"
	"debug/elf"
	"slices"

	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/unwind"
)

// holdsGeneratedCode reports whether m shows no program or library. A JIT compiler
// that never has code both writable and executable shares a nameless file between
// two mappings; a loader's mappings are private.
func holdsGeneratedCode(m procmaps.Mapping) bool {
	_, deleted := m.Name()
	return m.Path != procmaps.VDSO && (!m.HasFile() || deleted && m.Shared)
}

// remappedText returns all[i], which is generated code by its looks, as the text of
// a file if it is where that belongs and has its bytes. Programs copy their text to get huge pages.
func (s *space) remappedText(all []procmaps.Mapping, i int) (text mapping, ok bool) {
	m := all[i]
	// The file's data follows its text, so that a hole has the file on both sides.
	if i == 0 || i == len(all)-1 || holdsGeneratedCode(all[i-1]) || keyOf(all[i-1]) != keyOf(all[i+1]) {
		return mapping{}, false
	}
	first := i - 1
	for first > 0 && all[first].Offset != 0 && keyOf(all[first-1]) == keyOf(all[first]) {
		first--
	}
	f := s.file(all[first], all)
	loads := f.binary().loads
	if len(loads) == 0 || all[first].Offset != 0 {
		return mapping{}, false
	}
	// Where the text follows the headers in one page, as lld has it, both are mapped from offset 0.
	for first > 0 && all[first-1].Offset == 0 && all[first-1].End == all[first].Start && keyOf(all[first-1]) == keyOf(all[first]) {
		first--
	}
	start := uint64(m.Start-all[first].Start) + uint64(loads[0].Addr) - uint64(loads[0].Offset) // as the file numbers it
	at := slices.IndexFunc(loads, func(l elffile.Segment) bool {
		return l.Flags&elf.PF_X != 0 && start < uint64(l.Addr)+l.FileSize && uint64(l.Addr) < start+uint64(m.End-m.Start)
	})
	if at < 0 {
		return mapping{}, false
	}
	text = mapping{m.Start, m.End, loads[at].Offset + unwind.Offset(start-uint64(loads[at].Addr)), f}
	if known := s.current.Load(); known != nil && slices.Contains(*known, text) { // any walk may refresh, and text is large
		return text, true
	}
	return text, mmap.OrElse(false, func() bool { return s.isCopy(text, loads[at]) })
}

// isCopy reports whether the memory of text has what its file has in the segment.
func (s *space) isCopy(text mapping, segment elffile.Segment) bool {
	image := text.file.binary().image
	end := min(text.offsetOf(text.end), segment.Offset+unwind.Offset(segment.FileSize))
	if uint64(end) > uint64(len(image)) {
		return false
	}
	buffer := make([]byte, 64<<10)
	for off := max(text.offset, segment.Offset); off < end; off += unwind.Offset(len(buffer)) {
		buffer = buffer[:min(uint64(len(buffer)), uint64(end-off))]
		if _, err := s.memory.Read(buffer, text.start+unwind.Address(off-text.offset)); err != nil || !bytes.HasPrefix(image[off:], buffer) {
			return false
		}
	}
	return true
}
