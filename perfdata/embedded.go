package perfdata

import "math"

// An EmbeddedFile lists symbols of a mapped file that the recording itself
// holds. Simpleperf stores those that its samples and call chains hit.
type EmbeddedFile struct {
	Path    string // as in its [Mmap] records; "perf-PID.map" for a process's symbol map
	Symbols []EmbeddedSymbol
}

// An EmbeddedSymbol is a function of an [EmbeddedFile].
type EmbeddedSymbol struct {
	Name string // not demangled
	// Start is an address for the kernel and for a symbol map, and the distance
	// from its first byte for a module. Otherwise it counts as [Mmap.Offset] does.
	Start uint64
	Size  uint64
}

// The types of file whose symbols simpleperf stores by their link-time address.
// It stores those of the kernel (0), dex files (3) and symbol maps (4) as they are needed.
const (
	simpleperfModule = 1
	simpleperfELF    = 2
)

// unknownOffset is simpleperf's own mark for a missing codeOffset.
const unknownOffset = math.MaxUint64

// A simpleperfFile is an EmbeddedFile as stored.
type simpleperfFile struct {
	EmbeddedFile
	kind uint64
	// The code that was linked at codeAddress is at codeOffset in an ELF file,
	// or in the memory of a module.
	codeAddress, codeOffset uint64
}

// needsMapping reports whether only the file's mappings tell where its code is.
func (f *simpleperfFile) needsMapping() bool {
	return f.kind == simpleperfELF && f.codeOffset == unknownOffset
}

// translate turns link-time addresses into offsets. mapped has, by path, the
// offset at which a file's code was mapped.
func (f *simpleperfFile) translate(mapped map[string]uint64) {
	const pageSize = 4096
	var shift uint64
	switch {
	case f.needsMapping():
		// A mapping starts on a page, wherever in that its segment does.
		if offset, ok := mapped[f.Path]; ok {
			shift = offset - f.codeAddress&^(pageSize-1)
		}
	case f.kind == simpleperfELF, f.kind == simpleperfModule && f.codeOffset != unknownOffset:
		shift = f.codeOffset - f.codeAddress
	}
	for i := range f.Symbols {
		f.Symbols[i].Start += shift
	}
}

// decodeFile reads an entry of the FILE feature.
func decodeFile(f *fields) simpleperfFile {
	file := simpleperfFile{codeOffset: unknownOffset}
	file.Path, file.kind, file.codeAddress = f.cString(), uint64(f.u32()), f.u64()
	file.Symbols = readList(f, func() EmbeddedSymbol {
		return EmbeddedSymbol{Start: f.u64(), Size: uint64(f.u32()), Name: f.cString()}
	})
	if (file.kind == simpleperfELF || file.kind == simpleperfModule) && len(f.rest) > 0 {
		file.codeOffset = f.u64() // older versions end before it
	}
	return file
}

// decodeFile2 reads an entry of the FILE2 feature, which is the message
// FileFeature of simpleperf's record_file.proto.
func decodeFile2(f *fields) simpleperfFile {
	const path, kind, minVaddr, symbol, elfFile, kernelModule = 1, 2, 3, 4, 6, 7
	file := simpleperfFile{codeOffset: unknownOffset}
	for number, field := range f.protoFields(f.rest) {
		switch number {
		case path:
			file.Path = string(field.bytes)
		case kind:
			file.kind = field.integer
		case minVaddr:
			file.codeAddress = field.integer
		case symbol:
			file.Symbols = append(file.Symbols, decodeSymbol2(f, field.bytes))
		case elfFile, kernelModule:
			const offsetOfMinVaddr = 1
			file.codeOffset = 0
			for number, inner := range f.protoFields(field.bytes) {
				if number == offsetOfMinVaddr {
					file.codeOffset = inner.integer
				}
			}
		}
	}
	return file
}

func decodeSymbol2(f *fields, message []byte) (symbol EmbeddedSymbol) {
	const vaddr, length, name = 1, 2, 3
	for number, field := range f.protoFields(message) {
		switch number {
		case vaddr:
			symbol.Start = field.integer
		case length:
			symbol.Size = field.integer
		case name:
			symbol.Name = string(field.bytes)
		}
	}
	return symbol
}
