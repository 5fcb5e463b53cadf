package elffile

import (
	"debug/elf"

	"github.com/perfrep/perfrep/internal/addr"
)

// Loaded returns the file's bytes from address to the end of its segment.
func (f *File) Loaded(address addr.ELF) []byte {
	for _, s := range f.Loads {
		if data := f.SegmentData(s); address >= s.Addr && uint64(address-s.Addr) < uint64(len(data)) {
			return data[address-s.Addr:]
		}
	}
	return nil
}

// dynamicTable returns the bytes from where a tag of PT_DYNAMIC points.
func (f *File) dynamicTable(tag elf.DynTag) []byte {
	for _, s := range f.Segments {
		if s.Type != elf.PT_DYNAMIC {
			continue
		}
		for c := f.cursor(f.SegmentData(s)); len(c.rest) >= 2*f.wordSize(); {
			switch found, value := c.word(), c.word(); found {
			case uint64(tag):
				return f.Loaded(addr.ELF(value))
			case uint64(elf.DT_NULL):
				return nil
			}
		}
		break
	}
	return nil
}

// loaderSymbols finds the dynamic symbols as the loader does, without sections.
func (f *File) loaderSymbols() *Symbols {
	t := &Symbols{encoding: f.encoding, entries: f.dynamicTable(elf.DT_SYMTAB), strings: f.dynamicTable(elf.DT_STRTAB)}
	if count := f.loaderSymbolCount(); count <= uint64(len(t.entries)/f.sizeOf(symbolSize)) {
		t.count = int(count)
	}
	return t
}

// loaderSymbolCount asks the hash tables, since no tag states the number.
func (f *File) loaderSymbolCount() uint64 {
	if table := f.dynamicTable(elf.DT_GNU_HASH); len(table) >= 16 {
		return f.gnuHashCount(table)
	}
	if table := f.dynamicTable(elf.DT_HASH); len(table) >= 8 {
		return uint64(f.uint32(table[4:])) // nchain
	}
	return 0
}

// gnuHashCount follows the chain of the last bucket to its end.
func (f *File) gnuHashCount(table []byte) uint64 {
	buckets, firstHashed := uint64(f.uint32(table)), uint64(f.uint32(table[4:]))
	bucketsAt := 16 + uint64(f.uint32(table[8:]))*uint64(f.wordSize()) // after the Bloom filter
	chainsAt := bucketsAt + 4*buckets
	if chainsAt > uint64(len(table)) {
		return 0
	}
	var last uint64
	for at := bucketsAt; at < chainsAt; at += 4 {
		last = max(last, uint64(f.uint32(table[at:])))
	}
	if last < firstHashed {
		return firstHashed
	}
	for at := chainsAt + 4*(last-firstHashed); at+4 <= uint64(len(table)); at, last = at+4, last+1 {
		if f.uint32(table[at:])&1 != 0 {
			return last + 1
		}
	}
	return 0
}
