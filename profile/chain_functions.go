package profile

import (
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/obj/cfi"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/sys/mmap"
)

// A function is what a frame means for a chain of frame pointers.
type function struct {
	file      *sampledFile
	kind      cfi.FrameKind
	isCode    bool // and not a stray address
	atHand    bool // its file could be read, or it is JIT code
	inProgram bool // and not in a library
	isMain    bool // it is C's main, or runs a thread in Go
}

func (f function) mayLackFramePointer() bool {
	return f.atHand && f.kind != cfi.WithFramePointer && f.kind != cfi.OutermostFrame
}

// functionKinds describes each frame's function when it is first asked for. The workers must have stopped.
type functionKinds struct {
	files     *fileSet
	frames    *frameSet
	inlined   []bool  // by FrameID
	numbers   []int32 // by FrameID, an index in functions; 0 until it is known
	functions []function
	binaries  map[*sampledFile]binaryCFI
	machine   cfi.Machine
}

// binaryCFI is a binary's own call frame information. It is zero if the file can't be had.
type binaryCFI struct {
	file  *elffile.File
	table *cfi.Table
}

func newFunctionKinds(pl *pipeline) *functionKinds {
	k := &functionKinds{
		files: pl.files, frames: pl.frames, functions: make([]function, 1), binaries: map[*sampledFile]binaryCFI{},
		inlined: make([]bool, len(pl.frames.places)), numbers: make([]int32, len(pl.frames.places)),
	}
	for frame, detail := range pl.frames.details {
		k.inlined[frame] = detail.inlined != ""
	}
	return k
}

func (k *functionKinds) isInlined(frame FrameID) bool { return k.inlined[frame] }

func (k *functionKinds) function(frame FrameID) function {
	if k.numbers[frame] == 0 {
		k.numbers[frame] = int32(len(k.functions))
		k.functions = append(k.functions, mmap.OrElse(function{}, func() function { return k.describe(k.frames.places[frame]) }))
	}
	return k.functions[k.numbers[frame]]
}

func (k *functionKinds) describe(at place) function {
	s := k.files.byID[at.region.fileID()]
	f := function{file: s, isCode: s.file != nil && !s.is(dso.Anon), atHand: s.is(dso.JIT)}
	if !s.named || !s.is(dso.Binary) {
		return f
	}
	symbol, _ := s.table.Lookup(at.offset)
	f.inProgram, f.isMain = !elffile.IsLibraryName(s.file.Name), symbol.Name == "main"
	if symbol.Plain { // Go has frame pointers, of which its CFI says nothing
		f.kind, f.isMain = cfi.WithFramePointer, strings.HasPrefix(symbol.Name, "runtime.")
		return f
	}
	binary := k.binary(s)
	if f.atHand = binary.file != nil; !f.atHand {
		return f
	}
	if pc, ok := binary.file.Loads.Address(at.offset); ok {
		if fde, ok := binary.table.FindInBinary(pc); ok {
			f.kind = k.machine.FrameKind(&fde, binary.file.Machine)
		}
	}
	return f
}

func (k *functionKinds) binary(s *sampledFile) binaryCFI {
	binary, known := k.binaries[s]
	if !known {
		if file, err := elffile.Parse(s.elfImage(k.files.loader.Finder())); err == nil {
			binary = binaryCFI{file, cfi.New(file, nil)}
		}
		k.binaries[s] = binary
	}
	return binary
}
